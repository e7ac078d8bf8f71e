"""PowerShell's common cmdlets, each as the POSIX command that touches the same files."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lsp_server.policy.shell.syntax.parser import Unparsable
from lsp_server.policy.shell.syntax.powershell import COMMA
from lsp_server.policy.shell.syntax.words import Command, Part, Word


class _Cmdlet(NamedTuple):
    aliases: str
    program: str  # with its options
    positional: str = "path"  # the parameters that need no name, in order
    valued: str = ""
    switches: str = ""


_PICKING = "filter include exclude"
_TEXT = "value encoding"
_CMDLETS = {
    "get-content": _Cmdlet(
        "cat gc type", "cat", valued="totalcount head first tail last encoding", switches="raw"
    ),
    "get-childitem": _Cmdlet(
        "dir gci ls", "ls", "path filter", f"{_PICKING} depth", "recurse force file directory name hidden"
    ),
    "get-item": _Cmdlet("gi", "ls", switches="force"),
    "get-filehash": _Cmdlet("", "cksum", valued="algorithm"),
    "resolve-path": _Cmdlet("rvpa", "ls", switches="relative"),
    "test-path": _Cmdlet("", "ls", valued="pathtype"),
    "select-string": _Cmdlet(
        "sls",
        "grep -e .",
        "pattern path",
        "context include exclude encoding",
        "simplematch casesensitive allmatches notmatch list quiet raw",
    ),
    "set-location": _Cmdlet("cd chdir sl", "cd"),
    "set-content": _Cmdlet("sc", "tee", "path value", _TEXT, "nonewline force"),
    "add-content": _Cmdlet("ac", "tee", "path value", _TEXT, "nonewline force"),
    "clear-content": _Cmdlet("clc", "tee", switches="force"),
    "out-file": _Cmdlet("", "tee", valued="encoding width", switches="append nonewline force"),
    "tee-object": _Cmdlet("tee", "tee", switches="append"),
    "export-csv": _Cmdlet(
        "epcsv", "tee", valued="encoding delimiter", switches="append notypeinformation force"
    ),
    "new-item": _Cmdlet("ni", "touch", valued="itemtype type value", switches="force"),
    "mkdir": _Cmdlet("md", "mkdir -p", switches="force"),
    "remove-item": _Cmdlet("del erase rd ri rm rmdir", "rm", switches="recurse force"),
    "copy-item": _Cmdlet("copy cp cpi", "cp", "path destination", switches="recurse force"),
    "move-item": _Cmdlet("mi move mv", "mv", "path destination", switches="force"),
    "rename-item": _Cmdlet("ren rni", "mv", "path newname", switches="force"),
}
_NAMES = {alias: name for name, cmdlet in _CMDLETS.items() for alias in (name, *cmdlet.aliases.split())}
_PATHS = ("path", "literalpath", "filepath")
_COMMON = "erroraction ea warningaction"
_OPTIONS = {"recurse": "-r", "force": "-f"}

# These open no file, and without a script block they run nothing.
_OF_OBJECTS = r"""(?x)convert(from|to)-(csv|json)|format-(list|table|wide)
    |get-(command|date|location|member|process|unique)
    |(group|measure|select|sort|where)-object|(join|split)-path|out-(host|null|string)|start-sleep|write-(host|output)
    |echo|fl|ft|gcm|gl|gm|group|measure|pwd|select|sleep|where|write"""
# These change what a later name means, or run text. So may any cmdlet that is not in the tables.
_INDIRECT = r"(?x)cmd|diff|icm|iex|ii|ipmo|nal|popd|pushd|r|sal|saps|set|si|sp|start|sv|wsl|[a-z]+-[a-z]+"
_RUNS_UNSEEN = r"""(?ix)(?<![&>])&(?![&\d])|(?<![^\s;|({])\.\s|`[^nrt\W]|-enc(odedcommand)?\s|scriptblock
    |\b(cmd|icm|iex|invoke-(command|expression)|saps|start(?!-sleep))\b"""
_PROGRAMS_WITH_A_DASH = r"agent-modes|clang-\w+|docker-compose|git-\w+|golangci-lint|pre-commit|ts-node"


def as_posix(commands: Iterable[Command]) -> Iterator[Command]:
    listed: list[Word] | None = None  # the folders whose files an earlier stage of the pipeline gives
    for command in commands:
        name = command.words[0].text.lower()
        if command.after != "|":
            listed = None
        command = command._replace(writes=tuple(map(_path, command.writes)))
        if name in _NAMES:
            given = _bound(_CMDLETS[_NAMES[name]], command.words[1:])
            words = _translated(_NAMES[name], given, listed, is_piped=command.after == "|")
            yield command._replace(words=tuple(words), cmdlet=(Word(_NAMES[name]), *command.words[1:]))
            listed = (given.get("path") or [Word(".")]) if words[0].text == "ls" else None
        elif re.fullmatch(_OF_OBJECTS, name) or (name == "sort" and _sorts_objects(command)):
            yield command._replace(words=(Word("echo"), *command.words[1:]), cmdlet=command.words)
        elif re.fullmatch(_INDIRECT, name.removesuffix(".exe")) and not re.fullmatch(
            _PROGRAMS_WITH_A_DASH, name
        ):
            raise Unparsable
        else:
            yield command._replace(words=_native(command.words))
            listed = None


def may_run(text: str, entry: str) -> bool:
    """Whether PowerShell that cannot be read may run a command: it names that, or it runs a variable or a text."""
    program, *operands = [word for word in entry.rstrip("*").split() if word[0] != "-"] or [entry.strip()]
    names = [program, *(alias for alias, name in _NAMES.items() if name == _NAMES.get(program.lower()))]
    has_program = any(re.search(rf"(?i)(?<![\w$-]){re.escape(name)}", text) for name in names)
    # Other programs have other names for their subcommands.
    if program == "git" and operands and not re.search(r"(?i)git(\.exe)?( +-C +\S+)? +\"?[$(@]", text):
        has_program = has_program and operands[0] in text
    return has_program or re.search(_RUNS_UNSEEN, text) is not None


def _sorts_objects(command: Command) -> bool:
    """On Windows `sort` is `Sort-Object`. Elsewhere it is a program, which `-o` makes write."""
    return all(re.fullmatch(r"(?i)\w+|,|-descending|-unique", word.text) for word in command.words[1:])


def _native(words: Sequence[Word]) -> tuple[Word, ...]:
    """Return a program's words. Versions of PowerShell differ in how they pass on a list, or a quote in a string."""
    program, *arguments = words
    found = [Word(re.sub(r"(?i)\.exe$", "", program.text).replace("\\", "/"))]
    for before, word in zip(words, arguments, strict=False):
        if COMMA in (before, word):
            if len(found) == 1 or word.text.startswith("-"):
                raise Unparsable
            last = found.pop()
            word = Word.of([*last.parts, *word.parts])
        found.append(Word.unknown(word.text) if '"' in word.text else word)
    return tuple(found)


def _bound(cmdlet: _Cmdlet, words: Sequence[Word]) -> dict[str, list[Word]]:
    """Give each argument to its parameter. A parameter's name may be cut short."""
    valued = f"{cmdlet.positional} {cmdlet.valued} {_COMMON} {' '.join(_PATHS)}".split()
    given: dict[str, list[Word]] = {}
    unnamed: list[list[Word]] = []
    awaited: list[Word] | None = None  # the values to which the next word belongs
    latest: list[Word] | None = None
    for word in words:
        if word == COMMA:
            if (awaited := latest) is None:
                raise Unparsable
        elif word.text.startswith("-") and not word.parts[0].quoted:
            name = _parameter(word.text[1:].lower(), {*valued, *cmdlet.switches.split()})
            if awaited is not None or name in given:
                raise Unparsable
            given[name], latest = [], None
            awaited = given[name] if name in valued else None
        else:
            if awaited is None:
                unnamed.append(awaited := [])
            awaited.append(word)
            latest, awaited = awaited, None
    free = [name for name in cmdlet.positional.split() if name not in given]
    if awaited is not None or len(unnamed) > len(free):
        raise Unparsable
    return given | dict(zip(free, unnamed, strict=False))


def _parameter(typed: str, names: set[str]) -> str:
    meant = (
        [typed] if typed in names else [name for name in names if len(typed) > 2 and name.startswith(typed)]
    )
    if len(meant) != 1:
        raise Unparsable
    return "path" if meant[0] in _PATHS else meant[0]


def _translated(
    name: str, given: dict[str, list[Word]], listed: list[Word] | None, *, is_piped: bool
) -> list[Word]:
    program, paths = _CMDLETS[name].program, [_path(word) for word in given.get("path", ())]
    if is_piped and not paths and program != "ls":
        if listed is not None and program.startswith(("cat", "cksum", "grep")):
            program, paths = "grep -r -e .", [_path(word) for word in listed]
        elif not program.startswith("grep"):
            paths = [Word.unknown("what it is piped")]
    if name == "new-item":
        kind = "".join(
            word.shape for word in given.get("itemtype", given.get("type", [Word("file")]))
        ).lower()
        if kind not in ("file", "directory"):
            raise Unparsable
        program = "touch" if kind == "file" else "mkdir -p"
    if program in ("cp", "mv"):
        paths.append(_destination(given, paths))
    options = [option for switch, option in _OPTIONS.items() if switch in given and program in ("cp", "rm")]
    if program == "cd" and len(paths) != 1:
        raise Unparsable
    return [*map(Word, [*program.split(), *options]), *paths]


def _destination(given: dict[str, list[Word]], sources: Sequence[Word]) -> Word:
    [target, *more] = given.get("newname") or given.get("destination") or [Word(".")]
    if more or not sources:
        raise Unparsable
    if "newname" not in given:
        return _path(target)
    if not (target.literal and sources[0].literal) or re.search(r"[/\\]", target.text):
        return Word.unknown(target.text)
    return _path(Word(posixpath.join(posixpath.dirname(sources[0].text), target.text)))


def _path(word: Word) -> Word:
    """Return a cmdlet's path. It expands wildcards itself, and a drive such as `Env:` or `Alias:` holds no files."""
    if word.dynamic:
        return word
    text = word.text.replace("\\", "/")
    if re.match(r"[^/]{2,}:|[a-zA-Z]:(?!/)|\+$", text) or not text:
        raise Unparsable
    return Word.of([Part(f"./{text}" if text.startswith("-") else text, quoted=False)])
