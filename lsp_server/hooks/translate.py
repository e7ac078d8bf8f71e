"""Converting a hook's payload to a `Call`."""

import os
import re
from collections.abc import Iterator

from lsp_server.agents import FOLDER_KEYS, PATCH_KEYS, PATH_KEYS, SEARCH_KEYS
from lsp_server.agents.record import FOLDERS, HOUSEKEEPING, RENAMES, OwnFiles
from lsp_server.confine import wrapping
from lsp_server.hooks import confining
from lsp_server.hooks.payloads import BadPayload, HookEvent, text
from lsp_server.hooks.servers import is_checked_again, named_servers, server_of, tool_of
from lsp_server.model import tools
from lsp_server.model.sessions import Session
from lsp_server.policy.arguments import leaves, patched_paths, paths_in
from lsp_server.policy.calls import SEARCH_OPTIONS, Call, ToolSearch
from lsp_server.system.paths import below, is_within, locate, native, temporary_folder
from lsp_server.workspace.workspace import Workspace

# An agent may word these anew when it repeats a read or an edit. To any other tool they may be arguments.
_COMMENT_KEYS = ("description", "explanation", "instruction", "justification")


def call_of(event: HookEvent, workspace: Workspace, session: Session) -> Call | None:
    """Return the call to decide, or None if it is the agent's own housekeeping."""
    settings = workspace.state().settings
    tool = event.our_tool
    if event.tool in event.agent.sending_tools.split():
        sent = _mentioned(event)
        return Call("attempt_completion", mentioned=sent) if sent else None  # which every mode has
    if tool == HOUSEKEEPING or event.agent.is_harmless(event.tool, event.input):
        return None
    if tool == RENAMES:
        return Call("edit_file", mentioned=_mentioned(event))
    if tool == FOLDERS:
        return Call("write_to_file", tuple(_paths(event.input)), folder=event.cwd, makes_folders=True)
    if tool is None and event.tool.lower() not in settings.tool_aliases:
        server = server_of(
            event, [*named_servers(workspace.state(), session), *event.agent.own_servers.split()]
        )
        if server == "" and is_checked_again(event, workspace.process.folders.home):
            return None
        if server is not None:
            mcp_tool = tool_of(event, server)
            return Call("use_mcp_tool", server=server or None, mcp_tool=mcp_tool, mentioned=_mentioned(event))

    tool = tool or event.tool
    name = settings.tool_named(tool)
    if name == "execute_command":
        folder = os.path.join(
            event.cwd, text(event.input, *event.agent.folder_keys.split(), *FOLDER_KEYS) or ""
        )
        call = Call(tool, command=_command(event), folder=folder, can_be_wrapped=event.can_be_rewritten)
        call = call._replace(wraps_freely=confining.wraps_freely(event, workspace))
        return wrapping.unwrapped(workspace, session, call)
    if name == "access_mcp_resource":
        return Call(
            tool, server=text(event.input, "server", "serverName", "server_name"), mentioned=_mentioned(event)
        )
    if name == "browser_action":
        return Call(tool, mentioned=_mentioned(event))
    if tools.GROUP_OF.get(name) == "read":
        return Call(tool, _read_paths(event), folder=event.cwd, search=_search(event))
    if name in tools.GROUP_OF and tools.GROUP_OF[name] != "edit":
        return Call(tool)

    named = [*_paths(event.input), *_patched_paths(event)]
    paths = tuple(path for path in dict.fromkeys(named) if not _is_agents_own(path, event, workspace))
    if named and not paths and name in tools.GROUP_OF:
        return None
    return Call(tool, paths, folder=event.cwd, texts=_texts(event) if name in tools.GROUP_OF else ())


def _texts(event: HookEvent) -> tuple[str, ...]:
    """Return the texts of an edit. One that also moves a file, or names a place by its line, shows too little."""
    found = [(key, value) for key, value in leaves(event.input) if key not in (*PATH_KEYS, *_COMMENT_KEYS)]
    texts = tuple(value for _, value in found if isinstance(value, str))
    has_lines = any(type(value) is int for _, value in found)
    return () if has_lines or any("*** Move to:" in text for text in texts) else texts


def input_of(event: HookEvent, call: Call) -> dict[str, object]:
    """Return what a call holds beyond its tool and paths, such as an edit's text. A command says all itself."""
    if call.command is not None:
        return {}
    comments = _COMMENT_KEYS if tools.GROUP_OF.get(call.tool) in ("read", "edit") else ()
    return {event.tool: {key: value for key, value in event.input.items() if key not in comments}}


def _read_paths(event: HookEvent) -> tuple[str, ...]:
    """Return the files and folders that a tool reads, and the wildcards by which it picks files."""
    values = (value for key, value in event.input.items() if key in (*PATH_KEYS, *SEARCH_KEYS))
    listed = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return tuple(each for each in listed if each and isinstance(each, str) and not re.search(r"^!|\s!", each))


def _search(event: HookEvent) -> ToolSearch | None:
    tool, input = event.agent.search_tool, event.input
    if tool is None or event.tool not in tool.names.split():
        return None
    keys = tool.glob_keys.split()
    options = [*SEARCH_OPTIONS]
    if input.get(tool.no_ignore_key):
        options.append("--no-ignore")
    if kind := text(input, "type"):
        options.append(f"--type={kind}")
    # Several globs are parted by spaces or commas.
    globs = re.findall(r"(?:\{[^{}]*\}|[^\s,])+", text(input, *keys) or "")
    if not tool.takes_exclusion:  # such a tool's pattern may be a folder, and may be absolute
        inner = [below(glob, event.cwd) or glob.removeprefix("./") for glob in globs]
        globs = [*inner, *(f"{glob.rstrip('/')}/**" for glob in inner)]
    others = {key: value for key, value in input.items() if key not in keys}
    return ToolSearch(
        folders=_read_paths(event._replace(input=others)),
        options=tuple(options),
        globs=tuple(globs),
        exclusion_key=keys[0] if tool.takes_exclusion else "",
    )


def _mentioned(event: HookEvent) -> tuple[str, ...]:
    """Return the paths among a tool's arguments, as absolute ones."""

    def whole(path: str) -> str:
        return os.path.join(event.cwd, native(os.path.expanduser(path.replace("\0", ""))))

    return tuple(map(whole, paths_in(event.input, lambda path: os.path.lexists(whole(path)))))


def _paths(arguments: object) -> Iterator[str]:
    for key, value in leaves(arguments):
        if key in PATH_KEYS and value is not None:
            if not isinstance(value, str):
                raise BadPayload(f'"{key}" is not text')
            yield value


def _patched_paths(event: HookEvent) -> Iterator[str]:
    for key in PATCH_KEYS:
        patch = event.input.get(key)
        if isinstance(patch, list):
            patch = "\n".join(map(str, patch))
        if isinstance(patch, str):
            yield from patched_paths(patch)


def _command(event: HookEvent) -> str | None:
    """Return the command as a POSIX shell line. One for an unknown shell goes under `eval`, which no rule sees into."""
    words = event.input.get("command")
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return " ".join(map(_quoted, words))
    command = text(event.input, "command", "cmd", "chars", "input")
    if command and _has_powershell(event):
        return f"pwsh -Command {_quoted(command)}"
    if command and not _has_posix_shell(event):
        return f"eval {_quoted(command)}"
    return command


def _has_powershell(event: HookEvent) -> bool:
    agent = event.agent
    return (
        event.tool in f"{agent.powershells} {agent.powershells_on_windows if os.name == 'nt' else ''}".split()
    )


def _has_posix_shell(event: HookEvent) -> bool:
    if os.name == "nt":
        return event.tool in event.agent.posix_on_windows.split()
    return event.tool not in event.agent.opaque_shells.split()


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _is_agents_own(path: str, event: HookEvent, workspace: Workspace) -> bool:
    """Whether `path` is one of the plans, memories or scratch files that the agent keeps for itself."""
    location = locate(event.cwd, path)
    if location is None:
        return False
    is_in_workspace = is_within(location.real, workspace.root)
    for own in event.agent.own_files:
        base = os.path.realpath(_folder_of(own, workspace))
        if own.folder != "workspace" and is_in_workspace and not is_within(base, workspace.root):
            continue  # a project that is kept in such a folder is no scratch
        if (inside := below(location.real, base)) and re.fullmatch(own.pattern, inside):
            return True
    return False


def _folder_of(own: OwnFiles, workspace: Workspace) -> str:
    if own.folder == "workspace":
        return workspace.root
    if own.folder == "temporary":
        return temporary_folder()
    return own.folder.path(workspace.process.folders.home, os.environ)
