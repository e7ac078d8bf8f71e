"""One run of the hook."""

import _thread
import json
import os
import sys
import time
from collections.abc import Mapping
from typing import Any, NoReturn

from lsp_server.hooks import replies
from lsp_server.hooks.adapters import ADAPTERS, sender
from lsp_server.hooks.payloads import BadPayload, Event, event_of
from lsp_server.hooks.replies import Reply
from lsp_server.model import limits
from lsp_server.model.refusal import Refusal

DEADLINE_SECONDS = 20  # under every agent's default; waiting for the user comes on top

_LOCK_SECONDS = 2


class Hook:
    """Agents run the tool when a hook crashes or is slow, so every way out of here prints a reply."""

    def __init__(self, name: str, session: str, folder: str | None) -> None:
        self.adapter = ADAPTERS[name]
        self.session = session
        self.folder = folder
        self.event: Event | None = None
        self.deadline = time.monotonic() + DEADLINE_SECONDS
        self.replying = _thread.allocate_lock()

    def run(self) -> NoReturn:
        _thread.start_new_thread(self.keep_time, ())
        try:
            self.finish(self.reply_to(_read_payload()))
        except BadPayload as error:
            self.fail(f"the agent's message was not understood: {error}")
        except Refusal as refusal:
            self.fail(str(refusal).rstrip("."))
        except BaseException as error:
            self.fail(f"an internal error ({type(error).__name__}: {error})")

    def keep_time(self) -> None:
        while (left := self.deadline - time.monotonic()) > 0:
            time.sleep(min(left, 1))
        self.fail("it ran out of time")

    def fail(self, why: str) -> NoReturn:
        reason = f"agent-modes could not check this call: {why}. Ask the user to run `agent-modes doctor`."
        if self.event and self.event.kind != "tool":
            self.finish(replies.context(self.adapter.form, self.event.name, reason))
        self.finish(replies.denial(self.adapter.form, reason))

    def finish(self, reply: Reply) -> NoReturn:
        self.replying.acquire()  # for good, so that only one reply is ever printed
        try:
            print(json.dumps(reply) if reply is not None else "", end="", flush=True)
        finally:
            os._exit(0)  # tearing the interpreter down would add a tenth to the hook's time

    def reply_to(self, payload: Mapping[str, Any]) -> Reply:
        self.adapter = sender(self.adapter.name, payload)
        self.event = event = event_of(payload)
        if event.kind == "other":
            return None
        # Imported here, so that even a broken installation ends in a denial.
        from lsp_server.hooks.answering import Answering
        from lsp_server.workspace.host import even_if_unwritable

        if self.folder:
            event = event._replace(folder=self.folder)
        answering = Answering(self.adapter, event, payload, self.session, self.wait_for_user)
        return even_if_unwritable(answering.reply, busy_seconds=_LOCK_SECONDS)

    def wait_for_user(self, seconds: float) -> None:
        self.deadline += seconds


def _read_payload() -> Mapping[str, Any]:
    content = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1)
    if len(content) > limits.MESSAGE_BYTES:
        raise BadPayload(f"it is over the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB")
    try:
        payload = json.loads(content)
    except (ValueError, RecursionError):
        raise BadPayload("it is not JSON") from None
    if not isinstance(payload, dict):
        raise BadPayload("it is not a JSON object")
    return payload
