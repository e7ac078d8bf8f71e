"""Adding entries to one limit of a mode or of the settings, and taking them out again."""

from collections.abc import Sequence
from typing import Any

from lsp_server.mode_files import rewriting
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.decoding import BOM
from lsp_server.model.denials import Addition
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted

Entry = dict[str, Any]

GROUP_OF = {"fileRegex": "edit", "allowedCommands": "command", "allowedMcpServers": "mcp"}


def add(addition: Addition, text: str) -> str:
    """Return a file's text with an addition. A built-in mode is copied into it first."""
    if addition.mode is None:
        return _with_setting(text, addition.key, added=addition.values)
    entry = entry_of(addition, text)
    if entry is None:
        raise Refusal("file-changed", f"The mode {quoted(addition.mode)} has left its file.")
    entry = _with_inherited(entry, addition)
    group, values = GROUP_OF[addition.key], list(addition.values)
    options = _options(entry, group)
    if group == "edit":
        pattern = "|".join(filter(None, [(options or {}).get("fileRegex"), *values]))
        entry = _with_group(entry, group, (options or {}) | {"fileRegex": pattern})
    elif group == "command":
        listed = (options or {}).get("allowedCommands", [])
        entry = _with_group(entry, group, (options or {}) | {"allowedCommands": [*listed, *values]})
    elif options is None and entry.get("allowedMcpServers") is not None:
        raise Refusal("file-broken", 'Its allowedMcpServers would count too. Add the group "mcp" by hand.')
    elif options is None:
        entry = _with_group(entry, group, {}) | {"allowedMcpServers": values}
    else:
        entry = entry | {key: list(dict.fromkeys([*entry[key], *values])) for key in _server_lists(entry)}
    return rewriting.with_modes(text, [entry], as_json=addition.file.endswith(".json"))


def remove(addition: Addition, text: str) -> str:
    """Return a file's text without an addition."""
    if addition.mode is None:
        return _with_setting(text, addition.key, removed=addition.values)
    entry, group = _written(addition.mode, text), GROUP_OF[addition.key]
    if entry is None or (options := _options(entry, group)) is None:
        return text
    if group == "mcp":
        entry = _without_servers(entry, addition)
    elif group == "edit" and options.get("fileRegex"):
        pattern = _without_alternatives(options["fileRegex"], addition.values)
        entry = _with_group(entry, group, options | {"fileRegex": pattern} if pattern else None)
    elif group == "command" and options.get("allowedCommands"):
        options |= {"allowedCommands": _without(options["allowedCommands"], addition)}
        is_unneeded = addition.adds_group and options == {"allowedCommands": []}
        entry = _with_group(entry, group, None if is_unneeded else options)
    entry = _without_inherited(entry, addition)
    if addition.mode in BUILTINS and entry == BUILTINS[addition.mode].as_written():
        return rewriting.without_mode(text, addition.mode)
    return rewriting.with_modes(text, [entry])


def inherited_for(key: str, mode: Mode, text: str) -> Entry:
    """Return what a mode has from its parent, of the limit that a key is part of."""
    entry, whole, name = _written(mode.slug, text) or {}, mode.as_written(), GROUP_OF[key]
    if "extends" not in entry:
        return {}
    copied = {each: whole[each] for each in _server_lists(whole) if name == "mcp" and each not in entry}
    if _options(entry, name) is None and (group := mode.group(name)):
        copied["group"] = group.definition()
    return copied


def _with_inherited(entry: Entry, addition: Addition) -> Entry:
    keys = dict(addition.inherited)
    if group := keys.pop("group", None):
        keys["groups"] = [*entry.get("groups", ()), group]
    return entry | keys


def _without_inherited(entry: Entry, addition: Addition) -> Entry:
    """Drop what was copied from the parent, if that is as it was."""
    left = {key: value for key, value in entry.items() if (key, value) not in addition.inherited.items()}
    if "extends" in entry:
        left["groups"] = [each for each in entry["groups"] if each != addition.inherited.get("group")]
        if not left["groups"]:
            del left["groups"]
    return left


def _without_servers(entry: Entry, addition: Addition) -> Entry:
    left = {key: _without(entry[key], addition) for key in _server_lists(entry)}
    if left.get("enabledMcpServers") == []:  # which would mean all
        left["allowedMcpServers"] = []
    if addition.adds_group and left == {"allowedMcpServers": []}:
        return {key: value for key, value in _with_group(entry, "mcp", None).items() if key not in left}
    return entry | left


def _without_alternatives(pattern: str, alternatives: Sequence[str]) -> str:
    for alternative in alternatives:
        pattern = f"|{pattern}|".replace(f"|{alternative}|", "|")[1:-1]
        if alternative in pattern:
            raise Refusal(
                "file-changed", f"Its fileRegex has been rewritten, so take {alternative} out by hand."
            )
    return pattern


def entry_of(addition: Addition, text: str) -> Entry | None:
    """Return an addition's mode as a file has it, or else as it is built in."""
    builtin = BUILTINS.get(addition.mode or "")
    return _written(addition.mode, text) or (builtin.as_written() if builtin else None)


def _written(slug: str | None, text: str) -> Entry | None:
    return next((each for each in rewriting.entries_as_read(text) if rewriting.slug_of(each) == slug), None)


def _without(values: Sequence[str], addition: Addition) -> list[str]:
    return [value for value in values if value not in addition.values]


def _server_lists(entry: Entry) -> list[str]:
    """Return the keys that limit a mode's servers. An empty `enabledMcpServers` does not."""
    keys = ["allowedMcpServers"] if entry.get("allowedMcpServers") is not None else []
    return [*keys, "enabledMcpServers"] if entry.get("enabledMcpServers") else keys


def _name(group: str | list[Any]) -> str:
    return group if isinstance(group, str) else str(group[0])


def _options(entry: Entry, name: str) -> dict[str, Any] | None:
    for group in entry.get("groups", ()):
        if _name(group) == name:
            return {} if isinstance(group, str) else dict(group[1])
    return None


def _with_group(entry: Entry, name: str, options: dict[str, Any] | None) -> Entry:
    """Set a group's options, where it stands. None removes the group."""
    groups = {_name(group): group for group in entry.get("groups", ())}
    if options is None:
        del groups[name]
    else:
        groups[name] = [name, options] if options else name
    return entry | {"groups": list(groups.values())}


def _with_setting(text: str, key: str, added: Sequence[str] = (), removed: Sequence[str] = ()) -> str:
    import tomlkit  # slow to import, and seldom needed

    try:
        settings: Any = tomlkit.parse(text.removeprefix(BOM))
    except ValueError as error:
        raise Refusal("file-broken", f"Fix it first: {error}.") from None
    if key not in settings and added:
        settings[key] = []
    for value in added:
        settings[key].append(value)
    for value in removed:
        if value in settings.get(key, ()):
            settings[key].remove(value)
    return str(tomlkit.dumps(settings))
