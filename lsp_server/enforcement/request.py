"""One tool call, with the snapshot on which it is decided."""

import json
from functools import cached_property

from lsp_server.approvals import grants
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement.context import context_of
from lsp_server.model import limits, tools
from lsp_server.model.rules import Rule
from lsp_server.model.sessions import Session, main_id
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Call, Context, Decision
from lsp_server.system import disk
from lsp_server.workspace import digests


class Request:
    """`session` is the asker's own, unless another is given."""

    def __init__(self, call: Call, asker: Asker, session: Session | None = None) -> None:
        self.call = call
        self.asker = asker
        self.state = asker.workspace.state()
        if session is None:
            shared = self.state.session(asker.session) or asker.workspace.session(asker.session)
            session = self.state.narrowed_for(asker.conversation, shared)
        self.session = session

    @cached_property
    def context(self) -> Context:
        return context_of(self.state, self.session, self.call.folder)

    @cached_property
    def input_text(self) -> str:
        return json.dumps(self.asker.input, sort_keys=True, ensure_ascii=False) if self.asker.input else ""

    @cached_property
    def mode_digest(self) -> str:
        return digests.of_session(self.state, self.session)

    @cached_property
    def digest(self) -> str:
        """Equal for the same call, with the same text, on the same files, under the same limits."""
        return self._digest_of(self.call, self.input_text)

    @property
    def exception_key(self) -> str:
        """Equal for the same call by the same agent."""
        return disk.digest(ascii((self._who, self.digest)).encode())

    def grant_key(self, asked: Decision) -> str:
        """Return what is remembered if the user allows the call for the rest of the mode."""
        if asked.rule == "unknown-tool":
            return f"tool {self.call.tool} {self.session.subagent or ''}".rstrip()
        if asked.rule == "other-checkout":
            return disk.digest(
                ascii((main_id(self.asker.conversation), self.asker.began_in, asked.visited)).encode()
            )
        if self.call.mcp_tool and asked.rule == "needs-approval":  # the user is asked about the tool
            return self._digest_of(self.call._replace(mentioned=()), "")
        return self.digest

    def repeat_keys(self, rule: Rule) -> dict[str, str]:
        """Return the keys of a grant to repeat the call: one for each file, with its path, or else just one.

        A grant that lifts a limit of the mode does not also lift a `deny` entry.
        """
        call, tool = self.call, self.state.settings.tool_named(self.call.tool)
        denied = call.mentioned if rule == "denied" else None

        def key(*scope: object) -> str:
            return disk.digest(
                ascii((self._who, self.asker.conversation, self.mode_digest, denied, scope)).encode()
            )

        if call.paths and not (call.command or call.server):
            return {
                key(tools.verb_of(tool) or tool, self.context.real_path(path)): path for path in call.paths
            }
        return {key(tool, call.command, call.command and call.folder, call.server, call.mcp_tool): ""}

    def is_remembered(self, asked: Decision) -> bool:
        remembered = {
            key for each in grants.in_force(self.state, self.session.name, "mode") for key in each.keys
        }
        if not remembered:
            return False
        server = self.call.server if asked.rule == "needs-approval" else None
        if server and grants.server_key(self.asker.conversation, server) in remembered:
            return True
        return self.grant_key(asked) in remembered

    @property
    def _who(self) -> tuple[str, str, str]:
        return self.state.root, self.session.name, main_id(self.asker.conversation) or self.asker.shown

    def _digest_of(self, call: Call, text: str) -> str:
        located = [self.context.locate(path) or path for path in call.paths]
        tool = self.state.settings.tool_named(call.tool)
        same = call._replace(tool=tool, paths=(), texts=(), can_be_wrapped=True, wraps_freely=True)
        return disk.digest(ascii((same, located, text, self.mode_digest)).encode())


def in_full(call: Call, input_text: str = "") -> str:
    """Spell out a call, since a title is cut short. If this is too, it says by how much."""
    parts = (call.tool, call.server, call.mcp_tool, call.target_mode, call.command, *call.paths, input_text)
    text = " ".join(filter(None, parts)).replace("\n", " ⏎ ")
    shown, unseen = one_line(text, limits.SHOWN_CHARACTERS), len(text) - limits.SHOWN_CHARACTERS
    return f"{shown} ({unseen:,} more characters)" if unseen > 0 else shown
