import asyncio
import json
import random
import stat
import subprocess
import sys

import pytest

from lsp_server.mode_files import editing
from lsp_server.model.refusal import Refusal
from tests.server.test_requests import refusal
from tests.support.client import OURS
from tests.support.mistakes import VALID
from tests.support.site import COMMAND, edit, mode, modes_text
from tests.support.tools import unshare
from tests.support.wire import Wire


@pytest.mark.posix
async def test_save_and_delete_keep_the_link_and_its_permissions(site, client):
    real = site.write("shared/modes.yaml", VALID)
    real.chmod(0o640)
    site.modes_file.symlink_to(real)
    saved = await client.ask("save", definition=mode("plan", "read"), scope="project")
    assert (saved["source"], saved["trusted"]) == ("project", False)
    assert (await client.ask("save", definition=saved | {"name": "Mine"}, scope="project"))["name"] == "Mine"
    assert "actionId" not in real.read_text()
    modes = (await client.ask("delete", mode="plan"))["modes"]
    assert [each["source"] for each in modes if each["slug"] == "plan"] == ["builtin"]
    assert (
        site.modes_file.is_symlink()
        and real.read_text() == VALID
        and stat.S_IMODE(real.stat().st_mode) == 0o640
    )


async def test_saving_a_mode_that_was_listed_writes_only_what_changed(site, client):
    entry = mode("a", "command", iconName="book", rulesFiles=[{"relativePath": "x", "content": "y"}])
    path = site.global_modes(entry)
    listed = await client.ask("setAutoRun", mode="a", fullAutoRun=True)
    await client.ask("save", definition=listed | {"name": "New"}, scope="global")
    assert path.read_text() == modes_text(entry | {"name": "New"})


async def test_refusals_leave_the_bytes(site, client):
    site.write(".roomodes", VALID)
    for definition in ({}, mode("a", "raed"), mode("a", edit("(")), mode("a", enabledTool=[]), mode("../a")):
        assert (
            await refusal(client.ask("save", definition=definition, scope="project")) == "invalid-definition"
        )
    assert await refusal(client.ask("delete", mode="plan")) == "protected-mode"
    assert await refusal(client.ask("delete", mode="reviewer", scope="global")) == "unknown-mode"
    assert site.modes_file.read_text() == VALID
    for content in (f"{VALID}\tx".encode(), VALID.encode("utf-16")):
        site.write(".roomodes", content)
        assert await refusal(client.ask("save", definition=mode("a"), scope="project")) == "file-broken"
        assert await refusal(client.ask("delete", mode="reviewer")) == "file-broken"
        assert site.modes_file.read_bytes() == content


async def test_reset_keeps_a_backup_even_of_a_broken_file(site, client):
    path = site.write(site.state / "custom_modes.yaml", "customModes: [")
    assert (await client.ask("reset"))["backup"] == next(site.state.glob("*.bak")).as_uri()
    assert (path.read_text(), next(site.state.glob("*.bak")).read_text()) == (
        "customModes: []\n",
        "customModes: [",
    )
    assert (await client.ask("reset"))["backup"] is None


async def test_unsaved_buffer_is_edited_instead_of_the_disk(site, connect):
    site.write(".roomodes", VALID)
    client = await connect(OURS | {"workspace": {"applyEdit": True}})
    await client.open(f"# unsaved\n{VALID}")
    for applied in (False, True):
        saving = client.ask("save", definition=mode("a"), scope="project")
        request = await client.next("workspace/applyEdit")
        request["reply"].set_result({"applied": applied})
        assert (await saving)["slug"] == "a" if applied else await refusal(saving) == "file-changed"
    assert await client.apply(request["edit"]["changes"][client.uri]) == []
    assert site.modes_file.read_text() == VALID


@pytest.mark.parametrize("scope", ["project", "global"])
async def test_new_mode_leaves_an_unsaved_one_of_its_name(site, connect, scope):
    client = await connect(OURS | {"workspace": {"applyEdit": True}})
    await client.open(modes_text(mode("docs", "edit")))
    creating = client.ask("create", name="Docs", scope=scope)
    if scope == "project":
        (await client.next("workspace/applyEdit"))["reply"].set_result({"applied": True})
    assert (await creating)["slug"] == "docs-2"


@pytest.mark.parametrize(
    ("default", "setting", "beneath", "scope", "advice"),
    [
        ("a", "agent", None, "project", "Change defaultMode"),
        ("a", "agent", "edit", "project", "Change defaultMode"),
        ("a", "agent", "read", None, "Change defaultMode"),
        ("chat", "a", None, "project", "Change the setting default_mode"),
        ("a", "a", "read", "project", None),
        ("a", "a", "edit", "global", None),
    ],
)
def test_delete_neither_strands_nor_widens_the_default(site, default, setting, beneath, scope, advice):
    site.write(".roomodes", json.dumps({"defaultMode": default, "customModes": [mode("a", "read")]}))
    site.settings(f'default_mode = "{setting}"')
    if beneath:
        site.global_modes(mode("a", beneath))
    if advice:
        with pytest.raises(Refusal, match=advice):
            editing.deletion_of(site.workspace, "a", scope)
    else:
        editing.write(editing.deletion_of(site.workspace, "a", scope))
        assert len(list(site.workspace.state().catalog.definitions("a"))) == 1


async def test_open_file_with_nothing_unsaved_is_written(site, client):
    site.write(".roomodes", VALID)
    await client.open(VALID)
    for slug in "ab":
        await client.ask("save", definition=mode(slug), scope="project")
    assert site.mode("a") and site.mode("b")


def test_outside_change_during_a_save_is_kept(site):
    site.project_modes(mode("a"))
    [(path, rewrite)] = editing.saving_of(site.workspace, mode("ours"), "project").items()

    def interrupted(text):
        site.project_modes(mode("a"), mode("theirs"))
        return rewrite(text)

    editing.write({path: interrupted})
    assert [each.slug for each in site.workspace.state().catalog.listed[:3]] == ["a", "theirs", "ours"]
    with pytest.raises(Refusal, match="something else"):
        editing.write({path: lambda text: site.write(path, text + " ") and "customModes: []"})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [("cat /dev/zero > disk/full 2>/dev/null", "No space"), ("mount -o remount,ro disk", "ead-only")],
)
def test_full_or_read_only_disk(site, spoil, cause):
    original = site.write("original", VALID)
    (site.root / "disk").mkdir()
    script = f"""mount -t tmpfs -o size=64k none disk && cp original disk/.roomodes || exit 9
        {spoil}; {COMMAND} delete reviewer --workspace disk; cmp original disk/.roomodes && ls -A disk"""
    command = [*unshare("-rm"), "sh", "-c", script]
    result = subprocess.run(
        command, cwd=original.parent, env=site.environment, capture_output=True, text=True
    )
    assert result.returncode == 0 and cause in result.stderr and ".tmp" not in result.stdout


async def test_eight_processes_lose_no_mode(site):
    def save_many(wire, number):
        for count in range(25):
            assert "result" in wire.call(
                "modes/save", {"definition": mode(f"m{number}-{count}"), "scope": "project"}
            )

    wires = [Wire(site) for _ in range(8)]
    await asyncio.gather(*(asyncio.to_thread(save_many, wire, number) for number, wire in enumerate(wires)))
    assert len(site.json("check")["files"][0]["modes"]) == 200


# Saves and switches without end in a forked child, which is killed after each delay that stdin gives.
_VICTIM = """
import itertools, json, os, sys, time
from lsp_server.diagnostics.check import checker
from lsp_server.mode_files import editing
from lsp_server.workspace.host import Host
checker().check_bytes(b"customModes: []")  # so that no child spends its life on imports
for delay in sys.stdin:
    if (child := os.fork()) == 0:
        workspace = Host().workspace(".")
        for definition, slug in itertools.cycle(zip(json.loads(sys.argv[1]), ["plan", "chat"])):
            editing.write(editing.saving_of(workspace, definition, "project"))
            workspace.switch("default", slug)
    time.sleep(float(delay))
    os.kill(child, 9)
    print(os.waitpid(child, 0)[1], flush=True)
"""


@pytest.mark.posix
def test_kill_at_any_point_leaves_the_old_file_or_the_new(site):
    versions = [mode("a", name=name) for name in ("One", "Two")]
    site.project_modes(versions[0])
    site.switch("plan")
    whole, seen, chance = {modes_text(each) for each in versions}, set(), random.Random(1)
    command = [sys.executable, "-c", _VICTIM, json.dumps(versions)]
    with subprocess.Popen(
        command, cwd=site.root, env=site.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as killer:
        for _ in range(200):
            print(chance.uniform(0, 0.08), file=killer.stdin, flush=True)
            assert killer.stdout.readline() == "9\n"
            seen.add(site.modes_file.read_text())
            assert site.session.mode.slug in ("plan", "chat")
    assert seen == whole
    assert site.open().database.rows("PRAGMA integrity_check") == [("ok",)]
