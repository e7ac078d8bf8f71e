"""What the Triage tools do. Each is first decided under the caller's mode, like any other tool."""

from lsp_server.model.refusal import Refusal
from lsp_server.policy.calls import Call, Decision
from lsp_server.runs import lifecycle, results, transcript
from lsp_server.store.agents import Conversation
from lsp_server.workspace import asking, views
from lsp_server.workspace.views import Json
from lsp_server.workspace.workspace import Workspace


async def start(workspace: Workspace, caller: Conversation, prompt: str, mode: str | None) -> Json:
    if (mode or workspace.session(caller.session).chosen) == "triage":
        raise Refusal(
            "run-failed", "A run in triage could do nothing itself. Name its mode, such as background."
        )
    await _permit(workspace, caller, Call("task_v2", target_mode=mode))
    [run] = await lifecycle.start(
        workspace, lifecycle.Task(prompt, mode=mode or workspace.session(caller.session).chosen)
    )
    return views.run(workspace, run)


async def fetch(workspace: Workspace, caller: Conversation, id: str) -> Json:
    await _permit(workspace, caller, Call("task_v2"))
    run = lifecycle.find(workspace, id)
    if run.supervisor or run.status == "archived":
        return views.run(workspace, run)
    _, paths = await results.unapplied(workspace, id)
    return views.run(workspace, run) | {"result": transcript.last_words(run), "changed": paths}


async def apply(workspace: Workspace, caller: Conversation, id: str) -> Json:
    tree, paths = await results.unapplied(workspace, id)
    if not paths:
        raise Refusal("run-state", "That run has nothing to apply.")
    await _permit(workspace, caller, Call("apply_agent_diff", tuple(paths)))
    await results.apply(workspace, id, tree, allow_protected=True)  # the user was asked about any such path
    return {"applied": paths}


async def _permit(workspace: Workspace, caller: Conversation, call: Call) -> None:
    if workspace.session(caller.session).run:
        raise Refusal("mode-breach", "A background run may not start or apply other runs.")
    result = asking.request_tool(workspace, caller.session, call, asking.Asker(caller.agent))
    if not isinstance(result, Decision):
        result = asking.tool_result(
            workspace, caller.session, call, result, await asking.wait_async(workspace, result)
        )
    if result.decision != "allow":
        raise Refusal("mode-breach", result.reason)
