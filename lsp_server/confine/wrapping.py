"""An agent's command as a line that runs it confined, and back again."""

import re
import shlex

from lsp_server.enforcement.context import can_confine, confines
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Call
from lsp_server.workspace.workspace import Workspace

_LITERAL_WORD = r"""(?:'[^']*'|"'"|\\'|[\w@%+=:,./-])+"""


def wrapped(
    workspace: Workspace, session: Session, command: str, exception: int | None, *, shows_steps: bool
) -> str:
    """Return the line to run instead of `command`.

    An agent matches its own rules against a line's commands, and does not look into a quoted one. With
    `shows_steps` they follow an `exit`, where the agent sees them and no shell runs them.
    """
    flags = ["--exception", str(exception)] if exception else []
    line = shlex.join([*_start(workspace, session), *flags, "--", "bash", "-c", command])
    if not shows_steps:
        return line
    from lsp_server.policy import shell  # a read or an edit has no use for it

    steps = ([word.text for word in step.command.words] for step in shell.analyse(command).steps)
    return "; ".join([line, "exit", *(shlex.join(words) for words in steps if words)])


def unwrapped(workspace: Workspace, session: Session, call: Call) -> Call:
    """Return a call as it was before it was wrapped. A second hook sees it wrapped, and a model may copy that."""
    line = call.command or ""
    if " confine " not in line:
        return call
    start = re.escape(shlex.join(_start(workspace, session)))
    found = re.match(rf"{start} (?:--exception (\d{{1,18}}) )?-- bash -c ({_LITERAL_WORD})", line)
    if found is None:
        return call
    [command], exception = shlex.split(found[2]), int(found[1] or 0)
    is_whole = line in (found[0], wrapped(workspace, session, command, exception, shows_steps=True))
    return call._replace(command=command, can_be_wrapped=True) if is_whole else call


def inner(line: str) -> str:
    """Return the command within a line that may be wrapped. This only identifies a call, and never decides one."""
    found = re.search(rf" confine .*? -- bash -c ({_LITERAL_WORD})", line)
    return shlex.split(found[1])[0] if found else line


def how_to_wrap(workspace: Workspace, session: Session) -> str:
    """Return what to tell a model whose commands we cannot wrap for it, if they are to be confined."""
    if not (confines(workspace.state(), session) and can_confine()):
        return ""
    form = wrapped(workspace, session, "YOUR COMMAND", None, shows_steps=False)
    return f"A command that does more than read waits for the user, unless it has exactly this form: {form}"


def _start(workspace: Workspace, session: Session) -> list[str]:
    """Return the start of the line. It names the mode too, which is enforced even if the session is not found."""
    from lsp_server.system.ourselves import (
        folder_flags,
        own_command,
    )  # slow to import, and few calls are wrapped

    place = [f"--workspace={workspace.root}", f"--session={session.name}", f"--mode={session.mode.slug}"]
    if session.subagent:
        place.append(f"--agent={session.subagent}")
    return [*own_command(), "confine", *folder_flags(), *place]
