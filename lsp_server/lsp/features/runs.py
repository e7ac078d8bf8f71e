"""The requests about background runs."""

from typing import Literal

from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import views
from lsp_server.protocol.params import (
    FollowUpParams,
    Params,
    RunFileParams,
    RunLogsParams,
    RunParams,
    StartRunParams,
    TakeRunParams,
)
from lsp_server.protocol.results import (
    DiffView,
    LogsView,
    RunChoicesView,
    RunFilesView,
    RunFileView,
    RunOutcomeView,
    RunsView,
    RunView,
    VersionsView,
)
from lsp_server.runs import lifecycle, results, transcript
from lsp_server.workspace.workspace import Workspace

_CHANGES: dict[str, Literal["added", "deleted"]] = {"A": "added", "D": "deleted"}


def register(server: ModesServer) -> None:
    @server.request("modes/runs/prepare")
    async def prepare(workspace: Workspace, params: Params) -> RunChoicesView:
        uncommitted = await lifecycle.prepare(workspace)
        modes = sorted(
            views.modes(workspace.state().catalog)["modes"],
            key=lambda mode: mode["slug"] != lifecycle.DEFAULT_MODE,
        )
        return {"modes": modes, "uncommitted": uncommitted}

    @server.request("modes/runs/start")
    async def start(workspace: Workspace, params: StartRunParams) -> RunsView:
        task = lifecycle.Task(
            prompt=params.prompt,
            agent=params.agent,
            mode=params.mode,
            models=params.models or (),
            runs_each=1 if params.count is None else params.count,
            allow=params.allow or (),
            include_uncommitted=bool(params.include_uncommitted),
        )
        return views.runs(workspace, await lifecycle.start(workspace, task))

    @server.request("modes/runs/list")
    def list_runs(workspace: Workspace, params: Params) -> RunsView:
        return views.runs(workspace, lifecycle.listing(workspace))

    @server.request("modes/runs/show")
    def show(workspace: Workspace, params: RunParams) -> RunView:
        return views.run(workspace, lifecycle.find(workspace, params.id))

    @server.request("modes/runs/logs")
    def logs(workspace: Workspace, params: RunLogsParams) -> LogsView:
        run = lifecycle.find(workspace, params.id)
        lines, offset = transcript.read(run, params.offset or 0)
        return {
            "lines": [{"kind": kind, "text": text} for kind, text in lines],
            "offset": offset,
            "status": run.status,
        }

    @server.request("modes/runs/followUp")
    async def follow_up(workspace: Workspace, params: FollowUpParams) -> RunView:
        return views.run(workspace, await lifecycle.follow_up(workspace, params.id, params.prompt))

    @server.request("modes/runs/pause")
    async def pause(workspace: Workspace, params: RunParams) -> RunView:
        return views.run(workspace, await lifecycle.pause(workspace, params.id))

    @server.request("modes/runs/resume")
    async def resume(workspace: Workspace, params: RunParams) -> RunView:
        return views.run(workspace, await lifecycle.follow_up(workspace, params.id, None))

    @server.request("modes/runs/diff")
    async def diff(workspace: Workspace, params: RunParams) -> DiffView:
        patch = await results.diff(lifecycle.find(workspace, params.id))
        return {"diff": patch.decode(errors="replace")}

    @server.request("modes/runs/files")
    async def files(workspace: Workspace, params: RunParams) -> RunFilesView:
        changed = await results.changed_files(workspace, lifecycle.find(workspace, params.id))
        return {"files": [_file_view(file) for file in changed]}

    @server.request("modes/runs/file")
    async def file(workspace: Workspace, params: RunFileParams) -> VersionsView:
        before, after = await results.versions(lifecycle.find(workspace, params.id), params.path)
        return {"before": before, "after": after}

    @server.request("modes/runs/apply")
    async def apply(workspace: Workspace, params: TakeRunParams) -> RunOutcomeView:
        run, message = await results.apply(workspace, params.id, allow_protected=bool(params.allow_protected))
        return {**views.run(workspace, run), "message": message}

    @server.request("modes/runs/pr")
    async def pull_request(workspace: Workspace, params: TakeRunParams) -> RunView:
        run = await results.pull_request(workspace, params.id, allow_protected=bool(params.allow_protected))
        return views.run(workspace, run)

    @server.request("modes/runs/archive")
    async def archive(workspace: Workspace, params: RunParams) -> RunOutcomeView:
        run, message = await results.archive(workspace, params.id)
        return {**views.run(workspace, run), "message": message}


def _file_view(file: results.ChangedFile) -> RunFileView:
    return {
        "path": file.path,
        "change": _CHANGES.get(file.how, "changed"),
        "isProtected": file.decision.rule == "protected",
        "isDenied": file.decision.decision == "deny",
    }
