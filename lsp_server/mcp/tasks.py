"""What the Triage tools do. Each is first decided under the caller's mode, like any other tool."""

from typing import cast

from lsp_server.mcp.results import AppliedPaths, TaskReply
from lsp_server.model.askers import Asker
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation
from lsp_server.policy.calls import Call
from lsp_server.protocol import views
from lsp_server.runs import lifecycle, results, transcript
from lsp_server.workspace import waiting
from lsp_server.workspace.workspace import Workspace


async def start(workspace: Workspace, caller: Conversation, prompt: str, mode: str | None) -> TaskReply:
    if (mode or workspace.session(caller.session_in_force).chosen) == "triage":
        raise Refusal(
            "run-failed", "A run in triage could do nothing itself. Name its mode, such as background."
        )
    await _permit(workspace, caller, Call("task_v2", target_mode=mode))
    [run] = await lifecycle.start(
        workspace, lifecycle.Task(prompt, mode=mode or workspace.session(caller.session_in_force).chosen)
    )
    return cast(TaskReply, views.run(workspace, run))


async def fetch(workspace: Workspace, caller: Conversation, id: str) -> TaskReply:
    await _permit(workspace, caller, Call("task_v2"))
    run = lifecycle.find(workspace, id)
    if run.supervisor or run.status == "archived":
        return cast(TaskReply, views.run(workspace, run))
    _, paths = await results.unapplied(workspace, id)
    return {**views.run(workspace, run), "result": transcript.last_words(run), "changed": paths}


async def apply(workspace: Workspace, caller: Conversation, id: str) -> AppliedPaths:
    tree, paths = await results.unapplied(workspace, id)
    if not paths:
        raise Refusal("run-state", "That run has nothing to apply.")
    await _permit(workspace, caller, Call("apply_agent_diff", tuple(paths)))
    await results.apply(workspace, id, tree, allow_protected=True)  # the user was asked about any such path
    return {"applied": paths}


async def _permit(workspace: Workspace, caller: Conversation, call: Call) -> None:
    if workspace.session(caller.session_in_force).run:
        raise Refusal("mode-breach", "A background run may not start or apply other runs.")
    decision, _ = await waiting.request_tool(
        workspace, caller.session_in_force, call, Asker(caller.agent, conversation=caller.id)
    )
    if decision.decision != "allow":
        raise Refusal("mode-breach", decision.reason)
