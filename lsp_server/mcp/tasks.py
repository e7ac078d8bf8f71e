"""What the Triage tools do. Each is first decided under the caller's mode, like any other tool."""

from typing import cast

from lsp_server.conversations.asker import Asker
from lsp_server.enforcement.authorize import authorize
from lsp_server.mcp.results import AppliedPaths, TaskReply
from lsp_server.model.refusal import Refusal
from lsp_server.policy.calls import Call
from lsp_server.protocol import views
from lsp_server.runs import lifecycle, results, transcript


async def start(asker: Asker, prompt: str, mode: str | None) -> TaskReply:
    if (mode or asker.current_session().chosen) == "triage":
        raise Refusal(
            "run-failed", "A run in triage could do nothing itself. Name its mode, such as background."
        )
    await _permit(asker, Call("task_v2", target_mode=mode))
    [run] = await lifecycle.start(
        asker.workspace, lifecycle.Task(prompt, mode=mode or asker.current_session().chosen)
    )
    return cast(TaskReply, views.run(asker.workspace, run))


async def fetch(asker: Asker, id: str) -> TaskReply:
    await _permit(asker, Call("task_v2"))
    run = lifecycle.find(asker.workspace, id)
    if run.supervisor or run.status == "archived":
        return cast(TaskReply, views.run(asker.workspace, run))
    _, paths = await results.unapplied(asker.workspace, id)
    return {**views.run(asker.workspace, run), "result": transcript.last_words(run), "changed": paths}


async def apply(asker: Asker, id: str) -> AppliedPaths:
    tree, paths = await results.unapplied(asker.workspace, id)
    if not paths:
        raise Refusal("run-state", "That run has nothing to apply.")
    await _permit(asker, Call("apply_agent_diff", tuple(paths)))
    await results.apply(
        asker.workspace, id, tree, allow_protected=True
    )  # the user was asked about any such path
    return {"applied": paths}


async def _permit(asker: Asker, call: Call) -> None:
    if asker.current_session().run:
        raise Refusal("mode-breach", "A background run may not start or apply other runs.")
    decision = (await authorize(call, asker).wait_async()).decision
    if decision.decision != "allow":
        raise Refusal("mode-breach", decision.reason)
