"""A mode, and its shape in a modes file."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.model import tools
from lsp_server.model.deny import Deny
from lsp_server.model.words import one_line

Scope = Literal["project", "global"]
Source = Literal["project", "global", "builtin"]
PRECEDENCE: tuple[Source, ...] = ("project", "global", "builtin")

# The first of each that exists is the one that is read.
PROJECT_FILES = (".roomodes", ".kilocodemodes")
GLOBAL_FILES = ("custom_modes.yaml", "custom_modes.json")

# Stands for a slug that was lost with a damaged store, or that cannot be read. No file can define it.
UNKNOWN_MODE = "(unknown)"


class Group(NamedTuple):
    name: str
    file_regex: str | None = None
    allowed_commands: tuple[str, ...] | None = None
    denied_commands: tuple[str, ...] = ()
    description: str | None = None
    confine: bool | None = None  # None for the default
    network: bool = True
    scratch: tuple[str, ...] = ()

    @classmethod
    def from_definition(cls, definition: str | list[Any]) -> "Group":
        if isinstance(definition, str):
            return cls(definition)
        name, options = definition
        return cls(name, **_fields(options, _GROUP_KEYS))

    def definition(self) -> str | list[Any]:
        options = {
            key: _thawed(value)
            for key, field in _GROUP_KEYS.items()
            if (value := getattr(self, field)) != self._field_defaults[field]
        }
        return [self.name, options] if options else self.name


class RulesFile(NamedTuple):
    path: str
    content: str


class Mode(NamedTuple):
    slug: str
    name: str
    role_definition: str = ""
    groups: tuple[Group, ...] = ()
    description: str | None = None
    when_to_use: str | None = None
    custom_instructions: str | None = None
    rules_files: tuple[RulesFile, ...] = ()
    auto_run: bool = False
    full_auto_run: bool = False
    enabled_tools: tuple[str, ...] = ()
    enabled_mcp_servers: tuple[str, ...] = ()
    allowed_mcp_servers: tuple[str, ...] | None = None
    deny: Deny = Deny()
    icon: str | None = None
    color: str | None = None
    model: str | None = None
    use_max: bool = False
    thinking_level: str | None = None
    auto_fix: bool = False
    auto_apply: bool = False

    # How the mode stands in one workspace. No file can set these.
    source: Source = "builtin"
    path: str | None = None
    ancestors: tuple[str, ...] = ()  # the slug that it extends, that one's, and so on
    listed: bool = True
    stale: bool = False
    trusted: bool = True
    awaits_trust: Literal["untrusted", "trust lapsed"] | None = None  # set if trust would give it more
    unavailable: str | None = None

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> "Mode":
        """Read an entry that has passed the schema."""
        fields = _fields(definition, _MODE_KEYS)
        fields["groups"] = tuple(map(Group.from_definition, definition["groups"]))
        fields["deny"] = Deny.from_keys(definition)
        fields["rules_files"] = tuple(
            RulesFile(file["relativePath"], file.get("content", ""))
            for file in definition.get("rulesFiles", ())
        )
        fields.setdefault("icon", definition.get("iconName"))
        fields.setdefault("auto_run", fields.get("full_auto_run", False))
        fields["full_auto_run"] = fields["auto_run"] and fields.get("full_auto_run", False)
        return cls(**fields)

    def definition(self) -> dict[str, Any]:
        """Return every key of a modes file's entry, with None for those that are not set."""
        return {key: _thawed(getattr(self, field)) for key, field in _MODE_KEYS.items()} | {
            "groups": [group.definition() for group in self.groups],
            **self.deny.as_keys(),
            "rulesFiles": [{"relativePath": path, "content": content} for path, content in self.rules_files],
        }

    def as_written(self) -> dict[str, Any]:
        """Return the definition as a person would write it, without the keys that are at their defaults."""
        defaults = Mode("", "").definition()
        return {
            key: value
            for key, value in self.definition().items()
            if value != defaults[key] or key == "groups"
        }

    def without_text(self) -> "Mode":
        """Return only what the mode grants, without its texts, which can be long."""
        groups = tuple(group._replace(description=None) for group in self.groups)
        return self._replace(
            name=self.slug,
            role_definition="",
            groups=groups,
            description=None,
            when_to_use=None,
            custom_instructions=None,
            rules_files=(),
        )

    def group(self, name: str) -> Group | None:
        return next((group for group in self.groups if group.name == name), None)

    def has_tool(self, tool: str) -> bool:
        if self.slug == "edit" and self.source == "builtin":
            return False  # Manual lacks even the tools that every other mode has
        if tool in tools.ESSENTIAL:
            return True
        if self.enabled_tools and tool not in map(tools.canonical, self.enabled_tools):
            return False
        group = tools.GROUP_OF[tool]
        return group == "modes" or self.group(group) is not None

    def with_auto_run(self, auto_run: bool, full_auto_run: bool) -> "Mode":
        return self._replace(auto_run=auto_run, full_auto_run=auto_run and full_auto_run)

    @property
    def slugs(self) -> list[str]:
        """Those of its ancestors, the farthest first, and its own."""
        return list(dict.fromkeys([*reversed(self.ancestors), self.slug]))

    @property
    def title(self) -> str:
        """The name to show. A file chooses it, so the slug follows, unless the name says the same."""
        name = one_line(self.name, 60)
        return name if name.lower() == self.slug.lower() else f"{name} ({self.slug})"

    @property
    def file_regex(self) -> str | None:
        """The limit on edits. An empty pattern matches every path, so it is no limit."""
        edit = self.group("edit")
        return (edit.file_regex or None) if edit else None

    @property
    def edits(self) -> bool:
        return any(map(self.has_tool, tools.GROUPS["edit"]))

    @property
    def edits_freely(self) -> bool:
        return self.has_tool("write_to_file") and self.file_regex is None

    @property
    def allowed_commands(self) -> tuple[str, ...] | None:
        command = self.group("command")
        return command.allowed_commands if command else None

    @property
    def denied_commands(self) -> tuple[str, ...]:
        command = self.group("command")
        return command.denied_commands if command else ()

    @property
    def requires_confinement(self) -> bool:
        command = self.group("command")
        return command is not None and (command.confine is True or not command.network)

    @property
    def confines_by_default(self) -> bool:
        """Whether it limits edits and has a shell, and does not say otherwise."""
        command = self.group("command")
        has_shell = command is not None and command.confine is None and self.has_tool("execute_command")
        return has_shell and not self.edits_freely

    @property
    def is_offline(self) -> bool:
        command = self.group("command")
        return command is not None and not command.network

    @property
    def scratch(self) -> tuple[str, ...]:
        command = self.group("command")
        return command.scratch if command else ()

    @property
    def mcp_servers(self) -> tuple[str, ...] | None:
        """The only servers that may be used, or None for all."""
        enabled, allowed = self.enabled_mcp_servers, self.allowed_mcp_servers
        if allowed is None:
            return enabled or None
        return tuple(server for server in allowed if not enabled or server in enabled)


_GROUP_KEYS = {
    "fileRegex": "file_regex",
    "allowedCommands": "allowed_commands",
    "deniedCommands": "denied_commands",
    "confine": "confine",
    "network": "network",
    "scratch": "scratch",
    "description": "description",
}

_MODE_KEYS = {
    "slug": "slug",
    "name": "name",
    "description": "description",
    "roleDefinition": "role_definition",
    "whenToUse": "when_to_use",
    "customInstructions": "custom_instructions",
    "autoRun": "auto_run",
    "fullAutoRun": "full_auto_run",
    "enabledTools": "enabled_tools",
    "enabledMcpServers": "enabled_mcp_servers",
    "allowedMcpServers": "allowed_mcp_servers",
    "icon": "icon",
    "color": "color",
    "model": "model",
    "useMax": "use_max",
    "thinkingLevel": "thinking_level",
    "autoFix": "auto_fix",
    "shouldAutoApplyIfNoEditTool": "auto_apply",
}


def _fields(definition: Mapping[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    return {
        field: tuple(value) if isinstance(value, list) else value
        for key, field in keys.items()
        if (value := definition.get(key)) is not None
    }


def _thawed(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
