"""Requests and grants as the protocol's results."""

from lsp_server.approvals import exceptions, grants, missed
from lsp_server.model.approvals import Approval, Preview
from lsp_server.model.denials import Grant
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import capitalized, without_controls
from lsp_server.protocol import prompts, results
from lsp_server.protocol.times import Time, timestamp
from lsp_server.system.paths import uri_of
from lsp_server.workspace.workspace import Workspace


def approval(workspace: Workspace, approval: Approval) -> results.ApprovalView:
    return {
        "id": approval.id,
        "kind": approval.kind,
        "workspace": uri_of(approval.workspace),
        "session": approval.session,
        "asker": approval.asker,
        "title": approval.title or f"{capitalized(approval.action)}?",
        "reason": approval.reason,
        "grants": list(approval.grants),
        "expiresAt": timestamp(approval.expires_at),
        "agent": approval.conversation,
        "who": prompts.asker_of(workspace, approval),
        "prompt": prompts.prompt(workspace, approval),
        "choices": prompts.choices(workspace, approval),
        "preview": _preview(approval.preview),
    }


def approvals(workspace: Workspace) -> results.ApprovalsView:
    return {
        "approvals": [approval(workspace, each) for each in workspace.pending()],
        "missed": [approval(workspace, each) for each in missed.listed(workspace)],
    }


def allow_once(workspace: Workspace, id: str | None) -> results.ExceptionView:
    grant = exceptions.allow(workspace, exceptions.find(workspace, id))
    return {
        "id": str(grant.id),
        "expiresAt": timestamp(grant.expires_at or 0),
        "message": _told(workspace, grant),
    }


def allow(workspace: Workspace, id: str | None, seconds: float | None, *, dry_run: bool) -> results.AllowView:
    """Allow a denied call once, or for some seconds."""
    denial = exceptions.find(workspace, id)
    asker = prompts.who(workspace, denial.asker, denial.conversation, denial.workspace)
    view: results.AllowView = {
        "id": str(denial.id),
        "expiresAt": None,
        "message": f"Let {asker} {denial.summary or f'make the call of denial {denial.id}'}?",
        "preview": _preview(denial.preview),
        "basis": None,
    }
    if dry_run:
        exceptions.require_possible(workspace.open_root(denial.workspace).state(), denial, seconds)
        return view
    grant = exceptions.allow(workspace, denial, seconds)
    return {**view, "expiresAt": _expiry(grant), "message": _told(workspace, grant)}


def allow_always(
    workspace: Workspace, id: str | None, basis: str | None, *, dry_run: bool
) -> results.AllowView:
    """Change a file so that a denied call is allowed. The caller holds the saving lock."""
    from lsp_server.mode_files import allowing  # slow to import, and seldom needed

    proposal = allowing.propose(workspace, exceptions.find(workspace, id))
    if basis not in (None, proposal.basis):
        raise Refusal("file-changed", "The file has changed since you saw that change, so look again.")
    if not dry_run:
        allowing.make(workspace, proposal)
    return {
        "id": str(proposal.denial.id),
        "expiresAt": None,
        "message": proposal.effect,
        "preview": {"language": "diff", "text": without_controls(proposal.change.diff())},
        "basis": proposal.basis,
    }


def revoke(workspace: Workspace, id: str, *, dry_run: bool = False) -> results.MessageView:
    """End a grant. The caller holds the saving lock."""
    from lsp_server.mode_files import allowing

    grant = grants.find(workspace, id)
    if dry_run:
        return {"message": f"This would be revoked: {prompts.granted(workspace, grant)}"}
    allowing.revoke(workspace, grant)
    return {"message": f"Revoked: {prompts.granted(workspace, grant)}"}


def all_grants(workspace: Workspace) -> results.GrantsView:
    return {
        "grants": [
            {
                "id": str(grant.id),
                "workspace": uri_of(
                    grant.workspace if workspace.relative_at(grant.workspace) else workspace.root
                ),
                "agent": None if grant.addition else grant.conversation,
                "life": grant.life,
                "expiresAt": _expiry(grant),
                "who": prompts.holder_of(workspace, grant),
                "summary": prompts.action_of(grant),
                "text": prompts.granted(workspace, grant),
            }
            for grant in grants.listed(workspace)
        ]
    }


def _told(workspace: Workspace, grant: Grant) -> str:
    still = (
        " A protected file still asks each time."
        if grant.life == "timed" and grant.rule == "protected"
        else ""
    )
    return f"{prompts.granted(workspace, grant)}{still} Tell it to try again."


def _expiry(grant: Grant) -> Time | None:
    return None if grant.expires_at is None else timestamp(grant.expires_at)


def _preview(preview: Preview | None) -> results.PreviewView | None:
    return {"language": preview.language, "text": preview.text} if preview else None
