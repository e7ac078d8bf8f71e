"""Keeping to the Agent Client Protocol, and following a run as things change around it."""

import json
import sys

from tests.support.site import eventually, git


def test_agent_of_another_version_is_refused(runs):
    runs.use_fake("", "newer")
    assert "speaks version 2" in runs.refused("start", "true")


def test_only_a_model_that_the_agent_offers_is_chosen(runs):
    runs.use_fake()
    assert 'no model "large". It has small' in runs.refused("start", "true", "--model", "large")
    assert runs.show(runs.finished("true", "--model", "small"))["model"] == "small"


def test_pause_cancels_a_pending_permission_request(site, runs):
    runs.use_fake("", "asks")
    [id] = runs.start("Go")
    runs.until(id, "waiting")
    runs.do("pause", id)
    assert (runs.until(id, "paused") / "answer").read_text() == "cancelled"
    assert site.json("approvals") == {"approvals": [], "missed": []}


def test_user_hears_that_a_run_stopped_and_is_credited_with_no_switch(site, runs):
    note = site.home / "note"
    command = [sys.executable, "-c", "import sys; open(sys.argv[1], 'w').write(sys.argv[2])", str(note)]
    runs.use_fake(f"notify_command = {json.dumps(command)}")
    runs.do("archive", runs.finished("true"))
    eventually(lambda: note.exists() and "is finished" in note.read_text())
    assert "by the user" not in site.run("log").stdout


def test_run_follows_its_project_through_a_rename(site, runs):
    runs.use_fake()
    id = runs.finished("echo work > new")
    site.root = site.root.rename(site.base / "renamed")
    runs.do("follow-up", id, "git status --short > status")
    assert "new" in (runs.until(id, "finished") / "status").read_text()
    runs.do("apply", id)
    assert git(site.root, "status", "--short").split() == ["??", "new", "??", "status"]
