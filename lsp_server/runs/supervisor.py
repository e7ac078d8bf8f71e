"""The process that owns one run's agent. It lasts while there are prompts to send."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Awaitable
from contextlib import suppress
from typing import IO, Any

from acp import RequestError, schema

from lsp_server.confine import wrapping
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import instructions
from lsp_server.enforcement.authorize import authorize
from lsp_server.model import routing
from lsp_server.model.environment import SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run, RunStatus
from lsp_server.model.words import one_line
from lsp_server.runs import lifecycle, permissions, transcript
from lsp_server.runs.agent import AgentProcess, as_json, started
from lsp_server.runs.checkout import Checkout
from lsp_server.runs.processes import Failure, kept_process
from lsp_server.store import runs
from lsp_server.workspace.host import Host
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

_CANCEL_SECONDS = 5
_MAX_RETRIES = 3
_CANCELLED = schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
_DENIED = "A tool call was not allowed: {} Go on without it, or say why you cannot."


class _Paused(Exception):
    pass


class Supervisor:
    def __init__(self, workspace: Workspace, id: str, log: IO[bytes]) -> None:
        self._workspace = workspace
        self.id = id
        self.log = log
        self.in_turn = False  # outside one, updates only replay the history
        self.calls: dict[str, dict[str, Any]] = {}
        self.denial: str | None = None  # if that was the last thing to happen in the turn
        self.briefed = ""
        self.history = ""  # for an agent that has lost its own
        self.is_cancelled = asyncio.Event()

    @property
    def workspace(self) -> Workspace:
        """The run's workspace, which moves if the project is renamed."""
        if (root := self.run.workspace) != self._workspace.root:
            self._workspace = self._workspace.open_root(root)
        return self._workspace

    @property
    def run(self) -> Run:
        if (run := runs.get(self._workspace.database, self.id)) is None:
            raise Failure("The run's record is gone.")
        return run

    def update(self, **changes: Any) -> Run:
        with self.workspace.changing():
            return self.workspace.save_run(self.run._replace(**changes))

    async def supervise(self) -> None:
        self.update(supervisor=self.workspace.process.presence.announce())
        status: RunStatus = "finished"
        cause = None
        while True:
            try:
                await self.wait_for_room()
                await self.work()
            except _Paused:
                status, cause = "paused", self.run.cause
            except Exception as error:
                said = (
                    str(error) if isinstance(error, Failure | Refusal) else f"An internal error: {error!r}."
                )
                status, cause = "failed", f"{said} {self.last_output()}".strip()
            with self.workspace.changing():
                if status != "finished" or not self.run.prompts:  # or else one came in at the last moment
                    transcript.add(self.run, "note", f"{status.capitalize()}. {cause or ''}".strip())
                    self.update(status=status, cause=cause, supervisor=None, must_pause=False)
                    return

    async def wait_for_room(self) -> None:
        while self.run.status == "queued":
            self.stop_if_asked()
            with self.workspace.changing():
                if lifecycle.has_room(self.workspace, self.run):
                    self.update(status="running")
                    return
            await asyncio.sleep(0.3)

    def stop_if_asked(self) -> None:
        if self.run.must_pause:
            raise _Paused

    async def work(self) -> None:
        run, settings = self.run, self.workspace.state().settings
        entry = settings.agents[lifecycle.agent_named(settings, run.agent)]
        environment = os.environ | {SESSION: run.session, "PWD": run.folder}
        if (variable := entry.endpoint_env) and (url := routing.route(settings).url):
            environment[variable] = url
        elif variable and settings.endpoints:
            raise Failure("None of the endpoints in the settings may serve this work.")
        async with started(entry.command, run.folder, environment, self.log, self.handle) as agent:
            await agent.open(run.folder, run.conversation, run.model)
            self.history = (
                transcript.retold(run) if run.conversation not in (None, agent.conversation) else ""
            )
            self.update(is_ready=True)
            await self.set_up(settings.runs.setup)
            while self.run.prompts:
                self.stop_if_asked()
                with self.workspace.changing():
                    prompt, *rest = self.run.prompts
                    self.update(prompts=rest, conversation=agent.conversation)
                transcript.add(run, "prompt", prompt)
                await self.pursue(agent, prompt)

    async def set_up(self, command: str | list[str]) -> None:
        if command and not self.run.is_set_up:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": self.log, "stderr": self.log}
            async with kept_process(command, cwd=self.run.folder, **pipes) as process:
                while process.returncode is None:
                    self.stop_if_asked()
                    await asyncio.sleep(POLL_SECONDS)
                if process.returncode:
                    raise Failure(f"The setup command ended with code {process.returncode}.")
            # What the setup changed is no work of the agent's.
            checkout = Checkout(self.run.worktree, self.run.git_folder)
            commit = await checkout.save(self.run.branch, await checkout.snapshot(), "Set up")
            self.update(start=commit, applied=commit)
        self.update(is_set_up=True)

    async def pursue(self, agent: AgentProcess, prompt: str) -> None:
        """Send a prompt, and after a denial say why. The protocol cannot, and some agents stop at one."""
        await self.turn(agent, prompt)
        for _ in range(_MAX_RETRIES):
            if self.denial:
                await self.turn(agent, _DENIED.format(self.denial))

    async def turn(self, agent: AgentProcess, prompt: str) -> None:
        workspace = self.workspace
        session = workspace.session(self.run.session)
        parts = instructions.instructions(workspace, session).text, wrapping.how_to_wrap(workspace, session)
        briefing = "\n\n".join(filter(None, parts))
        text = prompt if briefing == self.briefed else f"{briefing}\n\n{self.history}The task:\n\n{prompt}"
        self.briefed, self.denial, self.in_turn = briefing, None, True
        reply = asyncio.ensure_future(agent.prompt(text))
        while not reply.done() and not self.run.must_pause:
            await asyncio.wait([reply], timeout=POLL_SECONDS)
        if self.run.must_pause:
            await agent.cancel()
            self.is_cancelled.set()
            with suppress(Failure, TimeoutError):
                await asyncio.wait_for(reply, _CANCEL_SECONDS)
            raise _Paused
        if (ending := reply.result()) != "end_turn" and not self.denial:
            raise Failure(f"The agent stopped early ({one_line(ending, 40)}).")

    async def handle(self, method: str, params: Any, is_notification: bool) -> Any:
        if method == "session/update":
            return self.record(params["update"]) if self.in_turn else None
        if method == "session/request_permission":
            # The call stays JSON: the SDK's type would drop a part that it does not know, and a path with it.
            options = [schema.PermissionOption.model_validate(option) for option in params["options"]]
            return as_json(await self.unless_paused(self.permit(params["toolCall"], options)))
        raise RequestError.method_not_found(method)

    def record(self, update: dict[str, Any]) -> None:
        kind = update.get("sessionUpdate")
        if kind == "agent_message_chunk":
            transcript.add(self.run, "text", str(update["content"].get("text", "")))
            self.denial = None
        elif kind in ("tool_call", "tool_call_update"):
            call = self.calls[update["toolCallId"]] = self.calls.get(update["toolCallId"], {}) | update
            if update.get("status") in ("completed", "failed"):
                transcript.add(self.run, "tool", transcript.tool_line(call))
                del self.calls[update["toolCallId"]]

    async def unless_paused(
        self, answer: Awaitable[schema.RequestPermissionResponse]
    ) -> schema.RequestPermissionResponse:
        """Wait for the answer to a permission request. After a cancel, the protocol wants "cancelled"."""
        task = asyncio.ensure_future(answer)
        try:
            while not task.done() and not self.run.must_pause:
                await asyncio.wait([task], timeout=POLL_SECONDS)
            if not self.run.must_pause:
                return task.result()
            with suppress(TimeoutError):  # without the cancel first, the agent would go on to its next call
                await asyncio.wait_for(self.is_cancelled.wait(), _CANCEL_SECONDS)
            return _CANCELLED
        finally:
            task.cancel()

    async def permit(
        self, request: dict[str, Any], options: list[schema.PermissionOption]
    ) -> schema.RequestPermissionResponse:
        """Answer the agent's permission request as the run's mode decides, asking the user if need be."""
        workspace, run = self.workspace, self.run
        given = {key: value for key, value in request.items() if value}
        request = self.calls.get(request["toolCallId"], {}) | given
        session = workspace.session(run.session)
        call = wrapping.unwrapped(workspace, session, permissions.call_of(request, session.mode))
        name = f"{run.agent} (run {run.name})"
        authorization = authorize(
            call, Asker(workspace, run.session, name, input=permissions.edits_in(request))
        )
        decision, outcome, _ = await authorization.wait_async(lambda: self.update(status="waiting"))
        if outcome and not any(each.session == run.session for each in workspace.state().pending):
            self.update(status="running")
        if outcome == "timeout":
            self.update(must_pause=True, cause=decision.reason)
            return _CANCELLED
        if decision.decision == "deny":
            self.denial = decision.reason
            transcript.add(run, "note", decision.reason)
        # Never "always", which would end the asking.
        wanted = "allow_once" if decision.decision == "allow" else "reject_once"
        for option in options:
            if option.kind == wanted:
                selected = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=selected)
        return _CANCELLED

    def last_output(self) -> str:
        with open(self.log.name, "rb") as file:
            file.seek(max(os.path.getsize(self.log.name) - 300, 0))
            said = one_line(file.read().decode(errors="replace"), 300)
        return f"Its last output: {said}" if said else ""


def main(id: str) -> None:
    logging.disable()  # the SDK logs a traceback for each line that is not protocol
    with Host() as host:
        if run := runs.get(host.database, id):
            with open(transcript.path_beside(run, "stderr.log"), "ab") as log:
                asyncio.run(Supervisor(host.workspace_at(run.workspace), id, log).supervise())


if __name__ == "__main__":
    main(sys.argv[1])
