"""Who makes a call or a request."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from lsp_server.model.words import one_line


class Asker(NamedTuple):
    name: str | None = None
    tool_call_id: str | None = None
    timeout_seconds: float | None = None
    conversation: str | None = None
    # What the call holds beyond its tool, paths and command, such as an edit's text.
    input: Mapping[str, object] = {}
    hook: str | None = None  # the name under which the hook that asks was installed
    began_in: str | None = None  # a subagent's first folder

    @property
    def detail(self) -> str:
        return json.dumps(self.input, sort_keys=True, ensure_ascii=False) if self.input else ""

    @property
    def shown(self) -> str:
        return one_line(self.name or "", 60) or "An agent"
