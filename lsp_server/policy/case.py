"""One call under one mode, as each rule sees it."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from lsp_server.model import builtins, tools
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.arguments import words_in
from lsp_server.policy.calls import Call, Context, Decision
from lsp_server.policy.touched import Touched, entry_at, files_under

if TYPE_CHECKING:
    from lsp_server.policy.commands.script import ShellScript

# An MCP tool whose name has one of the first words, and none of the second, changes no file.
_READING_WORDS = frozenset(
    """analyze check describe diff fetch find get glob grep head info inspect lint list load ls open outline query read
    search show stat status tail tree upload view""".split()  # noqa: SIM905
)
_CHANGING_WORDS = frozenset(
    """add append apply create delete edit fix insert move patch put remove rename replace save set update
    write""".split()  # noqa: SIM905
)


def script_of(call: Call, context: Context) -> "ShellScript | None":
    """Return a call's script, if it is a command. Only then is the shell code loaded, which is slow."""
    if context.settings.tool_named(call.tool) != "execute_command":
        return None
    from lsp_server.policy.commands.script import ShellScript

    return ShellScript(call.command or "", context)


class Case:
    def __init__(
        self, mode: Mode, call: Call, context: Context, tool: str, script: "ShellScript | None"
    ) -> None:
        self.mode, self.call, self.context = mode, call, context
        self.tool, self.group = tool, tools.GROUP_OF.get(tool)
        self.script = script  # set for `execute_command` alone

    @classmethod
    def of(cls, mode: Mode, call: Call, context: Context) -> "Case":
        return cls(mode, call, context, context.settings.tool_named(call.tool), script_of(call, context))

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
    def is_edit_by_shell(self) -> bool:
        return self.script is not None and self.script.under(self.mode).is_edit()

    @cached_property
    def all_changed(self) -> list[Touched]:
        return list(self.changed())

    def changed(self) -> Iterator[Touched]:
        """Yield the files that the call evidently changes. A caller that stops early may be spared TooManyFiles."""
        for path in self.edited:
            if self.tool == "delete_file":
                yield from files_under(path, self.context)
            else:
                yield Touched(path, self.context.locate(path), is_folder=self.call.makes_folders)
        if self.may_change_mentioned:
            yield from (entry_at(path, self.context) for path in self.mentioned)
        if self.script:
            yield from self.script.changed()

    @cached_property
    def all_read(self) -> list[Touched]:
        """The files that the call evidently reads."""
        context = self.context
        found = [entry_at(path, context) for path in self.mentioned]
        if self.group == "read":
            for path in self.call.paths:
                found.append(entry_at(path, context))
                if self.tool == "read_file" and "*" in path:  # some agents read many files at once
                    found += [entry_at(each, context) for each in context.disk.expand(path)]
        if self.script:
            found += self.script.read()
        return found

    def rule(self, verdict: Verdict, rule: Rule, reason: str, *, mandatory: bool = False) -> Decision:
        settings = self.context.settings
        always = (
            self.mode.slug == builtins.ALWAYS_ASKS
            or settings.auto_run_disabled
            or settings.approvals == "editor"
        )
        return Decision(verdict, rule, reason, self.mode.slug, verdict == "ask" and (mandatory or always))

    def deny_by_limit(self, rule: Rule, group: str, reason: str) -> Decision:
        """Deny by a group's limit, and add what the mode's author says of that limit."""
        limited = self.mode.group(group)
        if limited and limited.description:
            reason += f' The limit is described as "{one_line(limited.description, 300)}".'
        return self.rule("deny", rule, reason)
