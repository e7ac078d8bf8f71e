"""Where the limit behind a denial is written."""

from lsp_server.model.events import LimitPlace
from lsp_server.model.rules import Rule
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Decision

# The keys that may hold a rule's limit. The first that a mode has is taken.
_KEYS: dict[Rule, list[str]] = {
    "not-in-mode": ["enabledTools", "groups"],
    "file-restricted": ["fileRegex", "groups"],
    "regex-timeout": ["fileRegex"],
    "command-restricted": ["allowedCommands", "deniedCommands"],
    "server-restricted": ["allowedMcpServers", "enabledMcpServers"],
}


def limit_behind(session: Session, decision: Decision) -> LimitPlace | None:
    if source := decision.denied_by:
        slug = session.mode.slug if source.holder == "mode" else None
        return LimitPlace(file=source.file, mode=slug, texts=[*filter(None, [decision.pattern]), "deny"])
    if decision.decision == "deny" and decision.rule in _KEYS:
        mode = session.deciders[-1] if session.fell_back_from else session.mode
        return LimitPlace(file=mode.path, mode=mode.slug, texts=_KEYS[decision.rule])
    return None
