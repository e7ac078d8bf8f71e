"""The requests about background runs, models and routes."""

from typing import Literal

from lsp_server.enforcement import checking
from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import views
from lsp_server.protocol.params import (
    AnyModeParams,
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
    ModelsView,
    RouteView,
    RunChoicesView,
    RunFilesView,
    RunFileView,
    RunOutcomeView,
    RunsView,
    RunView,
    VersionsView,
)
from lsp_server.runs import lifecycle, results, transcript

_CHANGES: dict[str, Literal["added", "deleted"]] = {"A": "added", "D": "deleted"}


def register(server: ModesServer) -> None:
    @server.feature("modes/models")
    def models(params: AnyModeParams) -> ModelsView:
        workspace, name = server.scope_of(params)
        return views.models(workspace, checking.in_mode(workspace, name, params.mode).mode)

    @server.feature("modes/route")
    def route(params: Params) -> RouteView:
        workspace, _ = server.scope_of(params)
        return views.route(workspace)

    @server.feature("modes/runs/prepare")
    async def prepare(params: Params) -> RunChoicesView:
        workspace, _ = server.scope_of(params)
        uncommitted = await lifecycle.prepare(workspace)
        modes = sorted(
            views.modes(workspace.state().catalog)["modes"],
            key=lambda mode: mode["slug"] != lifecycle.DEFAULT_MODE,
        )
        return {"modes": modes, "uncommitted": uncommitted}

    @server.feature("modes/runs/start")
    async def start(params: StartRunParams) -> RunsView:
        workspace, _ = server.scope_of(params)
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

    @server.feature("modes/runs/list")
    def list_runs(params: Params) -> RunsView:
        workspace, _ = server.scope_of(params)
        return views.runs(workspace, lifecycle.listing(workspace))

    @server.feature("modes/runs/show")
    def show(params: RunParams) -> RunView:
        workspace, _ = server.scope_of(params)
        return views.run(workspace, lifecycle.find(workspace, params.id))

    @server.feature("modes/runs/logs")
    def logs(params: RunLogsParams) -> LogsView:
        workspace, _ = server.scope_of(params)
        run = lifecycle.find(workspace, params.id)
        lines, offset = transcript.read(run, params.offset or 0)
        return {
            "lines": [{"kind": kind, "text": text} for kind, text in lines],
            "offset": offset,
            "status": run.status,
        }

    @server.feature("modes/runs/followUp")
    async def follow_up(params: FollowUpParams) -> RunView:
        workspace, _ = server.scope_of(params)
        return views.run(workspace, await lifecycle.follow_up(workspace, params.id, params.prompt))

    @server.feature("modes/runs/pause")
    async def pause(params: RunParams) -> RunView:
        workspace, _ = server.scope_of(params)
        return views.run(workspace, await lifecycle.pause(workspace, params.id))

    @server.feature("modes/runs/resume")
    async def resume(params: RunParams) -> RunView:
        workspace, _ = server.scope_of(params)
        return views.run(workspace, await lifecycle.follow_up(workspace, params.id, None))

    @server.feature("modes/runs/diff")
    async def diff(params: RunParams) -> DiffView:
        workspace, _ = server.scope_of(params)
        patch = await results.diff(lifecycle.find(workspace, params.id))
        return {"diff": patch.decode(errors="replace")}

    @server.feature("modes/runs/files")
    async def files(params: RunParams) -> RunFilesView:
        workspace, _ = server.scope_of(params)
        changed = await results.changed_files(workspace, lifecycle.find(workspace, params.id))
        return {"files": [_file_view(file) for file in changed]}

    @server.feature("modes/runs/file")
    async def file(params: RunFileParams) -> VersionsView:
        workspace, _ = server.scope_of(params)
        before, after = await results.versions(lifecycle.find(workspace, params.id), params.path)
        return {"before": before, "after": after}

    @server.feature("modes/runs/apply")
    async def apply(params: TakeRunParams) -> RunOutcomeView:
        workspace, _ = server.scope_of(params)
        run, message = await results.apply(workspace, params.id, allow_protected=bool(params.allow_protected))
        return {**views.run(workspace, run), "message": message}

    @server.feature("modes/runs/pr")
    async def pull_request(params: TakeRunParams) -> RunView:
        workspace, _ = server.scope_of(params)
        run = await results.pull_request(workspace, params.id, allow_protected=bool(params.allow_protected))
        return views.run(workspace, run)

    @server.feature("modes/runs/archive")
    async def archive(params: RunParams) -> RunOutcomeView:
        workspace, _ = server.scope_of(params)
        run, message = await results.archive(workspace, params.id)
        return {**views.run(workspace, run), "message": message}


def _file_view(file: results.ChangedFile) -> RunFileView:
    return {
        "path": file.path,
        "change": _CHANGES.get(file.how, "changed"),
        "isProtected": file.decision.rule == "protected",
        "isDenied": file.decision.decision == "deny",
    }
