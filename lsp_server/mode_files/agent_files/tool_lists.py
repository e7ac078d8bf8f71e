"""Agent files that list their tools: those of Claude Code, Cursor, Gemini CLI, Qwen Code, Copilot and VS Code."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lsp_server.agents import AGENTS
from lsp_server.mode_files.agent_files import wildcards
from lsp_server.mode_files.agent_files.draft import CHANGING, COMMON, EDITORS, MCP, READERS, SHELL, Draft
from lsp_server.model.refusal import Refusal
from lsp_server.model.tools import GROUP_OF
from lsp_server.model.words import quoted, series

ALLOWING = ("tools", "allowed-tools", "allowedTools")
DISALLOWING = ("disallowedTools", "disallowed-tools")

_NAME_AND_SCOPE = re.compile(r"([^\s,()]+)(?:\s*\((.*?)\)(?=[\s,]|$))?")


class Vocabulary(NamedTuple):
    tools: Mapping[str, str]  # for each of ours, the names that grant it
    mcp_name: str  # a pattern with the groups `server` and `tool`
    aliases: Mapping[str, str] = {}  # for a name in `tools`, a pattern for the others that stand for it

    def ours(self, name: str) -> set[str]:
        name = next((main for main, others in self.aliases.items() if re.fullmatch(others, name)), name)
        return {tool for tool, theirs in self.tools.items() if name in theirs.split()}


CLAUDE = Vocabulary(
    {
        "read_file": "Read",
        "search_files": "Grep",
        "list_files": "Glob LS",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch",
        "write_to_file": "Write",
        "edit_file": "Edit MultiEdit",
        SHELL: "Bash",
        "new_task": "Task Agent",
        "ask_question": "AskUserQuestion",
        "update_todo_list": "TodoWrite",
        "skill": "Skill",
    },
    r"mcp__(?P<server>[\w.@ -]+?|\*)(?:__(?P<tool>[\w.*-]+))?",
)
GEMINI = Vocabulary(
    {
        "read_file": "read_file read_many_files",
        "search_files": "grep_search search_file_content",
        "list_files": "glob list_directory",
        "web_search": "google_web_search",
        "web_fetch": "web_fetch",
        "write_to_file": "write_file",
        "edit_file": "replace",
        SHELL: "run_shell_command",
        "ask_question": "ask_user",
        "update_todo_list": "write_todos",
        "skill": "activate_skill",
    },
    r"mcp_(?P<server>[a-zA-Z0-9.-]+|\*)(?:_(?P<tool>[\w.*-]+))?",
)
QWEN = Vocabulary(
    {
        **GEMINI.tools,
        "web_search": "web_search",
        "edit_file": "edit replace",
        "new_task": "agent task",
        "ask_question": "ask_user_question",
        "update_todo_list": "todo_write",
        "skill": "skill",
    },
    CLAUDE.mcp_name,
    aliases={  # the names that it displays
        "read_file": "ReadFile|ReadManyFiles",
        "grep_search": "Grep|SearchFiles",
        "glob": "Glob|FindFiles|ListFiles|ReadFolder",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch",
        "write_file": "WriteFile",
        "edit": "Edit",
        "run_shell_command": "Shell",
        "agent": "Agent|Task",
        "ask_user_question": "AskUserQuestion",
        "todo_write": "TodoWrite",
        "skill": "Skill",
    },
)
VSCODE = Vocabulary(
    {
        "read_file": "read read/* read/readFile readFile codebase search/codebase",
        "search_files": "search search/* search/textSearch textSearch codebase search/codebase",
        "list_files": "search search/* search/fileSearch search/listDirectory fileSearch listDirectory",
        "web_search": "web web/* websearch",
        "web_fetch": "web web/* web/fetch fetch",
        "write_to_file": "edit edit/* edit/createFile createFile editFiles",
        "edit_file": "edit edit/* edit/editFiles editFiles",
        "apply_patch": "edit edit/*",
        SHELL: """execute execute/* execute/runInTerminal runCommands runCommands/runInTerminal runInTerminal
            shell bash""",
        "new_task": "agent agent/* agent/runSubagent runSubagent",
        "ask_question": "vscode/askQuestions",
        "update_todo_list": "todo todos",
    },
    r"(?!(?:read|search|web|edit|execute|agent|vscode|browser|runCommands|runTasks)/)"
    r"(?P<server>[\w.@/ -]+)/(?P<tool>[\w.*-]+)",
    aliases={  # GitHub's. Each stands for a whole set of tools
        "read": "(?i)read|NotebookRead",
        "search": "(?i)search|Grep|Glob",
        "web": "(?i)web|WebSearch|WebFetch",
        "edit": "(?i)edit|MultiEdit|Write|NotebookEdit",
        "execute": "(?i)execute|shell|Bash|powershell",
        "agent": "(?i)agent|custom-agent|Task",
        "todo": "(?i)todo|TodoWrite",
    },
)


def simplified(name: str) -> str:
    """Make one spelling of `WriteFile`, `write_file` and `write-file`."""
    return re.sub("[-_]", "", name.lower())


def in_any_program(name: str) -> set[str]:
    """Return all of our tools that some program means by a name."""
    tables = [each.tools for each in (CLAUDE, GEMINI, QWEN, VSCODE)] + [
        each.tools for each in AGENTS.values()
    ]
    return {
        tool
        for table in tables
        for tool, theirs in table.items()
        if simplified(name) in simplified(theirs).split()
    }


def best_vocabulary(keys: Mapping[str, Any]) -> Vocabulary:
    """Return the vocabulary that knows most of a file's tools, for a file whose folder does not tell."""
    names = [name for key in (*ALLOWING, *DISALLOWING) for name, _ in listed(keys.get(key))]

    def known(vocabulary: Vocabulary) -> int:
        """Count without aliases. By GitHub's, a file of Claude Code's would grant more than it does."""
        return sum(name in " ".join(vocabulary.tools.values()).split() for name in names)

    return max(CLAUDE, VSCODE, GEMINI, QWEN, key=known)


def keys_read(keys: Mapping[str, Any]) -> list[str]:
    """Return the keys that hold the list of tools. A second list that differs from the first is not among them."""
    given = [key for key in ALLOWING if keys.get(key) is not None]
    return [key for key in given if listed(keys[key]) == listed(keys[given[0]])]


def draft_from(keys: Mapping[str, Any], vocabulary: Vocabulary) -> Draft:
    """Convert an agent's lists of tools. With no list, it has them all."""
    lists = [listed(keys[key]) for key in keys_read(keys)]
    has_all = not lists or ("*", None) in lists[0]
    draft = Draft(set(COMMON)) if has_all else _granting(lists[0], vocabulary)
    disallow(draft, keys, vocabulary)
    if draft.tools >= {"write_to_file", "edit_file", SHELL} and draft.allowed_commands is None:
        draft.tools.add("apply_patch")  # it can do no more than these together
    if vocabulary is VSCODE and "edit_file" not in draft.tools:
        draft.withhold(
            {"write_to_file"}, "A mode that creates files can also replace them, so that is withheld"
        )
    return draft


def disallow(draft: Draft, keys: Mapping[str, Any], vocabulary: Vocabulary) -> None:
    """Take away the tools that a file disallows."""
    for key in DISALLOWING:
        value = keys.get(key) or []
        if not all(isinstance(item, str) for item in (value if isinstance(value, list) else [value])):
            raise Refusal("invalid-definition", f"{quoted(key)} cannot be read as a list of tools")
        for name, scope in listed(value):
            _disallow(draft, name, scope, vocabulary)
    if not draft.tools >= {"write_to_file", "edit_file"}:
        draft.tools.discard("apply_patch")


def listed(value: object) -> list[tuple[str, str | None]]:
    """Return each tool of a list or of a line, with any scope, as in `Bash(git diff:*)`."""
    if isinstance(value, list):
        return [each for item in value if isinstance(item, str) for each in _in_item(item)]
    if isinstance(value, str):
        return [(found[1], found[2]) for found in _NAME_AND_SCOPE.finditer(value)]
    return []


def _in_item(item: str) -> list[tuple[str, str | None]]:
    if "/" in item and "(" not in item:  # a server's name may hold spaces
        return [(item, None)]
    return listed(item)


def _granting(names: list[tuple[str, str | None]], vocabulary: Vocabulary) -> Draft:
    draft, prefixes, mcp_tools = Draft(), list[str](), dict[str, list[str]]()
    for name, scope in names:
        ours = vocabulary.ours(name)
        if ours and scope in (None, "*"):
            draft.tools |= ours
        elif ours == {SHELL} and (prefix := wildcards.allowed_prefix(_as_wildcard(scope))):
            prefixes.append(prefix)
        elif ours:
            draft.losses.append(f"{quoted(f'{name}({scope})')} cannot be expressed, so it is withheld")
        elif found := re.fullmatch(vocabulary.mcp_name, name):
            mcp_tools.setdefault(found["server"], []).append(found["tool"] or "*")
        else:
            draft.losses.append(f"{quoted(name)} has no tool of its own here, so it adds nothing")
    if prefixes and SHELL not in draft.tools:
        draft.tools.add(SHELL)
        draft.allowed_commands = prefixes
    _grant_mcp(draft, mcp_tools)
    return draft


def _grant_mcp(draft: Draft, tools_by_server: Mapping[str, list[str]]) -> None:
    draft.tools.add(MCP)
    if "*" in tools_by_server.get("*", ()):
        return
    draft.servers = [server for server in tools_by_server if server != "*" and "/" not in server]
    for server in tools_by_server.keys() - draft.servers:
        draft.losses.append(f"{quoted(server)} is no name for an MCP server here, so it is withheld")
    for server in draft.servers:
        if "*" not in (names := tools_by_server[server]):
            draft.denied["mcp"] += [f"{server}/*", *(f"!{server}/{name}" for name in names)]


def _disallow(draft: Draft, name: str, scope: str | None, vocabulary: Vocabulary) -> None:
    ours = vocabulary.ours(name) or in_any_program(name)
    if ours == {SHELL} and scope:
        draft.denied["command"].append(wildcards.denied_command(_as_wildcard(scope)))
    elif ours and scope:
        rule = quoted(f"{name}({scope})")
        draft.withhold(like(ours), f"Disallowing only {rule} cannot be expressed, so all of it is withheld")
    elif vocabulary.ours(name) or name == "*":
        draft.tools -= ours or COMMON
    elif ours:
        draft.withhold(ours, f"Disallowing {quoted(name)} withholds {series(sorted(ours & draft.tools))}")
        if beyond_common := (ours & GROUP_OF.keys()) - COMMON:
            draft.cap(GROUP_OF.keys() - beyond_common)
    elif found := re.fullmatch(vocabulary.mcp_name, name):
        draft.denied["mcp"].append(f"{found['server']}/{found['tool'] or '*'}")
    else:
        why = f"It disallows {quoted(name)}, which is unknown here, so edits, the shell and MCP are withheld"
        draft.withhold(CHANGING, why)


def like(ours: set[str]) -> set[str]:
    """A rule on the paths of one tool also holds for the others of its kind."""
    return ours.union(*(kind for kind in (READERS, EDITORS) if ours & kind))


def _as_wildcard(scope: str | None) -> str:
    return re.sub(r":\*$", " *", scope or "")
