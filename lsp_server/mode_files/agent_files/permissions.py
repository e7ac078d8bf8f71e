"""Agent files that give ordered rules, of which the last that matches wins: those of opencode and Kilo."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lsp_server.mode_files.agent_files import wildcards
from lsp_server.mode_files.agent_files.draft import EDITORS, MCP, READERS, SHELL, Draft, as_lists
from lsp_server.mode_files.agent_files.tool_lists import listed
from lsp_server.model.deny import Deny, DenyKey
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted

KEYS = ("tools", "permission", "permissions")

# For each of our tools that never asks, the permission that must allow it.
_UNASKED = {
    "search_files": "grep",
    "web_fetch": "webfetch",
    "web_search": "websearch",
    "new_task": "task",
    "ask_question": "question",
    "update_todo_list": "todowrite",
    "skill": "skill",
}
_OTHER_NAMES = dict.fromkeys(("write", "patch", "apply_patch", "multiedit"), "edit")
_IN_OPENCODE_2 = {"bash": "shell", "task": "subagent"}
_LISTED: dict[DenyKey, str] = {"read": "read", "edit": "edit", "command": "bash"}
_LOOSER = {"deny": ("allow", "ask"), "ask": ("allow",)}
_NOT_MCP = ("external_directory", "doom_loop", "plan_enter", "plan_exit")

# A file that is named after a built-in agent adds its rules to that agent's.
_ONLY_READS = {
    "*": "deny",
    **dict.fromkeys(("read", "grep", "glob", "list", "webfetch", "websearch"), "allow"),
}
_BUILT_IN_AGENTS = {
    "plan": {"edit": "deny", "bash": "deny"},
    "general": {"task": "deny", "todowrite": "deny"},
    **dict.fromkeys(("ask", "explore", "orchestrator", "scout"), _ONLY_READS),
    **{name: {"*": "deny"} for name in ("compaction", "summary", "title")},
}


class _Permission(NamedTuple):
    name: str  # may hold wildcards
    pattern: str
    effect: str  # allow, ask or deny


class _Ruling(NamedTuple):
    """The permissions of one tool: the effect of the last that matches everything, and those after it."""

    base: str
    later: list[_Permission]
    overridden: Sequence[_Permission] = ()  # those just before it, which have no effect

    def patterns(self, *effects: str) -> list[str]:
        return [each.pattern for each in self.later if each.effect in effects]

    @property
    def has_exception(self) -> bool:
        """Whether one reopens what may have been denied by another. That is not carried over."""
        effects = [each.effect for each in self.later]
        return "deny" in effects and set(effects[effects.index("deny") :]) != {"deny"}


def is_its_form(keys: Mapping[str, Any]) -> bool:
    return "permission" in keys or "permissions" in keys or isinstance(keys.get("tools"), dict)


def draft_from(keys: Mapping[str, Any], known_as: Sequence[str], shared: Mapping[str, Any]) -> Draft:
    """Convert permission rules, which allow by default.

    `known_as` are the agent's names in the other program, and `shared` the keys that hold for all its agents.
    """
    draft = Draft()
    built_in = next((_BUILT_IN_AGENTS[name] for name in known_as if name in _BUILT_IN_AGENTS), {})
    rules = [_Permission(name, "*", effect) for name, effect in built_in.items()]
    if rules:
        draft.losses.append(
            "It has the name of a built-in agent of its program, so it starts from that one's limits"
        )
    rules = [*_rules(shared), *rules, *_rules(keys)]
    for tool, name in _UNASKED.items():
        _grant_unasked(draft, tool, [_ruling(rules, name)])
    _grant_listing(draft, rules)
    _grant_reading(draft, _ruling(rules, "read"))
    _grant_editing(draft, _ruling(rules, "edit"))
    _grant_shell(draft, _ruling(rules, "bash"))
    _grant_mcp(draft, rules)
    for key, name in _LISTED.items():
        ruling = _ruling(rules, name)
        # One that asks about all that it allows does as a mode without auto-run.
        if ruling.base == "allow" or ruling.patterns("allow"):
            draft.asked[key] += [_entry_for(pattern, key, draft.losses) for pattern in ruling.patterns("ask")]
        if _ruling(_rules(keys), name).overridden:
            draft.losses.append(
                f'Under {name}, the last rule that matches wins, so those before "*" do nothing'
            )
    switches = keys.get("tools")
    for name, tool in (("write", "write_to_file"), ("edit", "edit_file"), ("patch", "apply_patch")):
        # Older versions tell these apart.
        if isinstance(switches, dict) and switches.get(name, True) is not True:
            draft.tools -= {tool, "apply_patch"}
    outside = _ruling(rules, "external_directory")
    if outside.base == "deny" or outside.patterns("deny"):
        draft.keep_edits_inside()
    if draft.tools & {*READERS, SHELL}:
        _limit_outside(draft, outside)
    if any(each.effect == "allow" and each.name in ("edit", "bash", "shell") for each in rules):
        draft.losses.append('"allow" is not imported as auto-run, so the agent\'s own prompts still apply')
    return draft


def lists_from(keys: Mapping[str, Any]) -> tuple[Deny, list[str], bool]:
    """Convert the rules for all agents. Return the lists, the losses, and whether only a mode can say the rest."""
    draft, rules, needs_mode = Draft(), _rules(keys), False
    for key, name in _LISTED.items():
        ruling = _ruling(rules, name)
        for effect, entries in (("deny", draft.denied[key]), ("ask", draft.asked[key])):
            patterns = ruling.patterns(effect)
            if ruling.base == effect and ruling.patterns(*_LOOSER[effect]):
                needs_mode = True
            elif ruling.base == effect:
                patterns = ["*"]
            elif ruling.base == "deny":  # those are what it allows
                continue
            entries += [_entry_for(pattern, key, draft.losses) for pattern in patterns]
        _note_exception(draft, ruling, name)
    _grant_mcp(draft, rules)
    if draft.servers is not None:
        draft.denied["mcp"][:0] = ["*", *(f"!{server}" for server in draft.servers)]
    withholds = any(_ruling(rules, name) != _Ruling("allow", []) for name in (*_UNASKED.values(), "glob"))
    _limit_outside(draft, outside := _ruling(rules, "external_directory"))
    lists = as_lists(draft.denied).with_ask(as_lists(draft.asked))
    return lists, draft.losses, needs_mode or withholds or outside.base == "deny"


def _limit_outside(draft: Draft, ruling: _Ruling) -> None:
    for effect, entries in (("deny", draft.denied["read"]), ("ask", draft.asked["read"])):
        entries += [_entry_for(pattern, "read", draft.losses) for pattern in ruling.patterns(effect)]
    if ruling.base != "allow":
        draft.losses.append(
            "A mode cannot keep reading inside the workspace. Protect what matters with deny.read"
        )


def _entry_for(pattern: str, key: DenyKey, losses: list[str]) -> str:
    if key == "command":
        return wildcards.denied_command(pattern)
    entry = "*" if pattern == "*" else wildcards.denied_files(pattern)
    if entry is None:
        losses.append(f"{quoted(pattern)} cannot be expressed, so it covers every file")
    return entry or "*"


def _rules(keys: Mapping[str, Any]) -> list[_Permission]:
    return [each._replace(name=_OTHER_NAMES.get(each.name, each.name)) for each in _permissions(keys)]


def _permissions(keys: Mapping[str, Any]) -> Iterator[_Permission]:
    switches = keys.get("tools")
    if isinstance(switches, dict):
        yield from (_Permission(name, "*", _effect(value)) for name, value in switches.items())
    elif switches is not None:  # a list, as for other programs
        yield _Permission("*", "*", "deny")
        yield from (_Permission(name.lower(), "*", "allow") for name, scope in listed(switches) if not scope)
    for given in (keys.get("permission"), keys.get("permissions")):
        if isinstance(given, dict):
            for name, value in given.items():
                by_pattern = value if isinstance(value, dict) else {"*": value}
                yield from (
                    _Permission(name, pattern, _effect(effect)) for pattern, effect in by_pattern.items()
                )
        elif isinstance(given, list):
            yield from map(_from_record, given)
        elif given is not None:
            yield _Permission("*", "*", _effect(given))


def _from_record(record: object) -> _Permission:
    if not (isinstance(record, dict) and record.keys() == {"action", "resource", "effect"}):
        raise Refusal("invalid-definition", 'each of its permissions needs "action", "resource" and "effect"')
    return _Permission(str(record["action"]), str(record["resource"]), _effect(record["effect"]))


def _effect(value: object) -> str:
    """Return a rule's effect. One that is not understood denies."""
    if value is True:
        return "allow"
    return str(value) if value in ("allow", "ask") else "deny"


def _ruling(rules: list[_Permission], name: str) -> _Ruling:
    ruling = _Ruling("allow", [])
    for rule in rules:
        if not any(wildcards.matches(rule.name, each) for each in (name, _IN_OPENCODE_2.get(name, name))):
            continue
        if rule.pattern in ("*", "**"):
            ruling = _Ruling(rule.effect, [], overridden=ruling.later)
        else:
            ruling.later.append(rule)
    return ruling


def _grant_unasked(draft: Draft, tool: str, rulings: list[_Ruling]) -> None:
    effects = {
        effect for ruling in rulings for effect in (ruling.base, *(each.effect for each in ruling.later))
    }
    if effects == {"allow"}:
        draft.tools.add(tool)
    elif effects != {"deny"}:
        draft.losses.append(
            f"{tool} is withheld, since a mode can neither ask about it nor allow only part of it"
        )


def _grant_listing(draft: Draft, rules: list[_Permission]) -> None:
    """Grant `list_files` by `glob`, which finds all that `list` does. So `list` counts only if a rule names it."""
    rulings = [_ruling(rules, "glob")]
    if any(rule.name not in ("*", "**") and wildcards.matches(rule.name, "list") for rule in rules):
        rulings.append(_ruling(rules, "list"))
    _grant_unasked(draft, "list_files", rulings)


def _grant_reading(draft: Draft, ruling: _Ruling) -> None:
    if ruling.base == "deny":
        _grant_unasked(draft, "read_file", [ruling])
        return
    draft.tools.add("read_file")
    if ruling.base == "ask":
        draft.asked["read"].append("*")
    _close_files(draft, "read", ruling.patterns("deny"), {"read_file"})
    _note_exception(draft, ruling, "read")


def _grant_editing(draft: Draft, ruling: _Ruling) -> None:
    allowed = ruling.patterns("allow", "ask")
    if ruling.base == "deny" and not allowed:
        return
    draft.tools |= EDITORS
    if ruling.base == "deny":
        draft.file_regex = f"^({'|'.join(map(wildcards.as_regex, allowed))})$"
    _close_files(draft, "edit", ruling.patterns("deny"), set(EDITORS))
    _note_exception(draft, ruling, "edit")


def _close_files(draft: Draft, key: DenyKey, patterns: list[str], tools: set[str]) -> None:
    for pattern in patterns:
        if denied := wildcards.denied_files(pattern):
            draft.denied[key].append(denied)
        else:
            draft.withhold(tools, f"Denying only {quoted(pattern)} cannot be expressed, so {key} is withheld")


def _grant_shell(draft: Draft, ruling: _Ruling) -> None:
    draft.tools.add(SHELL)
    if ruling.base == "deny":
        draft.allowed_commands = []
        for pattern in ruling.patterns("allow", "ask"):
            if prefix := wildcards.allowed_prefix(pattern):
                draft.allowed_commands.append(prefix)
            else:
                draft.losses.append(
                    f"allowedCommands lets any words follow an entry, so {quoted(pattern)} is withheld"
                )
    draft.denied["command"] += [_entry_for(each, "command", draft.losses) for each in ruling.patterns("deny")]
    _note_exception(draft, ruling, "bash")


def _note_exception(draft: Draft, ruling: _Ruling, name: str) -> None:
    if ruling.has_exception:
        draft.losses.append(f"Under {name}, a rule that denies now wins over a later one that allows")


def _grant_mcp(draft: Draft, rules: list[_Permission]) -> None:
    """Grant the MCP servers that the rules allow. A tool is named `server_tool`."""
    draft.tools.add(MCP)
    for name, pattern, effect in rules:
        is_for_all = name in ("*", "**", "*_*")
        if effect == "deny" and (is_for_all or name in ("mcp", "mcp_*")):
            draft.servers, draft.denied["mcp"] = [], []
        elif is_for_all and pattern == "*":
            draft.servers, draft.denied["mcp"], draft.asked["mcp"] = None, [], []
        elif name in _NOT_MCP or not re.search(r"[_*?]|^mcp$", name):
            continue
        elif effect == "deny":
            draft.denied["mcp"] += wildcards.denied_mcp_tools(name)
        elif effect == "ask" and draft.servers is None:
            draft.asked["mcp"] += wildcards.denied_mcp_tools(name)
        elif draft.servers is not None and pattern == "*" and (found := re.fullmatch(r"([^*?]+?)_?\*", name)):
            draft.servers.append(found[1])
        elif draft.servers is not None:
            draft.losses.append(f"{quoted(name)} names no whole MCP server, so it is withheld")
