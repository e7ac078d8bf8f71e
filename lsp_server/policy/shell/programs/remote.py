"""Commands that only read, but from a server."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.programs.options import ReadCheck, known
from lsp_server.policy.shell.syntax.words import UNSEEN

_GH_QUERIES = {
    "auth": "status",
    "issue": "list status view",
    "label": "list",
    "pr": "checks diff list status view",
    "release": "list view",
    "repo": "list view",
    "run": "list view watch",
    "search": "code commits issues prs repos",
    "workflow": "list view",
}
_GH_OPTIONS = """-c -v -A= -b= -B= -H= -j= -l= -L= -q= -R= -s= -S= --all --assignee --attempt --author --base --branch
    --color --comments --commit --created --draft --event --exit-status --fail-fast --head --interval --job --jq= --json
    --label --language --limit --log --log-failed --milestone --name-only --order --owner --patch --ref --repo
    --required --search= --sort --state --status --template= --user --verbose --watch --workflow --yaml"""
_FIELDS = ("-f", "-F", "--field", "--raw-field")
_API_OPTIONS = """-i -f= -F= -H= -q= -t= -X= --field= --header= --include --jq= --method= --paginate --raw-field=
    --silent --slurp --template="""
_CURL_OPTIONS = """-f -i -I -k -L -s -S -v -A= -H= -m= -o= -w= -X= --compressed --connect-timeout= --fail --head
    --header= --include --location --max-time= --output= --request= --retry= --show-error --silent --user-agent=
    --write-out="""
_LS_REMOTE_OPTIONS = (
    "-b -h -q -t --branches --exit-code --get-url --heads --quiet --refs --sort= --symref --tags"
)


def _gh(arguments: Sequence[str]) -> bool:
    match arguments:
        case ["api", *rest]:
            return _api(rest)
        case [subject, action, *rest]:
            return action in _GH_QUERIES.get(subject, "").split() and known(rest, _GH_OPTIONS) is not None
    return False


def _api(arguments: Sequence[str]) -> bool:
    if (found := known(arguments, _API_OPTIONS)) is None:
        return False
    methods = {method.text.upper() for method in found.values("-X", "--method")}
    fields = " ".join(word.text for word in found.values(*_FIELDS))
    headers = " ".join(word.text for word in found.values("-H", "--header")).lower()
    if "=@" in fields or "override" in headers or UNSEEN in headers:  # `@` sends a file
        return False
    if found.texts == ["graphql"]:
        return not methods and "mutation" not in fields and UNSEEN not in fields
    # Unless a method is named, a field makes it a POST.
    return methods == {"GET"} or not (methods or fields)


def _npm(arguments: Sequence[str]) -> bool:
    found = known(arguments, "--json")
    if found is None or found.texts[:1] not in (["view"], ["info"]):
        return False
    return not any(":" in operand or UNSEEN in operand for operand in found.texts)  # it would be cloned


def lists_remote(arguments: Sequence[str]) -> bool:
    """Check the arguments of `git ls-remote`. An address such as `ext::x` runs a program."""
    found = known(arguments, _LS_REMOTE_OPTIONS)
    return found is not None and not any("::" in each or UNSEEN in each for each in found.texts[:1])


def _curl(arguments: Sequence[str]) -> bool:
    """Whether `curl` makes a plain GET, sends nothing that a substitution gives, and saves nothing."""
    found = known(arguments, _CURL_OPTIONS)
    if found is None or any(UNSEEN in argument for argument in arguments):
        return False
    extras = [word.text.lower() for word in found.values("-H", "--header", "-w", "--write-out")]
    return (
        all(re.match(r"https?://|localhost[:/]|127\.0\.0\.1[:/]", address) for address in found.texts)
        and all(word.text in ("GET", "HEAD") for word in found.values("-X", "--request"))
        and all(word.text == "/dev/null" for word in found.values("-o", "--output"))
        and not any(text.startswith("@") or "override" in text or "%output" in text for text in extras)
    )


READERS: dict[str, ReadCheck] = {"curl": _curl, "gh": _gh, "npm": _npm}
