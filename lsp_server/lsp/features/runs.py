"""The requests about background runs, models and routes."""

from lsp_server.lsp.features import params as p
from lsp_server.lsp.features.routes import Request, Routes
from lsp_server.runs import lifecycle, results, transcript
from lsp_server.workspace import decisions, views
from lsp_server.workspace.views import Json

routes = Routes()


@routes.on("modes/models")
def models(request: Request, params: p.AnyModeParams) -> Json:
    return views.models(
        request.workspace, decisions.in_mode(request.workspace, request.session, params.mode).mode
    )


@routes.on("modes/route")
def route(request: Request, params: p.Params) -> Json:
    return views.route(request.workspace)


@routes.on("modes/runs/start")
async def start(request: Request, params: p.StartRunParams) -> Json:
    task = lifecycle.Task(
        prompt=params.prompt,
        agent=params.agent,
        mode=params.mode,
        models=params.models or (),
        runs_each=1 if params.count is None else params.count,
        allow=params.allow or (),
        include_uncommitted=bool(params.include_uncommitted),
    )
    return {
        "runs": [views.run(request.workspace, run) for run in await lifecycle.start(request.workspace, task)]
    }


@routes.on("modes/runs/list")
def list_runs(request: Request, params: p.Params) -> Json:
    return {"runs": [views.run(request.workspace, run) for run in lifecycle.listing(request.workspace)]}


@routes.on("modes/runs/show")
def show(request: Request, params: p.RunParams) -> Json:
    return views.run(request.workspace, lifecycle.find(request.workspace, params.id))


@routes.on("modes/runs/logs")
def logs(request: Request, params: p.RunLogsParams) -> Json:
    run = lifecycle.find(request.workspace, params.id)
    lines, offset = transcript.read(run, params.offset or 0)
    return {"lines": [line._asdict() for line in lines], "offset": offset, "status": run.status}


@routes.on("modes/runs/followUp")
async def follow_up(request: Request, params: p.FollowUpParams) -> Json:
    return views.run(
        request.workspace, await lifecycle.follow_up(request.workspace, params.id, params.prompt)
    )


@routes.on("modes/runs/pause")
async def pause(request: Request, params: p.RunParams) -> Json:
    return views.run(request.workspace, await lifecycle.pause(request.workspace, params.id))


@routes.on("modes/runs/resume")
async def resume(request: Request, params: p.RunParams) -> Json:
    return views.run(request.workspace, await lifecycle.follow_up(request.workspace, params.id, None))


@routes.on("modes/runs/diff")
async def diff(request: Request, params: p.RunParams) -> Json:
    return {
        "diff": (await results.diff(lifecycle.find(request.workspace, params.id))).decode(errors="replace")
    }


@routes.on("modes/runs/apply")
async def apply(request: Request, params: p.TakeRunParams) -> Json:
    run = await results.apply(request.workspace, params.id, allow_protected=bool(params.allow_protected))
    return views.run(request.workspace, run)


@routes.on("modes/runs/pr")
async def pull_request(request: Request, params: p.TakeRunParams) -> Json:
    run = await results.pull_request(
        request.workspace, params.id, allow_protected=bool(params.allow_protected)
    )
    return views.run(request.workspace, run)


@routes.on("modes/runs/archive")
async def archive(request: Request, params: p.RunParams) -> Json:
    return views.run(request.workspace, await results.archive(request.workspace, params.id))
