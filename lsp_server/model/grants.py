"""What a mode grants, in words, and whether it grants more than another."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from lsp_server.model import tools
from lsp_server.model.builtins import ALWAYS_ASKS, PROTECTED, tries_commands
from lsp_server.model.deny import DENY_KEYS, EVERY_COMMAND
from lsp_server.model.modes import Mode
from lsp_server.model.words import one_line, quoted, series

_ABILITIES = {
    "read": "read files",
    "edit": "edit files",
    "command": "run commands",
    "browser": "use a browser",
    "mcp": "use MCP servers",
    "modes": "manage tasks",
}

_NOTHING = Mode("", "")


def restriction(mode: Mode, group: str) -> str | None:
    """Return the limit that `mode` puts on a group's tools."""
    limits = []
    if group == "edit" and mode.file_regex:
        limits.append(f"only files matching {one_line(mode.file_regex)}")
    if group == "command" and mode.allowed_commands is not None:
        limits.append(_only(mode.allowed_commands))
    if group == "command" and mode.denied_commands:
        limits.append(f"never {series(map(quoted, mode.denied_commands), 'or')}")
    if group == "mcp" and mode.mcp_servers is not None:
        limits.append(_only(mode.mcp_servers))
    limits += [words for key in DENY_KEYS if key == group and (words := mode.deny.in_words(key))]
    return "; ".join(limits) or None


def abilities(modes: Sequence[Mode]) -> list[str]:
    """Return what a mode, followed by its ceilings, lets an agent do beyond what every mode does."""
    return gained([_NOTHING], modes)


def gained(before: Sequence[Mode], after: Sequence[Mode]) -> list[str]:
    """Return what `after` may grant that `before` does not. Each side is a mode, followed by its ceilings.

    This errs on the side of reporting a gain: two different patterns are never taken for equal.
    """
    return list(_gains(before, after))


def is_wider(new: Sequence[Mode], old: Sequence[Mode]) -> bool:
    """Whether `new` may let an agent do anything that `old` does not, or do it with less asking."""
    return _is_wider(tuple(new), tuple(old))


@lru_cache(maxsize=256)  # each denial compares the same modes, to name the narrowest that would do
def _is_wider(new: tuple[Mode, ...], old: tuple[Mode, ...]) -> bool:
    stops_asking = _always_asks(old) and not _always_asks(new)
    if stops_asking and any(_tools(new, group) for group in ("edit", "command", "browser", "mcp")):
        return True
    return new != old and any(_gains(old, new))


def _gains(before: Sequence[Mode], after: Sequence[Mode]) -> Iterator[str]:
    def is_gain(wider: Callable[[Mode, Mode], bool]) -> bool:
        return any(all(wider(new, old) for new in after) for old in before)

    covers_readers = False
    for group in tools.GROUPS:
        if _tools(after, group) and is_gain(partial(_wider, group=group)):
            covers_readers |= group in ("read", "command")
            yield _describe(after, group)
    if not covers_readers and is_gain(_runs_more_readers):
        yield "run read-only commands"
    if _tries(after) and not (_tries(before) or _tools(before, "command") or covers_readers):
        yield "try commands, confined and without the network"
    yield from _gained_auto_run(before, after)


def _tries(modes: Sequence[Mode]) -> bool:
    has_shell = all(tries_commands(mode) or mode.has_tool("execute_command") for mode in modes)
    return has_shell and any(map(tries_commands, modes))


def _always_asks(modes: Sequence[Mode]) -> bool:
    return any(mode.slug == ALWAYS_ASKS for mode in modes)


def needing_trust(mode: Mode) -> list[str]:
    """Return what a project's mode, as it is declared, asks for and gets only with trust."""
    if not (mode.auto_run or mode.scratch or mode.slug in PROTECTED):
        return []
    gains = gained([PROTECTED.get(mode.slug, mode).with_auto_run(False, False)], [mode])
    if mode.scratch and mode.slug not in PROTECTED:
        gains.append(f"use {series(map(quoted, mode.scratch))} as scratch")
    return gains


def widening(slug: str, gains: Sequence[str], *, is_retained: bool) -> str:
    """Tell the user that a mode in use now grants more."""
    news = f"Mode {quoted(slug)} has changed, and now lets an agent {series(gains)}"
    if is_retained:
        return f"{news}, but only once you run `agent-modes accept`: Git made that change."
    return f"{news}."


def _only(names: Sequence[str]) -> str:
    return f"only {series(map(quoted, names))}" if names else "none allowed"


def _tools(modes: Sequence[Mode], group: str) -> list[str]:
    return [tool for tool in tools.GROUPS[group] if all(mode.has_tool(tool) for mode in modes)]


def _describe(modes: Sequence[Mode], group: str) -> str:
    limits = list(dict.fromkeys(filter(None, (restriction(mode, group) for mode in modes))))
    asks = (mode.deny.asking_in_words(key) for mode in modes for key in DENY_KEYS if key == group)
    limits += dict.fromkeys(filter(None, asks))
    if group == "command":
        limits += _confinement(modes)
    if group == "command" and (scratch := [path for mode in modes if mode.trusted for path in mode.scratch]):
        limits.append(f"with {series(map(quoted, dict.fromkeys(scratch)))} as scratch")
    if len(usable := _tools(modes, group)) < len(tools.GROUPS[group]):
        limits.append(f"with {series(usable)}")
    if limits:
        return f"{_ABILITIES[group]} ({'; '.join(limits)})"
    return "edit any file" if group == "edit" else _ABILITIES[group]


def _confinement(modes: Sequence[Mode]) -> Iterator[str]:
    if any(mode.requires_confinement for mode in modes):
        yield "confined"
    elif not any(mode.confines_by_default for mode in modes) and not all(mode.edits_freely for mode in modes):
        yield "unconfined"
    if any(mode.is_offline for mode in modes):
        yield "without the network"


def _wider(new: Mode, old: Mode, group: str) -> bool:
    if set(_tools([new], group)) - set(_tools([old], group)):
        return True
    # What limits files also limits what commands read and write.
    reads_more = new.deny.is_looser(old.deny, "read")
    other_files = new.edits and old.file_regex not in (None, new.file_regex)
    writes_more = other_files or reads_more or new.deny.is_looser(old.deny, "edit")
    match group:
        case "read":
            return reads_more
        case "edit":
            return writes_more
        case "command":
            runs_more = _exceeds(new.allowed_commands, old.allowed_commands) or _denies_less(new, old)
            return writes_more or runs_more or _confines_less(new, old)
        case "mcp":
            return _exceeds(new.mcp_servers, old.mcp_servers) or new.deny.is_looser(old.deny, "mcp")
    return False


def _runs_more_readers(new: Mode, old: Mode) -> bool:
    """Whether `new` may run more read-only commands. Either group allows those, and `deniedCommands` limits both."""
    if new.has_tool("read_file"):
        return not old.has_tool("read_file") or _denies_less(new, old)
    if old.has_tool("read_file"):
        return new.has_tool("execute_command") and _denies_less(new, old)
    return new.has_tool("execute_command") and _wider(new, old, "command")


def _denies_less(new: Mode, old: Mode) -> bool:
    if EVERY_COMMAND in new.deny.command:
        return False
    denied = {*new.denied_commands, *new.deny.command}
    asks_less = not set(old.deny.asked.command) <= {*denied, *new.deny.asked.command}
    return asks_less or not {*old.denied_commands, *old.deny.command} <= denied


def _confines_less(new: Mode, old: Mode) -> bool:
    def strictness(mode: Mode) -> tuple[bool, bool, bool]:
        return (
            mode.is_offline,
            mode.requires_confinement,
            mode.requires_confinement or mode.confines_by_default,
        )

    return strictness(new) < strictness(old) or _exceeds(new.scratch, old.scratch)


def _exceeds(new: Sequence[str] | None, old: Sequence[str] | None) -> bool:
    return old is not None and (new is None or not set(new) <= set(old))


def _gained_auto_run(before: Sequence[Mode], after: Sequence[Mode]) -> Iterator[str]:
    if all(mode.full_auto_run for mode in after) and not all(mode.full_auto_run for mode in before):
        yield "use every tool without asking"
    elif all(mode.auto_run for mode in after) and not all(mode.auto_run for mode in before):
        yield "auto-run edits, the browser and MCP"
