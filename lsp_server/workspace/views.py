"""Results as JSON, the same in the protocol and on the command line."""

import time
from typing import Any

from lsp_server.model import routing
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.modes import Mode
from lsp_server.store.approvals import Approval
from lsp_server.store.runs import Run
from lsp_server.workspace import decisions, instructions
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.session import Session
from lsp_server.workspace.workspace import Workspace

Json = dict[str, Any]


def uri(path: str) -> str:
    from pathlib import Path  # slow to import, and `status` is run from shell prompts

    return Path(path).as_uri()


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03}Z"


def mode(catalog: Catalog, mode: Mode) -> Json:
    return _mode(catalog, mode, mode.path and uri(mode.path))


def modes(catalog: Catalog, *, everything: bool = False) -> list[Json]:
    shown = catalog.all if everything else catalog.listed
    uris = {path: path and uri(path) for path in {mode.path for mode in shown}}
    return [_mode(catalog, mode, uris[mode.path]) for mode in shown]


def _mode(catalog: Catalog, mode: Mode, uri: str | None) -> Json:
    definition = mode.definition()
    del definition["rulesFiles"]  # they are long, and `modes/instructions` has them
    return definition | {
        "source": mode.source,
        "uri": uri,
        "protected": mode.slug in PROTECTED,
        "listed": mode.listed,
        "stale": mode.stale,
        "trusted": mode.trusted,
        "unavailable": mode.unavailable,
        "actionId": f"agentModes.switch.{mode.slug}",
        "keybinding": catalog.keybindings.get(mode.slug),
        "userKeybinding": catalog.user_keybindings.get(mode.slug),
    }


def session(workspace: Workspace, session: Session) -> Json:
    seen = session.agent_seen
    return {
        "workspace": uri(workspace.root),
        "session": session.name,
        "mode": mode(workspace.catalog, session.mode),
        "fellBackFrom": session.fell_back_from,
        "missedRequest": session.missed_request,
        "traceFile": instructions.trace_file(workspace, session),
        "agentSeen": seen and {"name": seen.name, "at": timestamp(seen.at)},
    }


def sessions(workspace: Workspace) -> Json:
    return {"sessions": [session(workspace, each) for each in workspace.state().sessions.values()]}


def tools(workspace: Workspace, session: Session) -> Json:
    available = decisions.available_tools(workspace, session)
    return {"mode": session.mode.slug, "tools": [tool._asdict() for tool in available]}


def briefing(workspace: Workspace, session: Session) -> Json:
    text, sources = instructions.instructions(workspace, session)
    return {"text": text, "sources": [uri(path) for path in sources]}


def approval(approval: Approval) -> Json:
    return {
        "id": approval.id,
        "kind": approval.kind,
        "workspace": uri(approval.workspace),
        "session": approval.session,
        "asker": approval.asker,
        "title": approval.title,
        "reason": approval.reason,
        "grants": list(approval.grants),
        "expiresAt": timestamp(approval.expires_at),
    }


def approvals(workspace: Workspace) -> Json:
    return {"approvals": [approval(each) for each in workspace.state().pending]}


def files(workspace: Workspace) -> Json:
    return {
        "project": uri(workspace.file_for("project")),
        "global": uri(workspace.file_for("global")),
        "settings": uri(workspace.host.folders.settings_files[0]),
    }


def run(workspace: Workspace, run: Run) -> Json:
    session = workspace.state().sessions.get(run.session)
    return {
        "id": run.id,
        "name": run.name,
        "status": run.status,
        "cause": run.cause,
        "mode": session.chosen if session else run.mode,
        "agent": run.agent,
        "model": run.model,
        "workspace": uri(run.workspace),
        "session": run.session,
        "branch": run.branch,
        "worktree": run.worktree,
        "pullRequest": run.pull_request,
        "createdAt": timestamp(run.created_at),
    }


def models(workspace: Workspace, mode: Mode) -> Json:
    settings = workspace.catalog.settings
    usable = routing.usable_models(settings, mode.slug)
    listed = [{"name": name, "canPlan": can_plan, "hasMax": has_max} for name, can_plan, has_max in usable]
    return {"mode": mode.slug, "models": listed, "model": routing.chosen_model(settings, mode)}


def route(workspace: Workspace) -> Json:
    url, region, is_private = routing.route(workspace.catalog.settings)
    return {"url": url, "region": region, "isOnPrivacyPod": is_private}
