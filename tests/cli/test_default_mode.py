"""Where a new session starts."""

import json

import pytest

from tests.support.site import commit_all, edit, mode, worktree

READER, WRITER = mode("reader", "read"), mode("writer", "read", edit("^src/"))


def project(site, default, *modes):
    return site.write(".roomodes", json.dumps({"defaultMode": default, "customModes": modes}, indent=1))


def start(site, session, **options):
    return site.run("status", "--short", "--session", session, **options).stdout.strip()


def may_edit(site, session="default"):
    return site.run("can", "write_to_file", "--path", "src/a.py", "--session", session).returncode != 1


def messages(site, *files):
    return [each["message"] for file in site.json("check", *files)["files"] for each in file["diagnostics"]]


def test_narrower_default_needs_no_trust(site):
    project(site, "reader", READER)
    assert start(site, "default") == "reader" and not may_edit(site)
    assert site.run("switch", "agent").returncode == 0 and may_edit(site)


def test_file_may_hold_nothing_else(site):
    site.write(".roomodes", "defaultMode: plan\n")
    assert start(site, "default") == "plan" and messages(site) == []


def test_only_new_sessions_start_there(site):
    site.run("switch", "debug")
    project(site, "reader", READER)
    assert [start(site, "default"), start(site, "new")] == ["debug", "reader"]


def test_worktree_starts_there_too(site):
    project(site, "reader", READER)
    commit_all(site.root)
    assert start(site, "default", cwd=worktree(site.root, "../other")) == "reader"


@pytest.mark.parametrize("slug", ["writer", "agent"])
def test_wider_default_waits_for_trust(site, slug):
    site.settings('default_mode = "plan"')
    project(site, slug, WRITER)
    assert start(site, "before") == "plan" and not may_edit(site, "before")
    assert "grants more than your own default" in site.run("trust", "--dry-run").stdout
    site.run("trust", "--yes")
    assert start(site, "after") == slug and may_edit(site, "after")
    site.run("trust", "--revoke")
    assert start(site, "revoked") == start(site, "after") == "plan"
    site.modes_file.unlink()
    assert start(site, "after") == "plan"


def test_yolo_is_wider_than_agent(site):
    project(site, "yolo-mode")
    assert start(site, "default") == "agent"


def test_trust_covers_neither_another_default_nor_a_wider_one(site):
    site.settings('default_mode = "plan"')
    project(site, "writer", WRITER)
    site.run("trust", "--yes")
    project(site, "agent", WRITER)
    assert start(site, "other") == "plan"
    project(site, "writer", mode("writer", "read", "edit"))
    assert start(site, "wider") == "plan"


@pytest.mark.parametrize("slug", ["reader", "debug"])
def test_default_that_widens_later_takes_no_session_with_it(site, slug):
    site.settings('default_mode = "plan"')
    project(site, slug, mode(slug, "read"))
    assert start(site, "default") == slug
    project(site, slug, mode(slug, "read", "edit"))
    assert not may_edit(site)
    site.project_modes()
    assert not may_edit(site)


@pytest.mark.parametrize("later", ["defaultMode: chat", "customModes: []"])
def test_revoking_ends_a_default_that_the_file_no_longer_names(site, later):
    project(site, "yolo-mode")
    site.run("trust", "--yes")
    assert start(site, "default") == "yolo-mode"
    site.write(".roomodes", later)
    site.run("trust", "--revoke")
    assert start(site, "default") == "agent"


def test_revoking_leaves_a_mode_that_the_user_picked(site):
    project(site, "yolo-mode")
    site.run("switch", "yolo-mode")
    site.run("trust", "--revoke")
    assert start(site, "default") == "yolo-mode"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("defaultMode: spec", "features.spec_mode"),
        ("defaultMode: [plan]", "mode is not known"),
        ("defaultmode: plan", 'did you mean "defaultMode"?'),
    ],
)
def test_status_names_the_cause(site, text, words):
    site.write(".roomodes", text)
    result = site.run("status")
    assert words in result.stdout + result.stderr and not may_edit(site)


@pytest.mark.parametrize("default", ["Reader", ["reader"], ""])
def test_with_a_mistake_a_session_can_only_read_until_it_is_mended(site, default):
    project(site, default, READER, WRITER)
    assert not may_edit(site) and len(messages(site)) == 1
    project(site, "writer", READER, WRITER)
    assert start(site, "default") == "writer"


@pytest.mark.parametrize("text", ["", "defaultMode: reader\ncustomModes: ["])
def test_half_a_save_keeps_the_default(site, text):
    project(site, "plan")
    assert start(site, "first") == "plan"
    site.write(".roomodes", text)
    assert not may_edit(site, "second")


async def test_editor_says_that_it_waits_and_offers_trust(site, client):
    site.settings('default_mode = "plan"')
    [waiting] = await client.open(project(site, "writer", WRITER).read_text())
    assert waiting["code"] == "needs-trust" and waiting["range"]["start"]["line"] == 1
    assert [each for each in await client.actions(waiting["range"]) if "Trust" in each["title"]]


async def test_misspelt_slug_has_a_fix(site, client):
    [problem] = await client.open(project(site, "Reader", READER).read_text())
    [fix] = await client.actions(problem["range"], only=["quickfix"])
    assert problem["code"] == "unknown-mode" and problem["message"].endswith('did you mean "reader"?')
    assert await client.apply(fix["edit"]["changes"][client.uri]) == []


def test_other_keys_at_the_top_get_a_warning(site):
    site.write(".roomodes", "$schema: x\ndefaultMod: plan\nversion: 2\ncustomModes: []\n")
    assert messages(site) == [
        '"defaultMod" is not a known key, and is ignored: did you mean "defaultMode"?',
        '"version" is not a known key, and is ignored',
    ]
    assert site.run("check").returncode == 0


def test_global_file_sets_no_default(site):
    site.write(site.state / "custom_modes.yaml", "defaultMode: yolo-mode\ncustomModes: []\n")
    assert start(site, "default") == "agent" and "config.toml" in messages(site)[0]


@pytest.mark.parametrize(
    ("settings", "meant"),
    [
        ('default_mode = "Plan"', "plan"),
        ('default_mode = "raeder"', "reader"),
        ('[switch]\nnever = ["plan->yolo"]', "yolo-mode"),
        ('hidden_modes = ["debgu"]', "debug"),
    ],
)
async def test_misspelt_mode_in_the_settings(site, client, settings, meant):
    site.project_modes(READER)
    path = site.settings(settings)
    [message] = messages(site)
    assert message.endswith(f'did you mean "{meant}"?')
    assert [each["message"] for each in await client.open(settings, path)] == [message]
