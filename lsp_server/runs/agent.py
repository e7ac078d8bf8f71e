"""One agent process, spoken to in the Agent Client Protocol."""

import asyncio
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from lsp_server import __version__
from lsp_server.model import limits
from lsp_server.model.words import one_line
from lsp_server.runs.processes import Failure, ending, kept_process

ANSWER_SECONDS = 40  # for each step before the first prompt

_NEEDS_LOGIN = -32000

AcpHandler = Callable[[str, Any, bool], Awaitable[Any]]


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process, handler: AcpHandler) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._connection = Connection(handler, process.stdin, process.stdout)
        self.conversation = ""

    async def open(self, folder: str, conversation: str | None, model: str | None) -> None:
        """Load `conversation` if the agent can, and otherwise start a new one."""
        client = {"name": "agent-modes", "version": __version__}
        hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}, "clientInfo": client}
        capabilities = (await self._request("initialize", hello)).get("agentCapabilities") or {}
        place = {"cwd": folder, "mcpServers": []}
        opened = None
        if conversation and capabilities.get("loadSession"):
            with suppress(Failure):
                opened = await self._request("session/load", place | {"sessionId": conversation})
                self.conversation = conversation
        if opened is None:
            opened = await self._request("session/new", place)
            self.conversation = str(opened.get("sessionId"))
        option = next(
            (each for each in opened.get("configOptions") or () if each.get("category") == "model"), None
        )
        if model and option:
            await self._request(
                "session/set_config_option",
                {"sessionId": self.conversation, "configId": option["id"], "value": model},
            )
        elif model:  # the older way, which Gemini CLI has
            await self._request("session/set_model", {"sessionId": self.conversation, "modelId": model})

    async def prompt(self, text: str) -> str:
        """Returns why the turn ended."""
        params = {"sessionId": self.conversation, "prompt": [{"type": "text", "text": text}]}
        return str((await self._request("session/prompt", params, seconds=None)).get("stopReason"))

    async def cancel(self) -> None:
        with suppress(ConnectionError):
            await self._connection.send_notification("session/cancel", {"sessionId": self.conversation})

    async def _request(
        self, method: str, params: Mapping[str, Any], seconds: float | None = ANSWER_SECONDS
    ) -> dict[str, Any]:
        reply = asyncio.ensure_future(self._connection.send_request(method, dict(params)))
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


@asynccontextmanager
async def started(
    command: Sequence[str], folder: str, environment: Mapping[str, str], log: IO[bytes], handler: AcpHandler
) -> AsyncIterator[AgentProcess]:
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": log, "limit": limits.MESSAGE_BYTES}
    async with kept_process(command, cwd=folder, env=environment, **pipes) as process:
        yield AgentProcess(process, handler)
