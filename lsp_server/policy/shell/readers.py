"""Which commands provably only read."""

import re
from collections.abc import Callable, Sequence

from lsp_server.policy.shell.limits import is_harmless_use_of_ours, starts_with
from lsp_server.policy.shell.parser import Word
from lsp_server.policy.shell.paths import DEVICES
from lsp_server.policy.shell.script import Script, Step

Check = Callable[[Sequence[str]], bool]

# No argument makes one of these write or run anything.
_ALWAYS = frozenset(
    """: basename cat cd cksum cmp column comm cut df diff dirname du echo egrep expand false fgrep fold
    grep head id jq ls md5sum nl od paste printenv ps pwd readlink realpath rev seq sha1sum sha256sum sleep
    stat strings tac tail tr true type uname wc which whoami""".split()  # noqa: SIM905
)

_GIT_READERS = frozenset(
    """blame cat-file check-ignore count-objects describe diff diff-tree for-each-ref grep log ls-files
    ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status version""".split()  # noqa: SIM905
)

# Subcommands that read only in these forms. Arguments are joined by spaces.
_GIT_LISTINGS = {
    "branch": r"((-[arv]+|--all|--remotes|--show-current|--no-color|--sort=\S+) ?)*"
    r"((--list|--contains|--merged|--no-merged)( [^- ]\S*)*)?",
    "config": r"(--(global|local) )?(--list|-l|(--get|--get-all|--get-regexp|get) [^- ]\S*|\w+\.[\w.]+)",
    "reflog": r"(show ?)?(-n ?\d+|-\d+)?",
    "remote": r"(-v|--verbose|get-url [^- ]\S*)?",
    "stash": r"list|show( -p| --stat)?( stash@\S+)?",
    "tag": r"(--sort=\S+ ?)?((-l|--list|--contains|--points-at)( [^- ]\S*)*)?",
    "worktree": r"list( --porcelain)?",
}

_FIND_WRITERS = frozenset({"-delete", "-fls", "-fprint", "-fprint0", "-fprintf"})

# Print, delete, quit, number or substitute, with no `w` or `e`. A slash inside brackets does not end a
# pattern in every sed, so brackets may not hold one.
_SED_PATTERN = r"(?:[^/\\\n\[]|\\.|\[\^?(?:[^/\\\n\[\]^]|\[:[a-z]+:\])+\])*"
_SED_ADDRESS = rf"(?:[0-9]+|\$|/{_SED_PATTERN}/)"
_SED_COMMAND = (
    rf"(?:{_SED_ADDRESS}(?:,(?:{_SED_ADDRESS}|\+[0-9]+))?!? ?)?"
    r"(?:[pdq=]|\{[pdq=](?:; ?[pdq=])*;?\}|s\|[^|\\\n\[]*\|[^|\\\n]*\|[gpI0-9]*"
    rf"|s/{_SED_PATTERN}/(?:[^/\\\n]|\\.)*/[gpI0-9]*)"
)
_SED_SCRIPT = rf"{_SED_COMMAND}(?:; ?{_SED_COMMAND})*;?"


def only_reads(script: Script, more: Sequence[str]) -> bool:
    """`more` holds the word prefixes that the user vouches for."""
    return any(step.program for step in script.steps) and all(_reads(step, more) for step in script.steps)


def _reads(step: Step, more: Sequence[str]) -> bool:
    command = step.command
    if not step.resolved or any(word.text not in DEVICES for word in command.writes):
        return False
    if any(word.dynamic or word.text.startswith(("/dev/tcp", "/dev/udp")) for word in command.reads):
        return False  # the shell itself would open a connection
    if step.is_plain(command.assignments) and any(starts_with(command.words, prefix) for prefix in more):
        return True
    return step.is_standard and (step.wrapper or not command.words or is_reader(step))


def is_reader(step: Step) -> bool:
    """Whether the program, given these arguments, only reads."""
    if step.program in _ALWAYS or is_harmless_use_of_ours(step):  # which is how an agent asks to leave
        return True
    if step.program == "for":  # its variable must not be one that programs read, such as PATH
        return (
            bool(step.arguments)
            and re.fullmatch("(?!.*(path|proxy))[a-z]+", step.arguments[0].text) is not None
        )
    check = _CHECKS.get(step.program)
    if check is None or any(_could_be_anything(word, step.program) for word in step.arguments):
        return False
    return check([word.text for word in step.arguments])


def _could_be_anything(word: Word, program: str) -> bool:
    """A leading wildcard can expand to a file that is named like an option, and any wildcard to two files."""
    if word.wildcard:
        is_script = not re.fullmatch(r"(?!s/)[\w.][\w./*?-]*", word.text)
        return (
            word.dynamic
            or word.text[0] in "*?[{-"
            or program == "uniq"
            or (is_script and program in ("sed", "awk"))
        )
    return word.dynamic


def _without(short: str, *long: str) -> Check:
    """Refuse these options. A long one may be cut short, and short ones may be run together."""

    def is_refused(argument: str) -> bool:
        if argument.startswith("--"):
            name = argument[2:].partition("=")[0]
            return bool(name) and any(option.startswith(name) for option in long)
        return argument.startswith("-") and any(letter in argument for letter in short)

    return lambda arguments: not any(map(is_refused, arguments))


def _matching(pattern: str) -> Check:
    return lambda arguments: re.fullmatch(pattern, " ".join(arguments)) is not None


def _git(arguments: Sequence[str]) -> bool:
    rest = list(arguments)
    while rest and rest[0] in ("-C", "--no-pager", "-P", "--no-optional-locks"):
        del rest[: 2 if rest[0] == "-C" else 1]
    subcommand, *rest = rest or [""]
    if subcommand in _GIT_LISTINGS:
        return _matching(_GIT_LISTINGS[subcommand])(rest) and not any(" " in argument for argument in rest)
    safe = _without(
        "O" * (subcommand == "grep"), "output", "ext-diff", "open-files-in-pager", "filters", "help"
    )
    return subcommand == "--version" or (subcommand in _GIT_READERS and safe(rest))


def _sed(arguments: Sequence[str]) -> bool:
    scripts, operands = [], []
    words = iter(arguments)
    for word in words:
        if re.fullmatch("-[nErsuz]*e", word):
            scripts.append(next(words, ""))
        elif not word.startswith("-"):
            operands.append(word)
        elif not re.fullmatch("-[nErsuz]+|--quiet|--silent|--regexp-extended", word):
            return False
    return all(re.fullmatch(_SED_SCRIPT, script) for script in scripts or operands[:1])


def _awk(arguments: Sequence[str]) -> bool:
    rest = list(arguments)
    while rest and rest[0].startswith("-F"):
        del rest[: 2 if rest[0] == "-F" else 1]
    if not rest or any(argument.startswith(("-", "/inet")) for argument in rest):
        return False
    # Output can be redirected only after `print`, so before the first one `>` compares and `|` is in a pattern.
    after_print = rest[0].replace("||", "").partition("print")[2]
    return not re.search(r"system|getline|ARGV|SYMTAB|@|\\\n", rest[0]) and not re.search("[>|]", after_print)


_CHECKS: dict[str, Check] = {
    "[": _without("vR"),  # `-v` evaluates an array's subscript
    "awk": _awk,
    "command": _matching("-[vV] .*"),
    "date": _matching(r"(-u ?)?(-I\w*|-R|\+.*)?"),
    "env": _matching(""),
    "file": _without("CzZ", "compile", "uncompress"),
    "find": _FIND_WRITERS.isdisjoint,
    "git": _git,
    "printf": lambda arguments: bool(arguments) and not re.search(r"^-|%[^a-zA-Z%]*[hjlLtz]*n", arguments[0]),
    "rg": _without("z", "pre", "hostname-bin", "search-zip"),
    "sed": _sed,
    "set": _matching(r"-[eux]+|-[eux]*o pipefail"),
    "sort": _without("oT", "output", "compress-program", "temporary-directory"),
    "test": _without("vR"),
    "tree": _without("oR"),
    "uniq": _matching(r"(-[cdiu]+( |$))*([^- ]\S*)?"),  # a second file is written to
}
