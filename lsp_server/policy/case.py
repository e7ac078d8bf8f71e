"""One call under one mode, as each rule sees it."""

from typing import NamedTuple

from lsp_server.model import builtins, tools
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.words import one_line, quoted
from lsp_server.policy import shell
from lsp_server.policy.arguments import words_in
from lsp_server.policy.calls import Call, Context, Decision

_TOOLS_OF_OPERATION = {
    "mkdir": ["write_to_file"],
    "mv": ["write_to_file", "delete_file"],
    "rm": ["delete_file"],
    "rmdir": ["delete_file"],
}
# An MCP tool whose name has one of the first words, and none of the second, changes no file.
_READING_WORDS = frozenset(
    """analyze check describe diff fetch find get glob grep head info inspect lint list load ls open outline query read
    search show stat status tail tree upload view""".split()  # noqa: SIM905
)
_CHANGING_WORDS = frozenset(
    """add append apply create delete edit fix insert move patch put remove rename replace save set update
    write""".split()  # noqa: SIM905
)


class Case(NamedTuple):
    mode: Mode
    call: Call
    context: Context
    tool: str
    group: str | None
    script: shell.Script | None  # set for `execute_command` alone

    @classmethod
    def of(cls, mode: Mode, call: Call, context: Context) -> "Case":
        tool = context.settings.tool_named(call.tool)
        script = shell.analyse(call.command or "") if tool == "execute_command" else None
        return cls(mode, call, context, tool, tools.GROUP_OF.get(tool), script)

    @property
    def title(self) -> str:
        return f"Mode {quoted(self.mode.slug)}"

    @property
    def edited(self) -> tuple[str, ...]:
        """The paths that the call itself says it changes. An unknown tool may change any that it names."""
        return self.call.paths if self.group in ("edit", None) else ()

    @property
    def mentioned(self) -> tuple[str, ...]:
        """The paths that a tool is handed, which it may read or change."""
        return (*self.call.paths, *self.call.mentioned) if self.group == "mcp" else self.call.mentioned

    @property
    def may_change_mentioned(self) -> bool:
        if self.tool != "use_mcp_tool" or self.call.server in self.context.settings.read_only_mcp_servers:
            return False
        words = set(words_in(self.call.mcp_tool or ""))
        return words.isdisjoint(_READING_WORDS) or not words.isdisjoint(_CHANGING_WORDS)

    @property
    def readers(self) -> shell.Readers | None:
        """The commands that the mode counts as reading, if it may read."""
        if not self.mode.has_tool("read_file"):
            return None
        settings = self.context.settings
        has_web = self.mode.has_tool("web_fetch") and "web_search" in settings.features
        return shell.Readers(settings.read_only_commands, has_web)

    @property
    def is_edit_by_shell(self) -> bool:
        """Whether this is a command that only makes folders, or moves or removes files, and so counts as an edit."""
        if self.script is None or not any(map(self.is_edit, self.script.steps)):
            return False
        return all(self.is_edit(step) or self.only_reads(step) for step in self.script.steps)

    def is_edit(self, step: shell.Step) -> bool:
        if self.mode.file_regex is None or (program := shell.file_operation(step)) is None:
            return False
        return all(map(self.mode.has_tool, _TOOLS_OF_OPERATION[program]))

    def only_reads(self, step: shell.Step) -> bool:
        return self.readers is not None and self.readers.include(step) and not shell.redirected(step)

    def first_denied(self, script: shell.Script) -> shell.DeniedStep | None:
        """Return the first step that the mode's `deniedCommands` rule out."""
        mode = self.mode
        return shell.first_denied(
            script, mode.denied_commands, self.context.branches, mode.allowed_commands or ()
        )

    def rule(self, verdict: Verdict, rule: Rule, reason: str, *, mandatory: bool = False) -> Decision:
        settings = self.context.settings
        always = (
            self.mode.slug == builtins.ALWAYS_ASKS
            or settings.auto_run_disabled
            or settings.approvals == "editor"
        )
        return Decision(verdict, rule, reason, self.mode.slug, verdict == "ask" and (mandatory or always))

    def breach(self, rule: Rule, group: str, reason: str) -> Decision:
        """Deny by a group's limit, and add what the mode's author says of that limit."""
        limited = self.mode.group(group)
        if limited and limited.description:
            reason += f' The limit is described as "{one_line(limited.description, 300)}".'
        return self.rule("deny", rule, reason)
