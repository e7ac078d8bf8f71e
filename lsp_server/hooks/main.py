"""One run of the hook."""

import _thread
import json
import os
import sys
import time
from codecs import BOM_UTF8
from typing import NoReturn

from lsp_server.agents import AGENTS, sender
from lsp_server.agents.record import Payload
from lsp_server.agents.replies import Reply
from lsp_server.hooks.payloads import BadPayload, HookEvent, event_of
from lsp_server.model import limits
from lsp_server.model.environment import LOG_FILE, LOG_LEVEL
from lsp_server.model.refusal import Refusal

DEADLINE_SECONDS = 20  # under every agent's default; waiting for the user comes on top

_LOCK_SECONDS = 2


class Hook:
    """Reads one event and prints one reply, whatever goes wrong: agents run the tool if a hook crashes or is slow."""

    def __init__(self, name: str, session: str, folder: str | None) -> None:
        self.name = name
        self.agent = AGENTS[name]
        self.session = session
        self.folder = folder
        self.event: HookEvent | None = None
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
        if self.event is None or self.event.moment == "tool":
            self.finish(self.agent.replies.denial(reason))
        if self.event.moment in ("start", "turn"):
            self.finish(self.agent.replies.context(self.event.name, reason))
        self.finish(None)  # at the end of a turn, a reply would have the agent go on

    def finish(self, reply: Reply) -> NoReturn:
        self.replying.acquire()  # for good, so that only one reply is ever printed
        try:
            if reply is not None:
                print(json.dumps(reply), end="", flush=True)
            self.log(reply)
        finally:
            os._exit(0)  # tearing the interpreter down would add a tenth to the hook's time

    def log(self, reply: Reply) -> None:
        if not (os.environ.get(LOG_LEVEL) or os.environ.get(LOG_FILE)):
            return  # importing `logging` would add a quarter to the hook's time
        import logging

        from lsp_server.system import log

        log.start()
        about = f"{self.event.name} {self.event.tool}".strip() if self.event else "an unreadable event"
        logging.getLogger(__name__).info("%s sent %s, and was told: %s", self.agent.name, about, reply)

    def reply_to(self, payload: Payload) -> Reply:
        self.agent = sender(self.agent.name, payload)
        self.event = event = event_of(self.agent, payload)
        if event.moment == "other":
            return None
        # Imported here, so that even a broken installation ends in a denial.
        from lsp_server.hooks.answering import Answering
        from lsp_server.workspace.host import even_if_unwritable

        if self.folder:
            event = event._replace(folder=self.folder)
        answering = Answering(event, self.name, self.session, self.extend_deadline)
        return even_if_unwritable(answering.reply, busy_seconds=_LOCK_SECONDS)

    def extend_deadline(self, seconds: float) -> None:
        self.deadline += seconds


def _read_payload() -> Payload:
    content = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1)
    if len(content) > limits.MESSAGE_BYTES:
        raise BadPayload(f"it is over the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB")
    try:
        payload = json.loads(content.removeprefix(BOM_UTF8))  # `json` takes one mark, and Cursor sends two
    except (ValueError, RecursionError):
        raise BadPayload("it is not JSON") from None
    if not isinstance(payload, dict):
        raise BadPayload("it is not a JSON object")
    return payload
