"""Our two kinds of entry in an agent's configuration: hooks, and the MCP server."""

from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.install.json_config import JsonConfig, JsonEntry, JsonPath
from lsp_server.install.target import InstallTarget, is_our_hook
from lsp_server.model.tools import SERVER_NAME

ConfigEntry = Mapping[str, Any]
Hooks = Mapping[str, ConfigEntry]  # by event

_MATCHES_ALL = (None, "", "*", ".*")
_WEAKENING_KEYS = {"matcher", "async"}  # with one of these, a hook misses calls or cannot stop them


def command_hooks(target: InstallTarget, **tool_options: object) -> Hooks:
    """Return a hook for each event of the agent that we follow."""
    guard = {"type": "command", "command": target.guarding_line(), **tool_options}
    return for_each_event(target, guard, {"type": "command", "command": target.briefing_line()})


def for_each_event(target: InstallTarget, guard: ConfigEntry, other: ConfigEntry) -> Hooks:
    """Return `guard` for the event before a tool, and `other` for the rest."""
    agent = target.agent
    by_event = {agent.events["tool"].split()[0]: guard}
    for moment, events in agent.events.items():
        if moment not in ("tool", "other"):
            hook = {**other, "matcher": agent.reported_tools} if moment == "after" else other
            by_event |= dict.fromkeys(events.split(), hook)
    return by_event


def hooks(by_event: Hooks, *, grouped: bool = True) -> JsonEntry:
    """Return the entry for all our hooks in a file. A `grouped` one stands in `{"hooks": [...]}`, with its matcher."""

    def add(config: JsonConfig) -> None:
        for event, hook in by_event.items():
            _add_hook(config, event, hook, grouped)
        for event in _events_in(config):
            if event not in by_event:
                _remove_hooks(config, event)

    def remove(config: JsonConfig) -> None:
        for event in _events_in(config):
            _remove_hooks(config, event)

    return JsonEntry(add, remove)


def _add_hook(config: JsonConfig, event: str, entry: ConfigEntry, grouped: bool) -> None:
    hook = dict(entry)
    matcher = hook.pop("matcher", None) if grouped else None
    kept = next(
        (path for path in our_hooks(config, event) if _sees_all(config, path, grouped, matcher)), None
    )
    if kept:
        for key, value in hook.items():
            config.put([*kept, key], value)
        for key in _WEAKENING_KEYS - hook.keys():
            config.remove([*kept, key])
    _remove_hooks(config, event, keep=kept)
    if not kept:
        group = {"matcher": matcher} if matcher else {}
        config.append(["hooks", event], {**group, "hooks": [hook]} if grouped else hook)


def _events_in(config: JsonConfig) -> list[str]:
    by_event = config.get("hooks")
    return list(by_event) if isinstance(by_event, dict) else []


def versioned_hooks(by_event: Hooks) -> JsonEntry:
    """Return the entry for hooks that are not grouped, in a file that must say `"version": 1`."""
    plain = hooks(by_event, grouped=False)

    def add(config: JsonConfig) -> None:
        if config.get("version") is None:
            config.put(["version"], 1)
        plain.add(config)

    def remove(config: JsonConfig) -> None:
        had_hooks = config.get("hooks")
        plain.remove(config)
        if had_hooks and config.get() == {"version": 1}:
            config.remove(["version"])

    return JsonEntry(add, remove)


def our_hooks(config: JsonConfig, event: str) -> Iterator[JsonPath]:
    """Yield the path of each of our hooks for an event, grouped or not."""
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


def _remove_hooks(config: JsonConfig, event: str, keep: JsonPath | None = None) -> None:
    for path in reversed([each for each in our_hooks(config, event) if each != keep]):
        is_alone_in_its_group = _is_grouped(path) and len(config.items(*path[:-1])) == 1
        config.remove(path[:-2] if is_alone_in_its_group else path)


def server_command(command: list[str]) -> ConfigEntry:
    program, *arguments = command
    return {"command": program, "args": arguments}


def keys_to_set(present: ConfigEntry, needed: ConfigEntry, defaults: ConfigEntry) -> ConfigEntry:
    """Return the keys to set in a server's entry. The user may change our defaults, and add to a list's end."""
    keys = {}
    for key, value in needed.items():
        theirs = present.get(key)
        is_extended = isinstance(value, list) and isinstance(theirs, list) and theirs[: len(value)] == value
        if not is_extended:
            keys[key] = value
    return keys | {key: value for key, value in defaults.items() if key not in present}


def server(target: InstallTarget, **defaults: object) -> JsonEntry:
    """Return the entry for our MCP server, in the form that most agents read."""
    return server_in("mcpServers", server_command(target.command("mcp")), defaults)


def server_in(section: str, needed: ConfigEntry, defaults: ConfigEntry) -> JsonEntry:
    def add(config: JsonConfig) -> None:
        present = config.get(section, SERVER_NAME)
        if not isinstance(present, dict):
            config.put([section, SERVER_NAME], {**needed, **defaults})
            return
        for key, value in keys_to_set(present, needed, defaults).items():
            config.put([section, SERVER_NAME, key], value)

    return JsonEntry(add, remove=lambda config: config.remove([section, SERVER_NAME]))
