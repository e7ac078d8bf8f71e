"""One agent process, spoken to in the Agent Client Protocol."""

import asyncio
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, TypeVar

from acp import PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from pydantic import BaseModel, ValidationError

from lsp_server import __version__
from lsp_server.model import limits
from lsp_server.model.words import one_line, quoted, series
from lsp_server.runs.processes import Failure, ending, kept_process

ANSWER_SECONDS = 40  # for each step before the first prompt

_NEEDS_LOGIN = -32000

M = TypeVar("M", bound=BaseModel)
AcpHandler = Callable[[str, Any, bool], Awaitable[Any]]


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process, handler: AcpHandler) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._connection = Connection(handler, process.stdin, process.stdout)
        self.conversation = ""

    async def open(self, folder: str, conversation: str | None, model: str | None) -> None:
        """Load `conversation` if the agent can, and otherwise start a new one."""
        opened = None
        if await self._initialize() and conversation:
            with suppress(Failure):
                load = schema.LoadSessionRequest(cwd=folder, mcp_servers=[], session_id=conversation)
                opened = await self._request("session/load", load)
                self.conversation = conversation
        if opened is None:
            opened = await self._request("session/new", schema.NewSessionRequest(cwd=folder, mcp_servers=[]))
            self.conversation = _parsed(schema.NewSessionResponse, opened).session_id
        if model:
            await self._choose_model(model, opened)

    async def prompt(self, text: str) -> str:
        """Send a prompt, and return why the turn ended."""
        block = schema.TextContentBlock(type="text", text=text)
        request = schema.PromptRequest(session_id=self.conversation, prompt=[block])
        return _parsed(
            schema.PromptResponse, await self._request("session/prompt", request, seconds=None)
        ).stop_reason

    async def cancel(self) -> None:
        with suppress(ConnectionError):
            notification = schema.CancelNotification(session_id=self.conversation)
            await self._connection.send_notification("session/cancel", as_json(notification))

    async def _initialize(self) -> bool:
        """Agree on the protocol's version, and return whether the agent can load a conversation."""
        client = schema.Implementation(name="agent-modes", version=__version__)
        hello = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION, client_info=client)
        reply = {"protocolVersion": PROTOCOL_VERSION} | await self._request("initialize", hello)
        if (theirs := reply["protocolVersion"]) != PROTOCOL_VERSION:
            spoken = one_line(str(theirs), 20)
            raise Failure(
                f"The agent speaks version {spoken} of the Agent Client Protocol, and we {PROTOCOL_VERSION}."
            )
        capabilities = _parsed(schema.InitializeResponse, reply).agent_capabilities
        return bool(capabilities and capabilities.load_session)

    async def _choose_model(self, model: str, opened: dict[str, Any]) -> None:
        """Choose among the models that the agent offers. The protocol allows no other value."""
        for option in _parsed(schema.LoadSessionResponse, opened).config_options or ():
            if option.category == "model" and isinstance(option, schema.SessionConfigOptionSelect):
                offered = _values(option)
                if model not in offered:
                    raise Failure(
                        f"The agent has no model {quoted(model)}. It has {one_line(series(offered), 400)}."
                    )
                choice = schema.SetSessionConfigOptionSelectRequest(
                    session_id=self.conversation, config_id=option.id, value=model
                )
                await self._request("session/set_config_option", choice)
                return
        if not opened.get("models"):
            raise Failure(f"The agent offers no choice of model, so it cannot use {quoted(model)}.")
        # An agent that lists `models` has the method of an earlier draft, for which the SDK has no type.
        await self._request("session/set_model", {"sessionId": self.conversation, "modelId": model})

    async def _request(
        self, method: str, params: BaseModel | dict[str, str], seconds: float | None = ANSWER_SECONDS
    ) -> dict[str, Any]:
        sent = as_json(params) if isinstance(params, BaseModel) else params
        reply = asyncio.ensure_future(self._connection.send_request(method, sent))
        try:
            async with asyncio.timeout(seconds):
                # A child of the agent's may keep the pipe open after the agent has gone.
                while not reply.done() and self._process.returncode is None:
                    await asyncio.wait([reply], timeout=0.2)
            result = await asyncio.wait_for(reply, 1)
        except RequestError as error:
            advice = " Run the agent by itself once, to log in." if error.code == _NEEDS_LOGIN else ""
            details = f" ({error.data})" if error.data else ""
            raise Failure(
                f"The agent refused {method}: {one_line(f'{error}{details}', 400).rstrip('.')}.{advice}"
            ) from error
        except (OSError, ValueError) as error:  # which include a lost connection and a timeout
            reply.cancel()
            await ending(self._process)
            code = self._process.returncode
            how = "gave no answer" if code is None else f"ended with code {code}, and gave no answer"
            raise Failure(f"The agent {how} to {method} in the Agent Client Protocol.") from error
        return result if isinstance(result, dict) else {}


def as_json(message: BaseModel) -> dict[str, Any]:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)


def _parsed(kind: type[M], reply: dict[str, Any]) -> M:
    try:
        return kind.model_validate(reply)
    except ValidationError as error:
        raise Failure(
            f"The agent's reply breaks the Agent Client Protocol: {one_line(str(error), 300)}"
        ) from error


def _values(option: schema.SessionConfigOptionSelect) -> list[str]:
    values = []
    for entry in option.options:
        if isinstance(entry, schema.SessionConfigSelectGroup):
            values += [each.value for each in entry.options]
        else:
            values.append(entry.value)
    return values


@asynccontextmanager
async def started(
    command: Sequence[str], folder: str, environment: Mapping[str, str], log: IO[bytes], handler: AcpHandler
) -> AsyncIterator[AgentProcess]:
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": log, "limit": limits.MESSAGE_BYTES}
    async with kept_process(command, cwd=folder, env=environment, **pipes) as process:
        yield AgentProcess(process, handler)
