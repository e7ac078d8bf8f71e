"""Git: which of its commands only read, and which change the files of the working tree."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lsp_server.policy.shell.programs.options import (
    Arguments,
    GitFiles,
    Option,
    ReadCheck,
    Write,
    known,
    matching,
    only,
    parse,
    values_of,
)
from lsp_server.policy.shell.syntax.words import Word

_GLOBAL_OPTIONS = "-C= -c= --git-dir= --namespace= --work-tree="
_HARMLESS_GLOBALS = ("-C", "-P", "--literal-pathspecs", "--no-optional-locks", "--no-pager", "--version")
_HARMLESS_SETTING = r"(?i)(color\.(diff|status|ui)|core\.quotepath)=\w+|core\.pager=cat"
# A word that surely does not take a `--` after it for its value.
_COMPLETE = r"[^-].*|-\d+|--[\w-]+=.*|-p|--(cached|follow|name-only|name-status|numstat|oneline|staged|stat)"
# The options of each subcommand that take a value.
_VALUED = {
    "branch": "-u= --contains= --format= --points-at= --set-upstream-to= --sort=",
    "checkout": "-b= -B= --orphan=",
    "clean": "-e= --exclude=",
    "commit": "-c= -C= -F= -m= -t= -S* -u* --author= --date= --file= --fixup= --message= --trailer=",
    "grep": "-A= -B= -C= -e= -f= -m= --max-count= --max-depth= --threads=",
    "ls-files": "-x= -X= --exclude=",
    "push": "-o= --exec= --force --push-option= --receive-pack= --repo=",
    "restore": "-s= --source=",
    "stash": "-m= --message=",
    "switch": "-c= -C= --create= --force --force-create= --orphan=",
    "tag": "-F= -m= -u= --file= --format= --message= --sort=",
}

# These change only the index or the history.
RECORDERS = ("add", "commit")

# With the options below, no operand makes one of these write.
_QUERIES = """blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files diff-index diff-tree
    for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-branch
    show-ref status verify-pack version whatchanged"""
_QUERY_OPTIONS = """-0 -a -b -c -d -D -e -E -f -F -g -H -i -k -l -m -n -o -p -P -q -r -R -s -t -v -w -W -z -h -A* -B*
    -C* -G* -I* -L* -M* -S* -U* -u* --abbrev --abbrev-commit --abbrev-ref --absolute-git-dir --after --all --all-match
    --always --ancestry-path --and --author --author-date-order --basic-regexp --batch --batch-check --before
    --binary --boundary --branch --branches --break --cached --cc --check --cherry --cherry-mark --cherry-pick
    --children --color --color-moved --color-words --committer --compact-summary --contains --context --count --date
    --date-order --decorate --deleted --diff-algorithm --diff-filter --diff-merges --directory --dirstat --dirty
    --email --error-unmatch --exact-match --exclude --exclude-standard --exit-code --extended-regexp
    --files-with-matches --files-without-match --find-copies --find-object --find-renames --first-parent
    --fixed-strings --follow --fork-point --format --full-diff --full-history --full-index --full-name --full-tree
    --function-context --git-common-dir --git-dir --git-path --graph --grep --hash --head --heading --heads
    --histogram --ignore-all-space --ignore-blank-lines --ignore-case --ignore-space-at-eol --ignore-space-change
    --ignore-submodules --ignored --invert-grep --invert-match --is-ancestor --is-bare-repository
    --is-inside-work-tree --is-shallow-repository --left-only --left-right --line-number --line-porcelain --long
    --match --max-count --max-depth --max-parents --merge-base --merged --merges --min-parents --minimal --modified
    --name-only --name-status --no-abbrev --no-color --no-commit-id --no-decorate --no-ext-diff --no-index
    --no-merged --no-merges --no-patch --no-prefix --no-renames --no-textconv --no-walk --non-matching --not --null
    --numbered --numstat --objects --oneline --only-matching --or --others --parents --patch --path-format --patience
    --perl-regexp --pickaxe-all --pickaxe-regex --points-at --porcelain --pretty --quiet --raw --recurse-submodules
    --reflog --regexp-ignore-case --relative --relative-date --remotes --reverse --right-only --root --short
    --shortstat --show-cdup --show-function --show-prefix --show-signature --show-stash --show-toplevel
    --simplify-by-decoration --since --skip --sort --source --stage --staged --stat --stdin --submodule --summary
    --symbolic --symbolic-full-name --tags --text --topo-order --unified --unmerged --until --untracked
    --untracked-files --verbose --verify --walk-reflogs --word-diff --word-regexp"""

_OUTPUT_OPTIONS = {**dict.fromkeys(_QUERIES.split(), "--output="), "archive": "-o= --output="}
# Given one of the options, these may overwrite any file.
_OVERWRITE_ALL = {
    "checkout": ("-f", "--force", "--pathspec-from-file"),
    "checkout-index": ("-a", "--all", "--stdin"),
    "read-tree": ("-u",),
    "reset": ("--hard", "--keep", "--merge"),
    "switch": ("-f", "--force", "--discard-changes"),
}

_FILTERS = ("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
_LISTING_OPTIONS = f"{' '.join(_FILTERS)} -i --color --column --format= --no-color --no-column --sort="
_GETTERS = ("-l", "--list", "--get", "--get-all", "--get-regexp")
_CONFIG_OPTIONS = f"""{" ".join(_GETTERS)} -z -f= --all --bool --default= --file= --global --includes --int --local
    --name-only --null --show-origin --show-scope --system --type= --worktree"""


class GitCall(NamedTuple):
    options: list[Word]  # Git's own, with their values
    subcommand: Word
    arguments: list[Word]

    @classmethod
    def of(cls, arguments: Sequence[Word]) -> "GitCall":
        rest = parse(arguments, _GLOBAL_OPTIONS, ends_at_operand=True).operands
        subcommand, *others = rest or [Word("")]
        return cls(list(arguments[: len(arguments) - len(rest)]), subcommand, others)

    @property
    def folders(self) -> list[Word]:
        """The folders that it enters, one after the other."""
        return [self.options[at + 1] for at, word in enumerate(self.options[:-1]) if word.text == "-C"]

    @property
    def is_plain(self) -> bool:
        """Whether Git's own options leave alone what it runs."""
        return all(map(_is_harmless, parse(self.options, _GLOBAL_OPTIONS).options))

    @property
    def has_plain_options(self) -> bool:
        """Whether it is plain, and its text shows each option. After `--`, no word is one."""
        for before, word in pairwise([self.subcommand, *self.arguments]):
            if word.text == "--" and before.literal and re.fullmatch(_COMPLETE, before.text):
                break
            if word.could_be_any_option:
                return False
        return self.is_plain

    @property
    def given(self) -> Arguments:
        """The subcommand's options and operands."""
        return parse(self.arguments, _VALUED.get(self.subcommand.text, ""))


def _is_harmless(option: Option) -> bool:
    name, value = option
    if name == "-c":
        return value.literal and re.fullmatch(_HARMLESS_SETTING, value.text) is not None
    return value.is_single and name in _HARMLESS_GLOBALS


def _listing(more_options: str) -> ReadCheck:
    """Return a check that `branch` or `tag` only lists. Without a filter, an operand names a new one."""

    def check(arguments: Sequence[str]) -> bool:
        found = known(arguments, f"{_LISTING_OPTIONS} {more_options}")
        return found is not None and (not found.operands or found.has(*_FILTERS))

    return check


def _config(arguments: Sequence[str]) -> bool:
    if (found := known(arguments, _CONFIG_OPTIONS)) is None:
        return False
    if list(arguments[:1]) in (["get"], ["list"]):
        return True
    # After the first operand, even an option is a value to set.
    if list(arguments[len(arguments) - len(found.operands) :]) != found.texts:
        return False
    return found.has(*_GETTERS) or matching(r"\w+\.[\w./-]+")(found.texts)


def _query_after(*actions: str) -> ReadCheck:
    def check(arguments: Sequence[str]) -> bool:
        if not arguments or "--" in arguments:  # `stash list` drops that, and hands what follows to `log`
            return False
        return arguments[0] in actions and only(_QUERY_OPTIONS)(arguments[1:])

    return check


def _reflog(arguments: Sequence[str]) -> bool:
    changes = {"delete", "drop", "expire", "write"}
    is_seen = all(argument.isprintable() and "*" not in argument for argument in arguments)
    return is_seen and changes.isdisjoint(arguments) and only(_QUERY_OPTIONS)(arguments)


def _only_checks_patch(arguments: Sequence[str]) -> bool:
    found = known(
        arguments, "-3 -R -v -p= --3way --cached --check --numstat --reverse --stat --summary --verbose"
    )
    return found is not None and found.has("--check", "--numstat", "--stat", "--summary")


READERS: dict[str, ReadCheck] = {
    **dict.fromkeys(_QUERIES.split(), only(_QUERY_OPTIONS)),
    "": matching(""),
    "apply": _only_checks_patch,
    "branch": _listing("-a -r -v --abbrev --all --no-abbrev --remotes --show-current --verbose"),
    "config": _config,
    "notes": _query_after("list", "show"),
    "reflog": _reflog,
    "remote": matching(r"(-v|--verbose|get-url( --push| --all)* [^- ]\S*)?"),
    "stash": _query_after("list", "show"),
    "submodule": matching("(status( --recursive)?)?"),
    "symbolic-ref": matching(r"((-q|--quiet|--short) )*[\w/.]+"),
    "tag": _listing("-n*"),
    "worktree": _query_after("list"),
}


def takes_value(call: GitCall, option: str) -> bool:
    return f"{option}=" in _VALUED.get(call.subcommand.text, "").split()


def only_untracks(call: GitCall) -> bool:
    return call.subcommand.text == "rm" and call.given.has("--cached")


def only_changes_index(given: Arguments) -> bool:
    return given.has("--staged", "-S", "--cached") and not given.has("--worktree", "-W")


def may_change_index(call: GitCall) -> bool:
    """Whether a call may change which files are tracked."""
    if call.subcommand.text in ("checkout", "restore"):
        return call.given.has("-S", "--staged") or not _restores_from_index(call)
    return call.subcommand.text == "apply" or call.subcommand.text not in (*READERS, "clean")


def _restores_from_index(call: GitCall) -> bool:
    given = call.given
    return call.subcommand.text == "restore" or given.operands == given.separated or given.texts == ["."]


def stash_action(call: GitCall) -> tuple[str, list[Word]]:
    """Return what `git stash` is to do, and the paths that it is limited to."""
    action, paths = "push", call.given.operands
    if paths and paths[0] == call.arguments[0]:
        action, paths = paths[0].text, paths[1:]
    return action, paths if action == "push" else []


def writes(call: GitCall) -> list[Write]:
    """Return what a command discards or overwrites. A merge or a change of branch keeps all work, and is left out."""
    name, given = call.subcommand.text, call.given
    paths = given.operands
    everything = [Write(Word.unknown("the working tree"))]
    if name in _OUTPUT_OPTIONS:
        return [Write(word) for word in values_of(call.arguments, _OUTPUT_OPTIONS[name])]
    if name == "apply":
        only_looks = given.has("--check", "--stat", "--numstat", "--summary") and not given.has("--apply")
        return [] if only_looks or only_changes_index(given) else everything
    if name == "stash":
        action, paths = stash_action(call)
        return [] if action in ("list", "show", "create") else _trees(paths) or everything
    if name == "clean" and not given.has("-n", "--dry-run"):
        return _trees(paths or [Word(".")], _cleaned(call))
    if not given.separated and given.has(*_OVERWRITE_ALL.get(name, ())):
        return everything
    if name == "checkout" and given.separated is not None:
        return _trees(given.separated, _restored(call, paths[: len(paths) - len(given.separated)]))
    if name == "checkout" and paths:
        first, *rest = paths  # the first is a revision or a path
        reached = _restored(call, [first] if rest and first.text != "." else [])
        return [Write(first, "existing" if first.literal else "tree", only=reached), *_trees(rest, reached)]
    if name == "checkout-index":
        return _trees(paths)
    if name == "restore" and not only_changes_index(given):
        return _trees(paths, _restored(call, given.values("-s", "--source"))) or everything
    if name == "rm" and not only_changes_index(given):
        return _trees(paths) or everything
    return []


def _restored(call: GitCall, sources: Sequence[Word]) -> GitFiles | None:
    """Return the files that `restore` or `checkout` reaches. Another commit could hold any file."""
    if any(word.text not in ("HEAD", "@") for word in sources) or call.given.has("--recurse-submodules"):
        return None
    return "tracked" if call.has_plain_options else None


def _cleaned(call: GitCall) -> GitFiles | None:
    """Return the files that `clean` reaches. Forced twice, it also removes nested repositories whole."""
    given = call.given
    if len(given.named("-f", "--force")) > 1 or not call.has_plain_options:
        return None
    unignores = any(word.text.startswith("!") for word in given.values("-e", "--exclude"))
    return "untracked or ignored" if unignores or given.has("-x", "-X") else "untracked"


def _trees(pathspecs: Sequence[Word], reached: GitFiles | None = None) -> list[Write]:
    """Return a write for each pathspec. One with a wildcard is unknown, since Git has rules of its own for those."""
    return [
        Write(Word.unknown(word.text) if re.search(r"^:|[*?\[]", word.text) else word, "tree", only=reached)
        for word in pathspecs
    ]
