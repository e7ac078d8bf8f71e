"""The steps of a script that open the files of a folder without naming them."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from lsp_server.policy.shell.folders import entered, is_absolute, joined, with_folders
from lsp_server.policy.shell.programs import searchers, text
from lsp_server.policy.shell.programs.scanning import Scan
from lsp_server.policy.shell.script import Script, Step, bare_name
from lsp_server.policy.shell.syntax.words import Word


def scans(script: Script, exists: Callable[[str], bool]) -> Iterator[tuple[Scan, Step]]:
    """Yield each scan, with its `folder` as a path from where the script starts."""
    steps = script.all_steps
    for at, (step, folders) in enumerate(with_folders(steps, exists)):
        for folder in folders:
            scan = _scan(step, folder, exists)
            if scan is None or _searches_input(step, scan):
                continue
            if scan.only_lists and not _is_handed_on(step, steps[at + 1 :]):
                continue
            inner = entered(folder, scan.folder)
            starts = [word for word in scan.starts if not word.dynamic and (inner or is_absolute(word.text))]
            yield scan._replace(starts=starts, folder=Word(inner or ".")), step


def _scan(step: Step, folder: str | None, exists: Callable[[str], bool]) -> Scan | None:
    program = bare_name(step.program)
    if (call := step.git_call) is None:
        return searchers.SCANS[program](step.arguments) if program in searchers.SCANS else None
    inner = entered(folder, *call.folders)
    scan = searchers.of_git(call, lambda path: exists(joined(inner, path)))
    if scan is None or inner is None:
        return None
    return scan._replace(folder=Word(entered("", *call.folders) or "."))


def _searches_input(step: Step, scan: Scan) -> bool:
    command = (step.runner or step).command
    has_input = (
        command.after in ("|", "|&")
        or command.documents
        or any(word.text != "/dev/null" for word in command.reads)
    )
    may_search_it = step.program in searchers.MAY_SEARCH_INPUT and scan.starts is searchers.HERE
    return bool(has_input and may_search_it and not scan.only_lists)


def _is_handed_on(lister: Step, later: Sequence[Step]) -> bool:
    """Whether the names that a step prints go to one that opens them: by `xargs`, a loop or a substitution."""
    piped = list(takewhile(lambda step: step.command.after in ("|", "|&", "wrapped"), later))
    if any(step.program == "xargs" for step in piped):
        return any(map(_opens_unseen_files, piped))
    rest = [step for step in later[len(piped) :] if step.command.words or step.command.assignments]
    if not rest:
        return False
    taker, substitution = rest[0], rf"(\$\(|`)\s*{re.escape(lister.program)}\b"
    is_substituted = re.search(substitution, taker.text) is not None
    if taker.program == "read" or (is_substituted and taker.program in ("", "for")):
        return any(map(_opens_unseen_files, rest[1:]))
    return is_substituted and _opens_unseen_files(taker)


def _opens_unseen_files(step: Step) -> bool:
    if any(word.dynamic for word in step.command.reads):
        return True
    is_opener = step.program and step.program != "xargs" and text.opens_files(step.program)
    return bool(is_opener) and any(word.dynamic for word in step.arguments)
