"""`agent-modes log`."""

import json
import time
from argparse import Namespace
from contextlib import suppress

from lsp_server.cli import YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json
from lsp_server.model.words import one_line
from lsp_server.store import events
from lsp_server.workspace import asking, views
from lsp_server.workspace.workspace import Workspace


@in_workspace
def log(workspace: Workspace, arguments: Namespace) -> int:
    past = events.after(workspace.database, workspace.root, 0)
    if arguments.json and not arguments.follow:
        print_json({"events": [_as_json(workspace, event) for event in past]})
        return YES
    latest = 0
    with suppress(KeyboardInterrupt):
        while True:
            for event in past:
                when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.at))
                line = f"{when}  {one_line(event.session)}  {_in_words(workspace, event)}"
                print(json.dumps(_as_json(workspace, event)) if arguments.json else line, flush=True)
                latest = event.id
            if not arguments.follow:
                break
            time.sleep(asking.POLL_SECONDS)
            workspace.state()
            past = events.after(workspace.database, workspace.root, latest)
    return YES


def _as_json(workspace: Workspace, event: events.Event) -> views.Json:
    return {
        "at": views.timestamp(event.at),
        "session": event.session,
        "kind": event.kind,
        "text": _in_words(workspace, event),
    }


def _in_words(workspace: Workspace, event: events.Event) -> str:
    details = event.details
    if event.kind == "agent":
        return f"{details['name']} connected"
    if event.kind == "widened":
        return f"{details['mode']} now grants more: {'; '.join(details['gains'])}"
    if event.kind == "run":
        return f"run {details['id']} is {details['status']}"
    if event.kind == "denial":
        return f"denied {details['asker']} {details['tool']} ({details['rule']}) {details['reason']}".strip()
    if event.kind == "switch":
        causes = {
            "user": "by the user",
            "agent": f"asked for by {details.get('asker')}",
            "fallback": "fallback",
            "restored": "restored",
        }
        return f"switched from {details['previous']} to {details['mode']} ({causes[details['cause']]})"
    approval = asking.find(workspace, details["id"])
    asker, title = (approval.asker, approval.title) if approval else ("An agent", "")
    if event.kind == "request":
        return f"request {details['id']} from {asker}: {title} {approval.reason if approval else ''}".strip(
            ": "
        )
    return f"request {details['id']} ended: {details['outcome']}"
