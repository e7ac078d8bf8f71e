"""`agent-modes doctor`: check the files, the store and each agent's set-up."""

import importlib.util
import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from lsp_server import __version__
from lsp_server.agents import AGENTS, CONFINED_BY_DEFAULT
from lsp_server.agents.record import Agent
from lsp_server.catalog.neighbours import has_rival_files
from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.opening import recover_apply
from lsp_server.cli.output import print_json, styled
from lsp_server.conversations import roster
from lsp_server.diagnostics.spelling import did_you_mean, nearest_mode
from lsp_server.enforcement.context import can_confine, can_isolate
from lsp_server.install import checkup, presence, versions
from lsp_server.install.installers import setup_for
from lsp_server.install.plan import Plan
from lsp_server.install.target import InstallTarget
from lsp_server.mode_files.agent_files import reading, settings
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted, without_controls
from lsp_server.policy.calls import MatchTimeout
from lsp_server.policy.confinement import need
from lsp_server.protocol import messages, times
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_OTHER_HOSTS = {
    "Roo Code": "rooveterinaryinc.roo-cline",
    "Zoo Code": "zoocodeorganization.zoo-code",
    "Kilo Code": "kilocode.kilo-code",
}
_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


class Finding(NamedTuple):
    status: Literal["ok", "note", "problem"]
    message: str


def doctor(arguments: Namespace) -> int:
    with Host() as host:
        findings = [Finding("ok", f"agent-modes {__version__}, with settings in {host.folders.config}")]
        try:
            workspace = host.workspace(arguments.workspace)
            if recovery := recover_apply(host):
                findings.append(Finding("note", recovery))
            findings += [
                *_files(workspace),
                *_programs(host),
                *_confinement(workspace),
                *_agents(workspace),
                *_session(workspace, arguments.session),
            ]
            findings += _other_hosts(workspace)
        except Refusal as refusal:
            findings.append(Finding("problem", str(refusal)))
    if arguments.json:
        print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for status, message in findings:
            print(f"{styled(f'{status:<7}', _COLOURS[status])} {without_controls(message)}")
    return NO if any(finding.status == "problem" for finding in findings) else YES


def _files(workspace: Workspace) -> Iterator[Finding]:
    with workspace.changing() as state:
        yield Finding("ok", f"The state in {workspace.process.store_path} can be written.")
    yield Finding("ok", f"The workspace {workspace.root} has {counted(len(state.catalog.listed), 'mode')}.")
    yield from (Finding("problem", problem) for problem in workspace.problems())
    named = {slug.strip() for rule in state.settings.never for slug in rule.split("->")} - {"*"}
    for slug in sorted(slug for slug in named if state.catalog.get(slug) is None):
        advice = did_you_mean(nearest_mode(slug, state.catalog.all)) or "."
        yield Finding(
            "note", f'The setting switch.never names "{slug}", and no mode here has that slug{advice}'
        )
    if has_rival_files(workspace.root):
        yield Finding("note", f"{PROJECT_FILES[1]} is not read, because {PROJECT_FILES[0]} is beside it.")


def _programs(host: Host) -> Iterator[Finding]:
    try:
        host.matcher.select("a", ["a"])
    except (MatchTimeout, OSError):
        yield Finding(
            "problem", "Patterns cannot be tested, so restricted edits are denied. Reinstall agent-modes."
        )
    if importlib.util.find_spec("mcp") is None:
        yield Finding(
            "problem", "The MCP library is missing, so agents cannot ask for a mode. Reinstall agent-modes."
        )


def _confinement(workspace: Workspace) -> Iterator[Finding]:
    if can_confine():
        yield Finding("ok", "This system can confine commands: it refused a forbidden write.")
        if not can_isolate():
            yield Finding(
                "note", "It cannot keep one from the network, which needs Linux 6.12. So Plan tries none."
            )
    elif _any_mode_confines(workspace):
        needs = "That needs Linux 6.2 with Landlock, and no other program supervising through seccomp."
        yield Finding(
            "note", f"This system cannot confine commands. {needs} `agent-modes status` says what holds."
        )


def _any_mode_confines(workspace: Workspace) -> bool:
    state = workspace.state()
    return any(
        need.need_of([mode], state.settings, ()) != "none" for mode in state.catalog.all if mode.listed
    )


def _confinement_gaps(agent: Agent) -> Iterator[str]:
    if agent.name in CONFINED_BY_DEFAULT or not can_confine():
        return
    how = "the hook wraps them" if agent.wrapped_shells else "its model is told to wrap them"
    yield (
        f"{agent.name}'s commands are not confined by default, but checked afterwards. With `confine: true` {how}, "
        "and its own rules cannot see into them: repeat those in deny.command."
    )


def _agents(workspace: Workspace) -> Iterator[Finding]:
    home = workspace.process.folders.home
    findings: dict[str, list[Finding]] = {name: [] for name in AGENTS}
    for name, agent in AGENTS.items():
        for project in (None, workspace.root):
            findings[name] += _agent(workspace, InstallTarget(agent, home, project))
    set_up = [name for name in AGENTS if any(finding.status != "note" for finding in findings[name])]
    with ThreadPoolExecutor(len(AGENTS)) as pool:
        for name, (status, message) in zip(set_up, pool.map(versions.check, set_up), strict=True):
            findings[name].append(Finding(status, f"{name}: {message}"))
    for name in AGENTS:
        yield from findings[name]
    yield from (Finding("note", warning) for warning in presence.not_covered(home))
    if not set_up:
        yield Finding("note", "No agent is set up. Run: agent-modes install --all")


def _agent(workspace: Workspace, target: InstallTarget) -> Iterator[Finding]:
    """Check one agent. Its entry is whole if installing again would change nothing."""
    name, state_folder = target.agent.name, workspace.process.folders.state
    try:
        setup = setup_for(target)
        if not Plan.to_uninstall(setup, state_folder).changes:
            return
    except Refusal as refusal:
        yield Finding("note", str(refusal))
        return
    try:
        repairs = Plan.to_install(setup, state_folder).changes
    except Refusal as refusal:
        yield Finding("problem", f"{name} is only partly set up. {refusal}")
        return
    if repairs:
        command = f"agent-modes install {name} --shared" if target.project else f"agent-modes install {name}"
        yield Finding("problem", f"{repairs[0].path} is incomplete or out of date. Run: {command}")
        return
    yield Finding("ok", f"{name} has the hook and the MCP server, in {target.hooks_file}.")
    for obstacle in checkup.obstacles(target, setup, workspace.root):
        yield Finding("problem", f"{name}: {obstacle}")
    if _any_mode_confines(workspace):
        yield from (Finding("note", text) for text in _confinement_gaps(target.agent))
    called_at = roster.last_call_of(workspace, name)
    if called_at is None or called_at < os.path.getmtime(target.hooks_file):
        yield Finding("note", f"{name} has not called the hook since it was installed. Restart it.")
    else:
        yield Finding("ok", f"{name} last called the hook {times.ago(time.time() - called_at)}.")


def _session(workspace: Workspace, name: str) -> Iterator[Finding]:
    session = workspace.session(name)
    yield Finding("ok", f"The mode is {session.mode.title}.")
    yield from (Finding("note", notice["text"]) for notice in messages.notices(workspace, session))


def _other_hosts(workspace: Workspace) -> Iterator[Finding]:
    advice = [*reading.advice(workspace.root, workspace.state().catalog.all), *settings.advice(workspace)]
    yield from (Finding("note", text) for text in advice)
    home = workspace.process.folders.home
    bases = {
        "darwin": os.path.join(home, "Library", "Application Support"),
        "win32": os.environ.get("APPDATA"),
    }
    base = bases.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    for name, extension in _OTHER_HOSTS.items():
        path = os.path.join(base, "Code", "User", "globalStorage", extension, "settings", "custom_modes.yaml")
        if os.path.exists(path) and path != workspace.file_for("global"):
            yield Finding(
                "note",
                f"{name} has global modes. To share them, add to config.toml: global_modes_file = '{path}'",
            )
