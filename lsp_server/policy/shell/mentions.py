"""The words of a script that could be paths, and what it may do with each."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lsp_server.model import limits
from lsp_server.policy.shell.folders import entered, joined, with_folders
from lsp_server.policy.shell.programs import archives, builtins, find, git, runners, text, toolchains
from lsp_server.policy.shell.programs.options import parse
from lsp_server.policy.shell.readers import Readers
from lsp_server.policy.shell.script import Script, Step, bare_name
from lsp_server.policy.shell.syntax.words import Word

_MAX_PATH = 4_096
# Variables that lead to protected files. Any file in our own folder is one, as `.roomodes` is.
_FOLDERS = {
    "HOME": "~",
    "PWD": ".",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_STATE_HOME": "~/.local/state",
    "AGENT_MODES_HOME": ".roomodes",
}
_PATH_LIKE = re.compile(r"[^\s'\"`=:;,|&<>(){}]+")
_LEAVES_OUT = r"--(exclude(-dir)?|extend-exclude|ignore(-dir|-file|-glob|-pattern)?)"
_MESSAGES = ("-m", "-am", "--message", "--body", "--title", "--grep")
_WRITING = r"""(?ix)write|append_?file|dump\b|unlink|remove|rename|os\.replace|\)\.replace\(\S*/
    |rm(dir|sync|tree)?\b|\bcp|copy|move|mkdir|touch|truncate|chmod|link|system|popen|subprocess|child_process
    |exec|eval|spawn|sqlite|inplace|lsp_server|['"](?:[wax]b?\+?|rb?\+)['"]|O_(?:WR|RDWR)"""

_READERS = Readers(has_web=True)

Use = Literal[
    "text",  # it is not opened, unless another step is handed it
    "read",
    "write",  # or any other use
]


class Mention(NamedTuple):
    path: str
    may_write: bool
    is_path: bool  # if not, it may well be any other word, such as the `build` of `npm run build`
    wildcard: bool = False


def mentions(script: Script) -> list[Mention]:
    """Return whatever could be a path, also inside an option's value or a program's text.

    It stops at one more than the limit, so that the caller can tell.
    """
    found: dict[Mention, None] = {}
    for mention in _all_mentions(script):
        found[mention] = None
        if len(found) > limits.PATHS:
            break
    return list(found)


def taken_whole(script: Script, *programs: str) -> list[Word]:
    """Return what `rm`, `mv` or `cp` takes, with all that is inside."""
    return [
        word._replace(text=joined(folder, word.text))
        for step, folders in with_folders(script.all_steps)
        if bare_name(step.program) in programs
        for word in parse(step.arguments).operands[: None if bare_name(step.program) == "rm" else -1]
        for folder in folders
    ]


def _all_mentions(script: Script) -> Iterator[Mention]:
    if not script.parsed:
        yield from (Mention(path, may_write=True, is_path=False) for path in _path_like(script.text))
    # What one step prints or finds, another may take for a path.
    takers = [step for step in script.steps if _takes_unseen_words(step)]
    has_writer = any(map(_may_write_unseen, takers))
    for step, folders in with_folders(script.steps):
        if step.program == "git":
            inner = git.GitCall.of(step.arguments).folders
            folders = sorted({*folders, *(entered(folder, *inner) for folder in folders)}, key=str)
        named, is_handed_on = _path_operands(step), has_writer and not _gives_only_content(step)
        for word, use in _uses(step):
            if use == "text" and not takers:
                continue
            for path, is_path in _paths_in(word, is_operand=use != "text" and word in named):
                for folder in folders:
                    yield Mention(
                        joined(folder, path), use == "write" or is_handed_on, is_path, word.wildcard
                    )


def _path_operands(step: Step) -> set[Word]:
    """Return the words that are files or folders, whatever they look like, unless they are options or text."""
    if step.program == "find":
        return set(find.starts(step.arguments))
    if step.program in text.READ_OPERANDS:
        return {*step.arguments, *step.command.reads, *step.command.writes}
    return set()


def _takes_unseen_words(step: Step) -> bool:
    if step.program in builtins.TAKE_TEXT or step.wrapper:
        return False
    words = (*step.arguments, *step.command.reads, *step.command.writes)
    may_run_its_input = step.command.after == "|" and not _READERS.include(step)
    return not step.resolved or may_run_its_input or any(word.dynamic for word in words)


def _may_write_unseen(taker: Step) -> bool:
    """Whether a step may write to a path that it is handed."""
    is_told_all = not any(word.dynamic for word in (*taker.arguments, *taker.command.writes))
    return not (_READERS.include(taker) and not taker.command.writes) and not (
        is_told_all and _only_looks(taker)
    )


def _gives_only_content(step: Step) -> bool:
    """Whether a step prints what is in its files, and not their names."""
    if step.program == "grep":
        return not parse(step.arguments, text.GREP_OPTIONS).has(
            "-l", "-L", "-r", "-R", "-H", "--files-with-matches"
        )
    return step.program in ("awk", "cat", "cut", "head", "jq", "sed", "sort", "tail") and _READERS.include(
        step
    )


def _only_looks(step: Step) -> bool:
    """Whether a step that runs code shows no sign of writing: a checker, or an inline script without such a word."""
    launch = runners.launch_of(step.program, step.arguments)
    words = launch.words if launch else step.command.words
    if not (step.resolved and words):
        return False
    program, texts = bare_name(words[0].text), [word.text for word in words[1:]]
    if toolchains.only_checks(program, words[1:]):
        return True
    is_inline = texts[:1] in (["-c"], ["-e"], ["-p"]) or (texts[:1] in ([], ["-"]) and step.command.documents)
    code = " ".join([*texts, *(document.text for document in step.command.documents)])
    return bool(is_inline and re.fullmatch(r"node|python[\d.]*", program) and not re.search(_WRITING, code))


def _uses(step: Step) -> Iterator[tuple[Word, Use]]:
    command = step.command
    yield from ((word, "write") for word in command.writes)
    yield from ((word, "read") for word in command.reads)
    yield from ((word, "write" if command.words else "text") for word in command.assignments)
    if step.wrapper or not command.words:
        return
    arguments = list(_possible_paths(step))
    if _READERS.include(step) or _only_records(step):
        texts = _texts(step)
        yield from ((word, "text" if word in texts else "read") for word in arguments)
        return
    if _only_looks(step):
        yield from ((word, "read") for word in (*arguments, *step.instructions))
        return
    yield from ((word, "write") for word in step.instructions)
    inputs = dict.fromkeys(_inputs(step))
    scripts = _texts(step) if is_plain_replacement(step) else set()
    yield from ((word, "read" if word in inputs else "write") for word in arguments if word not in scripts)
    if step.program == "cp":  # what it reads, it also writes under the same name
        folder = parse(step.arguments).operands[-1].text if inputs else ""
        yield from (
            (word._replace(text=f"{folder}/{posixpath.basename(word.text)}"), "write") for word in inputs
        )
    elif not inputs and "/" not in command.words[0].text:
        yield Word("."), "write"  # the folder that it runs in


def _only_records(step: Step) -> bool:
    call = git.GitCall.of(step.arguments)
    is_recorder = call.subcommand.text in git.RECORDERS or git.only_untracks(call)
    return step.program == "git" and call.is_plain and is_recorder


def is_plain_replacement(step: Step) -> bool:
    """Whether this is a `sed -i` whose script opens no file."""
    rest = [word.shape for word in step.arguments if word.text not in ("", "-i", "-i.bak", "--in-place")]
    return step.program == "sed" and text.READERS["sed"](rest)


def _opens_no_file(step: Step) -> bool:
    if step.program == "git":
        call = git.GitCall.of(step.arguments)
        return call.subcommand.text == "check-ignore" or git.only_untracks(call)
    if step.program == "du":
        return text.only_sums_sizes([word.shape for word in step.arguments])
    return step.program in builtins.TAKE_TEXT


def _texts(step: Step) -> set[Word]:
    """Return the arguments of a reader that are not files."""
    arguments = step.arguments
    if _opens_no_file(step):
        return set(arguments)
    markers = text.PATTERN_OPTIONS.get(step.program, ())
    texts = {word for at, word in enumerate(arguments[1:]) if arguments[at].text in markers}
    parsed = parse(arguments, text.PATTERN_FIRST.get(step.program, ""))
    if step.program in text.PATTERN_FIRST and not parsed.has(*text.GIVE_PATTERN):
        given = parsed.operands
        if step.program == "sed":  # BSD's takes an empty suffix after `-i`
            given = [word for word in given if word.text]
        first, *files = given or [Word("")]
        texts |= {first} - set(files)
    return {word for word in texts if not word.wildcard}


def _inputs(step: Step) -> list[Word]:
    """Return what a program that may write only reads: the script that it runs, or the files that it copies."""
    if step.program == "cp":
        given = parse(step.arguments)
        if not given.has("-l", "-s", "-t", "--link", "--symbolic-link", "--target-directory"):
            *sources, last = given.operands or [Word("")]
            return [word for word in sources if word != last]
    launch = runners.launch_of(step.program, step.arguments)
    words = launch.words if launch else step.command.words
    if launch and "/" in words[0].text:  # as in `uv run scripts/a.py`
        return [words[0]]
    is_interpreter = re.fullmatch(toolchains.INTERPRETERS, words[0].text.rpartition("/")[2])
    if is_interpreter and words[1:] and not words[1].text.startswith("-") and words[1] not in words[2:]:
        return [words[1]]
    return []


def _possible_paths(step: Step) -> Iterator[Word]:
    """Yield the arguments, without a commit message or what a search leaves out: those only speak of a file."""
    texts = ["", "", *(word.text for word in step.arguments), ""]
    excluded = _excluded(step)
    for at, word in enumerate(step.arguments):
        earlier, before, _, following = texts[at : at + 4]
        is_message = step.program in ("git", "gh") and before in _MESSAGES
        is_pruned = before in find.PATTERNS and (earlier in ("-not", "!") or following == "-prune")
        is_excluded = re.fullmatch(_LEAVES_OUT, before) or re.match(f"{_LEAVES_OUT}=|:[!^]|!", word.text)
        is_left_out = (step.program == "find" and is_pruned) or (is_excluded and step.program != "rm")
        # The shell expands a wildcard that stands alone, and all but its first match are then operands.
        is_expanded = word.wildcard and not word.text.startswith("--")
        if word not in excluded and (is_expanded or not (is_message or is_left_out)):
            yield word


def _excluded(step: Step) -> list[Word]:
    """Return what `-x` leaves out, unless it is an operand too."""
    if step.program == "zip":
        given = archives.zip_arguments(step.arguments)
    elif step.program == "diff":
        given = parse(step.arguments, "-x=")
    else:
        return []
    return [word for word in given.values("-x", "--exclude") if word not in given.operands]


def _paths_in(word: Word, *, is_operand: bool) -> Iterator[tuple[str, bool]]:
    """Yield the word and each piece of it, with whether that is evidently a path."""
    if word.dynamic and word.text.startswith("$(find ") and word.text.endswith(")"):
        return  # that is a step of its own, which may name a file only to leave it out
    whole = word.text if word.wildcard else _sample_name(word.text)
    is_prose = re.search(r"[\s(]", whole) is not None
    is_option = whole.startswith("-")
    yield whole[:_MAX_PATH], (is_operand and not is_option) or (not is_prose and _looks_like_path(whole))
    for piece in _path_like(whole):
        if piece != whole:
            yield piece, not is_prose and _looks_like_path(piece)
    if attached := re.fullmatch(r"(?:-[a-zA-Z]|(?:\w+=)?@)(\S+)", whole):  # as in `-f.env` and `@.env`
        yield attached[1][:_MAX_PATH], False


def _sample_name(pattern: str) -> str:
    """Return a name that a quoted wildcard matches, since a program may expand it by itself."""
    return re.sub(r"(?<![^/])\*+(?![^/])|\?", "_", pattern).replace("*", "")


def _looks_like_path(word: str) -> bool:
    return ("." in word or "/" in word) and not re.search("^-|^//|://|=", word)


def _path_like(words: str) -> list[str]:
    expanded = re.sub(r"\$\{?(\w+)\}?", lambda found: _FOLDERS.get(found[1], found[0]), words)
    return [path[:_MAX_PATH] for path in dict.fromkeys(_PATH_LIKE.findall(expanded))]
