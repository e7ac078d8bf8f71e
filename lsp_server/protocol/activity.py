"""Converting logged events to what clients show."""

from contextlib import suppress
from functools import lru_cache

from lsp_server.approvals import exceptions, requests
from lsp_server.authoring.outline import offset_of_limit
from lsp_server.mode_files import builtins_file
from lsp_server.model import limits, tools
from lsp_server.model.decoding import decode
from lsp_server.model.events import Event, EventDetails, LimitPlace
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line
from lsp_server.protocol import prompts
from lsp_server.protocol.results import EventView, PlaceView
from lsp_server.protocol.times import timestamp
from lsp_server.system import disk
from lsp_server.system.paths import below, uri_of
from lsp_server.workspace.workspace import Workspace

_LIVES = {"once": "once", "timed": "for a time", "always": "always"}
_RESULTS = {"ran": ", and it ran", "failed": ", and it failed", "not-run": ", but the agent did not run it"}


def view(workspace: Workspace, event: Event) -> EventView:
    details = event.details
    text, name = text_of(workspace, event), details.get("asker") or details.get("name")
    asked = requests.find(workspace, details["id"]) if event.kind == "outcome" else None
    summary = asked.action if asked else text
    if event.kind in ("denial", "call"):
        summary = _action(event, 120)
    return {
        "id": str(event.id),
        "at": timestamp(event.at),
        "workspace": uri_of(event.workspace),
        "session": event.session,
        "kind": event.kind,
        "text": text,
        "agent": details.get("agent"),
        "agentName": name,
        "who": name and prompts.who(workspace, name, details.get("agent"), event.workspace),
        "tool": details.get("tool"),
        "paths": details.get("paths", []),
        "command": details.get("command"),
        "decision": "deny" if event.kind == "denial" else details.get("decision"),
        "rule": details.get("rule"),
        "result": details.get("result"),
        "exitCode": details.get("exit_code"),
        "outcome": details.get("outcome"),
        "summary": summary,
        "reason": details.get("reason") or (asked and asked.reason) or None,
        "canAllowOnce": event.kind == "denial" and exceptions.is_open(workspace, event.id),
        "limit": _place(workspace, details["limit"]) if "limit" in details else None,
    }


def _action(call: Event, limit: int) -> str:
    """Return what a call does, as in `edit src/a.py` or `run npm test`. The settings may keep its text out."""
    details, tool = call.details, call.details["tool"]
    if command := details.get("command"):
        return f"run {one_line(command, limit)}"
    if server := details.get("server"):
        return f"use {server} through MCP"
    if paths := [below(path, call.workspace) or path for path in details.get("paths", ())]:
        verb = tools.verb_of(tool) or f"use {tool} on"
        return f"{verb} {one_line(', '.join(paths), limit)}"
    if tool in tools.GROUPS["edit"]:
        return f"{tools.verb_of(tool)} a file"
    return "run a command" if tool == "execute_command" else f"use {tool}"


def _place(workspace: Workspace, limit: LimitPlace) -> PlaceView | None:
    with suppress(OSError, Refusal):
        path = limit["file"] or builtins_file.written(workspace.process.folders)
        text = decode(disk.read(path, limits.FILE_BYTES)).text
        offset = _offset_of(text, limit["mode"], tuple(limit["texts"]))
        return {"uri": uri_of(path), "line": text.count("\n", 0, offset)}
    return None


# Most denials come from a few limits.
_offset_of = lru_cache(maxsize=16)(offset_of_limit)


def text_of(workspace: Workspace, event: Event) -> str:
    """Return an event as one line of the log."""
    details = event.details
    match event.kind:
        case "agent":
            return f"{_who(details)} connected"
        case "widened":
            condition = ", once the user accepts it" if details.get("is_retained") else ""
            return f"{details['mode']} now grants more{condition}: {'; '.join(details['gains'])}"
        case "loosened" | "breach" | "discard" | "undo" | "unrecorded":
            return details["text"]
        case "run":
            return f"run {details['id']} is {details['status']}"
        case "denial":
            return f"denied {_who(details)}: {_action(event, 300)} ({details['rule']}) {details['reason']}".strip()
        case "call":
            is_left = (details.get("decision"), details["rule"]) == ("ask", "needs-approval")
            why = "left to its own permissions" if is_left else details["rule"]
            return f"passed {_who(details)}: {_action(event, 300)} ({why}){_result(details)}"
        case "exception" if "denial" in details:
            life = _LIVES[details.get("life", "once")]
            return f"the user allowed {_who(details)} the call of denial {details['denial']}, {life}"
        case "exception":
            return f"the user allowed calls like that of {_who(details)}, until the mode changes"
        case "revoked":
            return f"the user revoked grant {details['denial']}"
        case "switch":
            return f"switched from {details['previous']} to {details['mode']} ({_cause(details)})"
        case "outcome" if approval := requests.find(workspace, details["id"]):
            return f"request {approval.id} ended: {details['outcome']} ({approval.asker} asked to {approval.action})"
        case "outcome":
            return f"request {details['id']} ended: {details['outcome']}"
        case "request" if approval := requests.find(workspace, details["id"]):
            line = f"request {approval.id} from {approval.asker}: {approval.title} {approval.reason}"
            return line.strip(": ")
        case "request":
            return f"request {details['id']} from an agent"


def _result(call: EventDetails) -> str:
    if (code := call.get("exit_code")) is not None:
        return f", and it exited with {code}"
    return _RESULTS[call["result"]] if "result" in call else ""


def _who(details: EventDetails) -> str:
    return details.get("asker") or details.get("name") or "an agent"


def _cause(switch: EventDetails) -> str:
    match switch["cause"]:
        case "user" if switch.get("agent"):
            return f"by the user, for {_who(switch)}"
        case "user":
            return "by the user"
        case "agent":
            return f"asked for by {_who(switch)}"
        case cause:
            return cause
