"""Which versions of each agent we know, and which one the user has."""

import os
import re
from typing import Literal, NamedTuple

from lsp_server.model.words import series
from lsp_server.system import programs
from lsp_server.system.programs import ProgramFailed

Version = tuple[int, ...]
Verdict = tuple[Literal["ok", "note", "problem"], str]

_SECONDS = 10  # Gemini CLI loads all of itself first, which can take 4
# A whole line, such as `codex-cli 0.177.3`, `opencode v2.2.5` or `2.1.240 (Claude Code)`.
_VERSION_LINE = re.compile(
    r"(?P<label>[a-z -]+ )?v?(?P<number>\d{1,9}\.\d{1,9}\.\d{1,9})([-+][\w.+-]+|\.)?( \([\w ]+\))?", re.ASCII
)
_UNRELEASED = (0, 0, 0)  # what a build from source calls itself


class Support(NamedTuple):
    program: str
    tried: tuple[Version, ...] = ()  # the releases that we ran, oldest first
    documented: int | None = None  # for an agent that we never ran, the major version whose docs we follow
    oldest: Version = ()  # default: the first that was tried, if any
    if_older: str = "Older ones have not been tried, and may skip the hook."


SUPPORT = {
    "claude": Support(
        "claude",
        documented=2,
        oldest=(2, 1, 295),
        if_older="Older ones are reported to let a call through if the hook times out.",
    ),
    "cline": Support("cline", tried=((3, 0, 76),)),
    "codex": Support("codex", tried=((0, 177, 3),)),
    "copilot": Support(
        "copilot",
        documented=1,
        oldest=(1, 0, 24),
        if_older="Older ones are reported not to let a hook rewrite a command.",
    ),
    "cursor": Support("cursor", documented=3),
    "gemini": Support("gemini", tried=((0, 72, 0),)),
    "kilo": Support("kilo", tried=((7, 7, 7),)),
    "opencode": Support("opencode", tried=((1, 19, 5), (2, 2, 5))),
    "pi": Support("pi", tried=((1, 11, 0),), oldest=(1, 0, 0)),
    "qwen": Support("qwen", tried=((0, 24, 4),)),
    "vscode": Support("code", documented=1),
}


def installed_version(agent: str, program: str | None = None) -> Version | None:
    """Return an agent's version, or None if it is unknown. `program` replaces the usual one on PATH."""
    try:
        return _ask(agent, program or SUPPORT[agent].program)
    except ProgramFailed:
        return None


def check(agent: str) -> Verdict:
    """Ask an agent's program for its version, and judge that."""
    support = SUPPORT[agent]
    try:
        return judge(support, _ask(agent, support.program))
    except ProgramFailed as failure:
        return "note", f"Its version is unknown. {failure} {_basis(support)}"


def judge(support: Support, version: Version) -> Verdict:
    found = f"Its version is {_dotted(version)}."
    oldest = support.oldest or min(support.tried, default=())
    if version < oldest:
        return "problem", f"{found} Upgrade it to {_dotted(oldest)} or later. {support.if_older}"
    if version[0] not in (support.documented, *(tried[0] for tried in support.tried)):
        risk = (
            f"{version[0]}.x may skip the hook. Change to a known version, or look for a newer agent-modes."
        )
        return "problem", f"{found} {_basis(support)} {risk}"
    return "ok" if support.tried else "note", f"{found} {_basis(support)}"


def parse(output: str, name: str) -> Version | None:
    """Return the version that the program `name` gave for itself, or None if it gave none, or several."""
    found = set()
    for line in output.lower().splitlines():
        match = _VERSION_LINE.fullmatch(line.strip())
        if match and (not match["label"] or name in re.split("[ -]", match["label"])):
            found.add(tuple(map(int, match["number"].split("."))))
    if len(found) != 1 or _UNRELEASED in found:
        return None
    return found.pop()


def _ask(agent: str, program: str) -> Version:
    path = programs.find(program)
    if path is None:
        raise ProgramFailed(f"There is no {program} on PATH.")
    # Not in the project: a launcher may run code that a file in its current folder names.
    home = os.path.expanduser("~")
    output = programs.short_output_of([os.path.abspath(path), "--version"], folder=home, seconds=_SECONDS)
    if version := parse(output, SUPPORT[agent].program):
        return version
    raise ProgramFailed(f"{path} --version did not name a release.")


def _basis(support: Support) -> str:
    if support.tried:
        return f"agent-modes was tried with {series(map(_dotted, support.tried))}."
    return f"agent-modes was never tried with this agent, and follows the docs of {support.documented}.x."


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))
