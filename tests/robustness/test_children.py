"""An agent's children end with its run, on every system."""

import subprocess
import sys

import pytest

from lsp_server.system.locks import Presence
from tests.support.site import eventually

GRANDCHILD = """
import sys, time
from lsp_server.system.locks import Presence
presence = Presence(sys.argv[1])
print(presence.announce(), flush=True)
time.sleep(600)
"""
SUPERVISOR = """
import asyncio, os, subprocess, sys
from lsp_server.runs.processes import kept_process

async def main():
    agent = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    async with kept_process([*agent, *sys.argv[1:]], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        print((await process.stdout.readline()).decode().strip(), flush=True)
        if input() == "crash":
            os._exit(1)
    input()

asyncio.run(main())
"""


@pytest.mark.parametrize("ending", ["finish", "crash"])
def test_grandchild_ends(site, ending):
    command = [sys.executable, "-c", SUPERVISOR, sys.executable, "-c", GRANDCHILD, site.state]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    supervisor = site.enter_context(subprocess.Popen(command, env=site.environment, **pipes))
    site.callback(supervisor.kill)
    token, presence = supervisor.stdout.readline().strip(), Presence(str(site.state))
    assert presence.is_alive(token)
    print(ending, file=supervisor.stdin, flush=True)
    eventually(lambda: not presence.is_alive(token))
