"""An agent's command as a line that runs it confined, and back again."""

import re
import shlex
from contextlib import suppress

from lsp_server.confine import tickets
from lsp_server.confine.tickets import Ticket
from lsp_server.enforcement.context import can_confine, need_of
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Call
from lsp_server.workspace.workspace import Workspace

_LITERAL_WORD = r"""(?:'[^']*'|"'"|\\'|[\w@%+=:,./-])+"""
_SHOWN = "; exit\n"  # what follows is seen by the agent's own rules, and by no shell


def ticket_for(workspace: Workspace, session: Session) -> Ticket:
    return Ticket(workspace.root, session.name, session.mode.slug, session.subagent)


def allowed_start() -> list[str]:
    """Return the words with which a line starts that an agent may allow, since only the hook can write it."""
    from lsp_server.system.ourselves import own_command  # slow to import, and few calls are wrapped

    return [*own_command(), "confine", "--ticket"]


def wrapped(workspace: Workspace, ticket: Ticket, command: str, *, is_shown: bool) -> str:
    """Return the line to run instead of `command`.

    An agent matches its own rules against a line's commands, and does not look into a quoted one. With `is_shown`,
    the command follows an `exit`, where it means to those rules what it did before.
    """
    from lsp_server.system.ourselves import folder_flags

    shell = ["bash", "-c", command]
    if is_shown and not _is_well_formed(command):  # it could close a group that the agent has put around it
        return _with_flags(ticket, command)
    try:
        id = tickets.issue(workspace.process.folders, ticket, shell)
        line = shlex.join([*allowed_start(), id, *folder_flags(), "--", *shell])
    except OSError:
        line = _with_flags(ticket, command)
    return f"{line}{_SHOWN}{command}" if is_shown else line


def unwrapped(workspace: Workspace, session: Session, call: Call) -> Call:
    """Return a call as it was before it was wrapped. A second hook sees it wrapped, and a model may copy that."""
    line = call.command or ""
    found = (
        re.match(rf"(.*? confine .*?) -- bash -c ({_LITERAL_WORD})", line) if " confine " in line else None
    )
    if found is None:
        return call
    [command], own = shlex.split(found[2]), ticket_for(workspace, session)
    if line not in (found[0], f"{found[0]}{_SHOWN}{command}") or not (
        ticket := _ticket_in(workspace, found[1], command)
    ):
        return call
    if call.can_be_wrapped:  # it is wrapped afresh
        return call._replace(command=command)
    is_own = ticket[:4] == own[:4] and (line == found[0] or _is_well_formed(command))
    return call._replace(command=command, can_be_wrapped=True, wraps_freely=True) if is_own else call


def inner(line: str) -> str:
    """Return the command within a line that may be wrapped. This only identifies a call, and never decides one."""
    found = re.search(rf" confine .*? -- bash -c ({_LITERAL_WORD})", line)
    return shlex.split(found[1])[0] if found else line


def how_to_wrap(workspace: Workspace, session: Session) -> str:
    """Return what to tell a model whose commands we cannot wrap for it, if they must be confined."""
    if not (need_of(workspace.state(), session) == "required" and can_confine()):
        return ""
    form = _with_flags(ticket_for(workspace, session), "YOUR COMMAND")
    return f"A command that does more than read waits for the user, unless it has exactly this form: {form}"


def _with_flags(ticket: Ticket, command: str) -> str:
    return f"{_start_with_flags(ticket)} -- {shlex.join(['bash', '-c', command])}"


def _start_with_flags(ticket: Ticket) -> str:
    from lsp_server.system.ourselves import folder_flags, own_command

    flags = {"workspace": ticket.workspace, "session": ticket.session, "mode": ticket.mode}
    flags |= {"agent": ticket.subagent, "exception": str(ticket.exception or "")}
    given = (f"--{name}={value}" for name, value in flags.items() if value)
    return shlex.join([*own_command(), "confine", *folder_flags(), *given])


def _ticket_in(workspace: Workspace, start: str, command: str) -> Ticket | None:
    """Return what the start of a line stands for, if it is exactly as we write it."""
    from lsp_server.system.ourselves import folder_flags

    with suppress(ValueError, Refusal):
        words = shlex.split(start)
        id = words[len(allowed_start())] if len(words) > len(allowed_start()) else ""
        if start == shlex.join([*allowed_start(), id, *folder_flags()]):
            return tickets.redeem(workspace.process.folders, id, ["bash", "-c", command])
        given = dict(word[2:].split("=", 1) for word in words if word.startswith("--") and "=" in word)
        exception = int(given.get("exception", 0)) or None
        ticket = Ticket(
            given.get("workspace", ""), given.get("session"), given.get("mode"), given.get("agent"), exception
        )
        if start == _start_with_flags(ticket):
            return ticket
    return None


def _is_well_formed(command: str) -> bool:
    from lsp_server.system.programs import output_of

    with suppress(Refusal):
        output_of(["bash", "--noprofile", "--norc", "-n"], input=command.encode(errors="replace"), seconds=5)
        return True
    return False
