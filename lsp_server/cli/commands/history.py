"""`agent-modes log`: what has happened in a workspace."""

import json
import time
from argparse import Namespace
from contextlib import suppress

from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json
from lsp_server.conversations.history import EventFilter
from lsp_server.model.events import Event
from lsp_server.model.sessions import short_id
from lsp_server.model.words import one_line
from lsp_server.protocol import activity, messages
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace


@in_workspace
def log(workspace: Workspace, arguments: Namespace) -> None:
    wanted = EventFilter(arguments.agent, arguments.named_session, arguments.since)
    if arguments.json and not arguments.follow:
        events = wanted.selected(workspace, workspace.events_after(0))
        print_json({"events": [activity.view(workspace, event) for event in events]})
        return
    latest = 0
    with suppress(KeyboardInterrupt):
        while True:
            if events := workspace.events_after(latest):
                latest = events[-1].id
            for event in wanted.selected(workspace, events):
                print(_line(workspace, event, as_json=arguments.json), flush=True)
            if not arguments.follow:
                break
            time.sleep(POLL_SECONDS)
            workspace.state()  # records any deadline that has passed


def _line(workspace: Workspace, event: Event, *, as_json: bool) -> str:
    if as_json:
        return json.dumps(activity.view(workspace, event))
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.at))
    where = one_line(event.session) + messages.place(workspace, event.workspace, " in ")
    if agent := event.details.get("agent"):
        where += f"  {short_id(agent)}"
    return f"{event.id:>4}  {when}  {where}  {activity.text_of(workspace, event)}"
