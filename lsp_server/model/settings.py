"""The settings in force, and how the user's file and the system's policy combine."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.model import tools

SETTINGS_FILE = "config.toml"
POLICY_FILE = "policy.toml"

SettingsTable = Mapping[str, Any]

DEFAULTS: SettingsTable = {
    "default_mode": "agent",
    "hidden_modes": [],
    "auto_run_disabled": False,
    "privacy_mode": "unspecified",
    "approvals": "agent",
    "notify_command": [],
    "read_only_commands": [],
    "read_only_mcp_servers": [],
    "confine_commands": False,
    "confinement_missing": "ask",
    "record_changes": True,
    "switch": {"timeout_seconds": 45, "auto_approve": [], "approve_narrower": False, "never": []},
    "features": {
        "spec_mode": False,
        "async_task_tool": False,
        "ask_question_all_modes": True,
        "web_search": True,
        "memories": True,
        "task_tool": True,
        "plan_commands": True,
    },
    "tool_aliases": {},
    "agents": {},
    "runs": {"setup": [], "allow": [], "max_parallel": 4},
    "region": "default",
    "endpoints": {},
    "models": {},
    "default_models": {},
}

# Stands in for a broken file that has no last good values.
CAUTIOUS: SettingsTable = {
    "auto_run_disabled": True,
    "privacy_mode": "no_storage",
    "confine_commands": True,
    "confinement_missing": "ask",
    "switch": {"auto_approve": [], "approve_narrower": False},
    "features": dict.fromkeys(DEFAULTS["features"], False),
}

_LIMITING = (
    "deny",
    "ask",
    "default_mode",
    "global_modes_file",
    "approvals",
    "auto_run_disabled",
    "privacy_mode",
    "confine_commands",
)


class AgentSettings(NamedTuple):
    """How to start an agent for a background run."""

    command: list[str]
    endpoint_env: str | None = None  # the variable that tells it its endpoint


class RunSettings(NamedTuple):
    setup: str | list[str]
    allow: list[str]
    max_parallel: int


class ModelSettings(NamedTuple):
    name: str
    can_plan: bool
    has_max: bool


class Settings(NamedTuple):
    default_mode: str
    hidden_modes: frozenset[str]
    global_modes_file: str | None
    auto_run_disabled: bool
    privacy_mode: str
    approvals: Literal["agent", "editor", "mode"]
    notify_command: tuple[str, ...]
    read_only_commands: tuple[str, ...]
    read_only_mcp_servers: frozenset[str]
    confine_commands: bool
    confinement_missing: Literal["ask", "run"]
    record_changes: bool
    timeout_seconds: float
    auto_approve: tuple[str, ...]
    approve_narrower: bool
    never: tuple[str, ...]
    features: frozenset[str]
    tool_aliases: Mapping[str, str]
    agents: Mapping[str, AgentSettings]
    runs: RunSettings
    region: str
    endpoints: Mapping[str, Mapping[str, str]]  # by privacy, then by region
    models: tuple[ModelSettings, ...]
    default_models: Mapping[str, tuple[str, ...]]  # for each kind of work, the best first

    @classmethod
    def from_tables(cls, *tables: SettingsTable) -> "Settings":
        """Lay checked tables over the defaults, key by key. Their `never` lists join."""
        merged = overlay(DEFAULTS, *tables)
        return cls(
            default_mode="agent" if merged["default_mode"] == "edit" else merged["default_mode"],
            hidden_modes=frozenset(merged["hidden_modes"]),
            global_modes_file=merged.get("global_modes_file"),
            auto_run_disabled=merged["auto_run_disabled"],
            privacy_mode=merged["privacy_mode"],
            approvals=merged["approvals"],
            notify_command=tuple(merged["notify_command"]),
            read_only_commands=tuple(merged["read_only_commands"]),
            read_only_mcp_servers=frozenset(merged["read_only_mcp_servers"]),
            confine_commands=merged["confine_commands"],
            confinement_missing=merged["confinement_missing"],
            record_changes=merged["record_changes"] and merged["privacy_mode"] != "no_storage",
            timeout_seconds=merged["switch"]["timeout_seconds"],
            auto_approve=tuple(merged["switch"]["auto_approve"]),
            approve_narrower=merged["switch"]["approve_narrower"],
            never=tuple(rule for table in tables for rule in table.get("switch", {}).get("never", ())),
            features=frozenset(name for name, on in merged["features"].items() if on),
            tool_aliases={name.lower(): tool for name, tool in merged["tool_aliases"].items()},
            agents={name: AgentSettings(**entry) for name, entry in merged["agents"].items()},
            runs=RunSettings(**merged["runs"]),
            region=merged["region"],
            endpoints=merged["endpoints"],
            models=tuple(_model(name, entry) for name, entry in merged["models"].items()),
            default_models={work: _best_first(entry) for work, entry in merged["default_models"].items()},
        )

    @property
    def stores_text(self) -> bool:
        """Whether prompts, reasons and commands may be kept on disk."""
        return self.privacy_mode != "no_storage"

    def tool_named(self, name: str) -> str:
        """Return the catalogue's name for a tool. An alias cannot redefine a name that the catalogue has."""
        tool = tools.canonical(name)
        if tool in tools.GROUP_OF or tool in tools.RETIRED:
            return tool
        return tools.canonical(self.tool_aliases.get(tool, tool))

    def forbids_switch(self, origin: str, target: str) -> bool:
        return _covers(self.never, origin, target)

    def forbids_leaving(self, origin: str) -> bool:
        """Whether a rule of `switch.never` names this mode as its start."""
        return any(rule.partition("->")[0].strip() == origin for rule in self.never)

    def approves_switch(self, origin: str, target: str) -> bool:
        return _covers(self.auto_approve, origin, target) and not self.forbids_switch(origin, target)


def _model(name: str, entry: SettingsTable) -> ModelSettings:
    return ModelSettings(name, can_plan=entry.get("plan", False), has_max=entry.get("max", False))


def _best_first(entry: SettingsTable) -> tuple[str, ...]:
    return tuple(filter(None, [entry.get("default"), *entry.get("fallbacks", ())]))


def limits_in(table: SettingsTable) -> dict[str, Any]:
    """Return the part of a table whose loss could give an agent more."""
    kept = {key: table[key] for key in _LIMITING if table.get(key, DEFAULTS.get(key)) != DEFAULTS.get(key)}
    if kept.get("approvals") == "mode":
        del kept["approvals"]
    if never := table.get("switch", {}).get("never"):
        kept["switch"] = {"never": never}
    if off := {name: False for name, is_on in table.get("features", {}).items() if not is_on}:
        kept["features"] = off
    return kept


def overlay(*tables: SettingsTable) -> SettingsTable:
    merged: dict[str, Any] = {}
    for table in tables:
        for key, value in table.items():
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return merged


def _covers(rules: tuple[str, ...], origin: str, target: str) -> bool:
    pairs = (rule.replace(" ", "").split("->") for rule in rules)
    return any(start in ("*", origin) and end in ("*", target) for start, end in pairs)
