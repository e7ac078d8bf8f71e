"""`agent-modes log`: what has happened in a workspace."""

import json
import time
from argparse import Namespace
from contextlib import suppress

from lsp_server.cli.exit_codes import YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json
from lsp_server.model.events import Event
from lsp_server.model.words import one_line
from lsp_server.protocol import views
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace


@in_workspace
def log(workspace: Workspace, arguments: Namespace) -> int:
    if arguments.json and not arguments.follow:
        print_json({"events": [views.event(workspace, event) for event in workspace.events_after(0)]})
        return YES
    latest = 0
    with suppress(KeyboardInterrupt):
        while True:
            for event in workspace.events_after(latest):
                print(_line(workspace, event, as_json=arguments.json), flush=True)
                latest = event.id
            if not arguments.follow:
                break
            time.sleep(POLL_SECONDS)
            workspace.state()  # records any deadline that has passed
    return YES


def _line(workspace: Workspace, event: Event, *, as_json: bool) -> str:
    view = views.event(workspace, event)
    if as_json:
        return json.dumps(view)
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.at))
    return f"{when}  {one_line(event.session)}  {view['text']}"
