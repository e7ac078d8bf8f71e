"""Git: which of its commands only read, and which change the files of the working tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.policy.shell.commands import Word
from lsp_server.policy.shell.programs.options import (
    ReadCheck,
    Write,
    has,
    known,
    matching,
    only,
    operands,
    values_of,
)

_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_HARMLESS_GLOBALS = ("--no-pager", "-P", "--no-optional-locks", "--literal-pathspecs")
# The options of each subcommand that take a value.
_VALUED = {
    "checkout": ("-b", "-B", "--orphan"),
    "clean": ("-e", "--exclude"),
    "restore": ("-s", "--source"),
    "stash": ("-m", "--message"),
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
        at = 0
        while at < len(arguments) and arguments[at].text.startswith("-"):
            at += 2 if arguments[at].text in _GLOBAL_VALUED else 1
        subcommand, *rest = arguments[at:] or [Word("")]
        return cls(list(arguments[:at]), subcommand, rest)

    @property
    def folders(self) -> list[Word]:
        """The folders that it enters, one after the other."""
        return [self.options[at + 1] for at, word in enumerate(self.options[:-1]) if word.text == "-C"]

    @property
    def is_plain(self) -> bool:
        """Whether Git's own options leave alone what it runs."""
        others = [word.text for word in self.options if word not in self.folders]
        is_harmless = all(text in ("-C", "--version", *_HARMLESS_GLOBALS) for text in others)
        return is_harmless and all(folder.is_single for folder in self.folders)

    def without_values(self) -> list[Word]:
        """Return the arguments without the values of options, as in `-m wip`, `-um wip` and `-umwip`."""
        valued = _VALUED.get(self.subcommand.text, ())
        kept: list[Word] = []
        words = iter(self.arguments)
        for word in words:
            text = word.text
            if text == "--":
                return [*kept, word, *words]
            if re.match("-[a-zA-Z]", text):
                end = next((at + 1 for at, letter in enumerate(text) if f"-{letter}" in valued), None)
                kept.append(word._replace(text=text[:end]))
                takes_next = end == len(text)
            else:
                kept.append(word)
                takes_next = len(text) > 2 and any(option.startswith(text) for option in valued)
            if takes_next:
                next(words, None)
        return kept


def _listing(more_options: str) -> ReadCheck:
    """Without a filter, an operand is the name of a new branch or tag."""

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
    if list(arguments[len(arguments) - len(found.operands) :]) != found.operands:
        return False
    return found.has(*_GETTERS) or matching(r"\w+\.[\w./-]+")(found.operands)


def _query_after(*actions: str) -> ReadCheck:
    return lambda arguments: (
        bool(arguments) and arguments[0] in actions and only(_QUERY_OPTIONS)(arguments[1:])
    )


def _reflog(arguments: Sequence[str]) -> bool:
    changes = {"delete", "drop", "expire", "write"}
    is_seen = all(argument.isprintable() and "*" not in argument for argument in arguments)
    return is_seen and changes.isdisjoint(arguments) and only(_QUERY_OPTIONS)(arguments)


READERS: dict[str, ReadCheck] = {
    **dict.fromkeys(_QUERIES.split(), only(_QUERY_OPTIONS)),
    "": matching(""),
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


def only_untracks(call: GitCall) -> bool:
    return call.subcommand.text == "rm" and has(call.arguments, "--cached")


def writes(call: GitCall) -> list[Write]:
    """Return what a command discards or overwrites. A merge or a change of branch keeps all work, and is left out."""
    name, arguments = call.subcommand.text, call.without_values()
    paths = operands(arguments)
    everything = [Write(Word.unknown("the working tree"))]
    is_index_only = has(arguments, "--staged", "-S", "--cached") and not has(arguments, "--worktree", "-W")
    if name in _QUERIES.split():
        return [Write(word) for word in values_of(arguments, "--output")]
    if name == "apply":
        only_looks = has(arguments, "--check", "--stat", "--numstat", "--summary") and not has(
            arguments, "--apply"
        )
        return [] if only_looks or is_index_only else everything
    if name == "stash":
        action = paths[0].text if paths and paths[0] == arguments[0] else ""
        if action in ("list", "show", "create"):
            return []
        paths = paths[bool(action) :] if action in ("", "push") else []
        return _trees(paths) or everything
    if name == "clean" and not has(arguments, "-n", "--dry-run"):
        return _trees(paths or [Word(".")])
    if name == "reset" and has(arguments, "--hard", "--merge"):
        return everything
    if name in ("checkout", "switch", "checkout-index") and "--" not in (word.text for word in arguments):
        if has(arguments, "-f", "--force", "--discard-changes", "--pathspec-from-file"):
            return everything
        if name != "checkout" or not paths:
            return []
        return [Write(paths[0], "existing" if paths[0].literal else "tree"), *_trees(paths[1:])]
    if name == "checkout":
        return _trees(arguments[[word.text for word in arguments].index("--") + 1 :])
    if name in ("restore", "rm") and not is_index_only:
        return _trees(paths) or everything
    return []


def _trees(pathspecs: Sequence[Word]) -> list[Write]:
    """Git expands a pathspec by rules of its own."""
    return [
        Write(Word.unknown(word.text) if re.search(r"^:|[*?\[]", word.text) else word, "tree")
        for word in pathspecs
    ]


def only_records(call: GitCall) -> bool:
    """Whether a call changes the repository, and no file of the working tree that it does not name."""
    subcommand, texts = call.subcommand.text, [word.text for word in call.arguments]
    if subcommand in ("checkout", "switch"):
        return len(texts) == 2 and texts[0] in ("-b", "-c")
    return subcommand in (*RECORDERS, "branch", "fetch", "mv", "push", "rm", "tag")
