"""Our two kinds of entry in an agent's configuration: hooks, and the MCP server."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from lsp_server.install.json_config import JsonConfig, JsonPath, json_file
from lsp_server.install.plan import ConfigFile
from lsp_server.install.target import InstallTarget, is_our_hook
from lsp_server.model.tools import SERVER_NAME

ConfigEntry = Mapping[str, Any]
Hooks = Mapping[str, ConfigEntry]  # by event

_MATCHES_ALL = (None, "", "*", ".*")
_WEAKENING_KEYS = ("matcher", "async")  # with one of these, a hook misses calls or cannot stop them


def command_hooks(target: InstallTarget, **tool_options: object) -> Hooks:
    """Return a hook for each of the agent's events: before a tool, at a start, and at a prompt."""
    briefing = {"type": "command", "command": target.briefing_line()}
    events = target.agent.events
    guard = {"type": "command", "command": target.guarding_line(), **tool_options}
    return {events["tool"]: guard} | dict.fromkeys(f"{events['start']} {events['turn']}".split(), briefing)


def add_hooks(config: JsonConfig, hooks: Hooks, *, grouped: bool, matcher: str | None = None) -> None:
    """Mend each hook where it stands, or else add it. A `grouped` one stands in `{"hooks": [...]}`."""
    group = {"matcher": matcher} if matcher else {}
    for event, hook in hooks.items():
        kept = next(
            (path for path in _our_hooks(config, event) if _sees_all(config, path, grouped, matcher)), None
        )
        if kept:
            for key, value in hook.items():
                config.put([*kept, key], value)
            for key in _WEAKENING_KEYS:
                config.remove([*kept, key])
        for path in reversed(list(_our_hooks(config, event))):
            if path != kept:
                _remove_hook(config, path)
        if not kept:
            config.append(["hooks", event], {**group, "hooks": [hook]} if grouped else hook)


def remove_hooks(config: JsonConfig, events: Iterable[str]) -> None:
    for event in events:
        for path in reversed(list(_our_hooks(config, event))):
            _remove_hook(config, path)


def hooks_file(path: str, hooks: Hooks, *, grouped: bool) -> ConfigFile:
    add = partial(add_hooks, hooks=hooks, grouped=grouped)
    return json_file(path, add=add, remove=partial(remove_hooks, events=hooks))


def versioned_hooks_file(path: str, hooks: Hooks) -> ConfigFile:
    """A file of hooks that stand in no groups, and that must say `"version": 1`."""

    def add(config: JsonConfig) -> None:
        if config.get("version") is None:
            config.put(["version"], 1)
        add_hooks(config, hooks, grouped=False)

    def remove(config: JsonConfig) -> None:
        had_hooks = config.get("hooks")
        remove_hooks(config, hooks)
        if had_hooks and config.get() == {"version": 1}:
            config.remove(["version"])

    return json_file(path, add=add, remove=remove)


def _our_hooks(config: JsonConfig, event: str) -> Iterator[JsonPath]:
    for at, entry in enumerate(config.items("hooks", event)):
        if _is_ours(entry):
            yield ["hooks", event, at]
        for inner, hook in enumerate(config.items("hooks", event, at, "hooks")):
            if _is_ours(hook):
                yield ["hooks", event, at, "hooks", inner]


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and is_our_hook(hook.get("command"))


def _is_grouped(path: JsonPath) -> bool:
    return path[-2] == "hooks"


def _sees_all(config: JsonConfig, path: JsonPath, grouped: bool, matcher: str | None) -> bool:
    """Whether the hook at `path` is where the agent looks, and under no matcher that limits it."""
    if _is_grouped(path) != grouped:
        return False
    return not grouped or config.get(*path[:-2], "matcher") in (*_MATCHES_ALL, matcher)


def _remove_hook(config: JsonConfig, path: JsonPath) -> None:
    is_alone_in_its_group = _is_grouped(path) and len(config.items(*path[:-1])) == 1
    config.remove(path[:-2] if is_alone_in_its_group else path)


def server_command(command: list[str]) -> ConfigEntry:
    program, *arguments = command
    return {"command": program, "args": arguments}


def mended_server(present: ConfigEntry, needed: ConfigEntry, defaults: ConfigEntry) -> ConfigEntry:
    """The keys to set in a server's entry. The user may change our defaults, and add to a list's end."""
    keys = {}
    for key, value in needed.items():
        theirs = present.get(key)
        is_extended = isinstance(value, list) and isinstance(theirs, list) and theirs[: len(value)] == value
        if not is_extended:
            keys[key] = value
    return keys | {key: value for key, value in defaults.items() if key not in present}


def add_server(config: JsonConfig, section: str, needed: ConfigEntry, **defaults: object) -> None:
    present = config.get(section, SERVER_NAME)
    if not isinstance(present, dict):
        config.put([section, SERVER_NAME], {**needed, **defaults})
        return
    for key, value in mended_server(present, needed, defaults).items():
        config.put([section, SERVER_NAME, key], value)


def remove_server(config: JsonConfig, section: str) -> None:
    config.remove([section, SERVER_NAME])


def server_file(path: str, section: str, needed: ConfigEntry) -> ConfigFile:
    add = partial(add_server, section=section, needed=needed)
    return json_file(path, add=add, remove=partial(remove_server, section=section))
