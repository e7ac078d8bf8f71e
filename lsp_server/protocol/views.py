"""From our values to the protocol's results."""

from collections.abc import Sequence

from lsp_server.approvals import missed
from lsp_server.approvals.switches import SwitchResult
from lsp_server.catalog.catalog import Catalog
from lsp_server.conversations import roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.enforcement import instructions
from lsp_server.enforcement.available_tools import available_tools
from lsp_server.model import routing
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.modes import Mode
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Decision
from lsp_server.protocol import messages, prompts, results
from lsp_server.protocol.times import timestamp
from lsp_server.system.paths import uri_of
from lsp_server.workspace import trust
from lsp_server.workspace.workspace import Workspace


def mode(catalog: Catalog, mode: Mode) -> results.ModeView:
    """Describe a mode. Its rules files are left out: they are long, and `modes/instructions` has them."""
    allowed_servers = mode.allowed_mcp_servers
    return {
        "slug": mode.slug,
        "extends": next(iter(mode.ancestors), None),
        "name": mode.name,
        "description": mode.description,
        "roleDefinition": mode.role_definition,
        "whenToUse": mode.when_to_use,
        "customInstructions": mode.custom_instructions,
        "groups": [group.definition() for group in mode.groups],
        "autoRun": mode.auto_run,
        "fullAutoRun": mode.full_auto_run,
        "enabledTools": list(mode.enabled_tools),
        "enabledMcpServers": list(mode.enabled_mcp_servers),
        "allowedMcpServers": None if allowed_servers is None else list(allowed_servers),
        "deny": mode.deny.definition(),
        "ask": mode.deny.asked.definition(),
        "icon": mode.icon,
        "color": mode.color,
        "model": mode.model,
        "useMax": mode.use_max,
        "thinkingLevel": mode.thinking_level,
        "autoFix": mode.auto_fix,
        "shouldAutoApplyIfNoEditTool": mode.auto_apply,
        "source": mode.source,
        "uri": mode.path and uri_of(mode.path),
        "protected": mode.slug in PROTECTED,
        "listed": mode.listed,
        "stale": mode.stale,
        "trusted": mode.trusted,
        "trustFlag": mode.awaits_trust,
        "unavailable": mode.unavailable,
        "actionId": f"agentModes.switch.{mode.slug}",
        "keybinding": catalog.keybindings.get(mode.slug),
        "userKeybinding": catalog.user_keybindings.get(mode.slug),
    }


def modes(catalog: Catalog, *, everything: bool = False) -> results.ModesView:
    shown = catalog.all if everything else catalog.listed
    return {"modes": [mode(catalog, each) for each in shown]}


def session(workspace: Workspace, session: Session) -> results.SessionView:
    seen = session.agent_seen
    return {
        "workspace": uri_of(workspace.root),
        "session": session.name,
        "mode": mode(workspace.state().catalog, session.mode),
        "fellBackFrom": session.fell_back_from,
        "missedRequest": missed.latest_switch(workspace, session.name),
        "traceFile": instructions.trace_file(workspace, session),
        "agentSeen": {"name": seen.name, "at": timestamp(seen.at)} if seen else None,
        "inheritedFrom": session.inherited_from and uri_of(session.inherited_from),
        "notices": messages.notices(workspace, session),
    }


def sessions(workspace: Workspace) -> results.SessionsView:
    return {"sessions": [session(workspace, each) for each in roster.sessions_in_use(workspace)]}


def switch_result(result: SwitchResult) -> results.SwitchResultView:
    return {"outcome": result.outcome, "mode": result.mode, "message": result.message}


def tools(workspace: Workspace, session: Session) -> results.ToolsView:
    return {
        "mode": session.mode.slug,
        "tools": [
            {
                "name": tool.name,
                "group": tool.group,
                "decision": tool.decision,
                "restriction": tool.restriction,
            }
            for tool in available_tools(workspace.state(), session)
        ],
    }


def decision(decision: Decision) -> results.DecisionView:
    return {
        "decision": decision.decision,
        "rule": decision.rule,
        "reason": decision.reason,
        "mode": decision.mode,
        "mandatory": decision.mandatory,
        "confined": decision.confined,
    }


def instructions_for(workspace: Workspace, session: Session) -> results.InstructionsView:
    text, sources = instructions.instructions(workspace, session)
    return {"text": text, "sources": [uri_of(path) for path in sources]}


def trust_preview(workspace: Workspace) -> results.TrustPreviewView:
    return {
        "modes": [
            {
                "slug": mode.slug,
                "title": mode.title,
                "gains": gains,
                "standing": mode.awaits_trust or ("trusted" if mode.trusted else "untrusted"),
                "text": messages.trust_gains(gains),
            }
            for mode, gains in trust.candidates(workspace)
        ],
        "basis": trust.basis(workspace),
    }


def accepted(lifted: list[str]) -> results.AcceptedView:
    return {"lifted": lifted, "message": messages.accepted(lifted)}


def files(workspace: Workspace) -> results.FilesView:
    return {
        "project": uri_of(workspace.file_for("project")),
        "global": uri_of(workspace.file_for("global")),
        "settings": uri_of(workspace.process.folders.settings_files[0]),
    }


def agents(workspace: Workspace, agents: Sequence[ListedAgent]) -> results.AgentsView:
    return {
        "agents": [
            {
                "id": conversation.id or "",
                "name": conversation.agent,
                "workspace": uri_of(conversation.workspace),
                "session": session.name,
                "mode": session.mode.slug,
                "folder": conversation.folder,
                "title": conversation.title,
                "lastSeen": timestamp(conversation.last_seen),
                "modeTitle": session.mode.title,
                "place": messages.place(workspace, conversation.folder),
                "status": conversation.status,
                "parent": roster.parent_among(agents, conversation),
                "type": conversation.origin.type if conversation.origin else None,
                "changedFiles": changed_files,
                "hasOwnMode": conversation.has_own_mode and not conversation.origin,
                "who": prompts.who(workspace, conversation.agent, conversation.id, conversation.workspace),
            }
            for conversation, session, changed_files in agents
        ]
    }


def run(workspace: Workspace, run: Run) -> results.RunView:
    session = workspace.state().session(run.session)
    return {
        "id": run.id,
        "name": run.name,
        "status": run.status,
        "cause": run.cause,
        "mode": session.chosen if session else run.mode,
        "agent": run.agent,
        "model": run.model,
        "workspace": uri_of(run.workspace),
        "session": run.session,
        "branch": run.branch,
        "worktree": run.worktree,
        "pullRequest": run.pull_request,
        "createdAt": timestamp(run.created_at),
        "notice": run.notice,
        "wasApplied": run.was_applied,
    }


def runs(workspace: Workspace, runs: Sequence[Run]) -> results.RunsView:
    return {"runs": [run(workspace, each) for each in runs]}


def models(workspace: Workspace, mode: Mode) -> results.ModelsView:
    settings = workspace.state().settings
    return {
        "mode": mode.slug,
        "models": [
            {"name": model.name, "canPlan": model.can_plan, "hasMax": model.has_max}
            for model in routing.usable_models(settings, mode.slug)
        ],
        "model": routing.chosen_model(settings, mode),
    }


def route(workspace: Workspace) -> results.RouteView:
    url, region, is_private = routing.route(workspace.state().settings)
    return {"url": url, "region": region, "isOnPrivacyPod": is_private}
