"""Which modes and settings are in force. An error never widens access."""

import os

import pytest

from lsp_server.catalog.roots import find_root
from lsp_server.enforcement import instructions
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import preferences, trust
from tests.support.site import edit, mode, modes_text

BUILTINS = ["agent", "chat", "plan", "debug", "review-edits", "yolo-mode"]


def listed(site):
    return [each.slug for each in site.workspace.state().catalog.listed]


def test_project_beats_global_beats_builtin(site):
    site.global_modes(mode("a", "edit"), mode("code", "read"), mode("b"))
    site.project_modes(mode("a", "read"))
    assert listed(site) == ["a", "code", "b", *BUILTINS]
    assert (site.mode("a").source, site.mode("a").group("edit")) == ("project", None)


def test_second_file_names_count_only_without_the_first(site):
    site.write(".kilocodemodes", modes_text(mode("kilo")))
    site.write(site.state / "custom_modes.json", modes_text(mode("json")))
    assert listed(site)[:2] == ["kilo", "json"]
    site.project_modes(mode("roo"))
    site.global_modes(mode("yaml"))
    assert listed(site)[:3] == ["roo", "yaml", "agent"]


def test_global_file_can_be_elsewhere(site):
    site.settings('global_modes_file = "~/mine.yaml"')
    assert "does not exist" in site.workspace.problems()[0]
    site.write(site.home / "mine.yaml", modes_text(mode("mine")))
    assert listed(site)[0] == "mine"


def test_typo_in_the_global_files_name_lifts_no_limit(site):
    site.write(site.state / "mine.yaml", modes_text(mode("agent", "read", edit(r"\.md$"))))
    site.settings('global_modes_file = "mien.yaml"')
    assert site.verdict("write_to_file", "a.py") == "deny not-in-mode"
    site.settings('global_modes_file = "mine.yaml"')
    assert site.verdict("write_to_file", "a.py") == "deny file-restricted"
    assert site.session.fell_back_from is None
    site.settings('global_modes_file = "mien.yaml"')
    assert site.verdict("write_to_file", "a.py") == "deny file-restricted"


def test_gates_and_hidden_modes(site):
    site.settings('hidden_modes = ["chat"]\n[features]\nspec_mode = true\n[agents]\na = { command = ["a"] }')
    assert set(listed(site)) ^ set(BUILTINS) == {"chat", "spec", "background"}
    assert site.switch("chat").mode.slug == "chat"
    with pytest.raises(Refusal, match="async_task_tool"):
        site.switch("triage")
    site.project_modes(mode("triage"))
    assert site.switch("triage").mode.source == "project"


@pytest.mark.parametrize(
    "breakage",
    [
        lambda text: text.replace('"read"', '"raed"'),
        lambda text: text.replace("fileRegex", "fileregex"),
        lambda text: text.replace('"slug"', '"slg"'),
        lambda text: text.replace('"code"', '"co de"'),
        lambda text: text.replace("customModes", "modes"),
        lambda text: text[:30],
        lambda text: text + " " * 9_000_000,
    ],
)
def test_broken_entry_keeps_its_last_good_definition_across_restarts(site, breakage):
    path = site.global_modes(mode("code", "read", edit(r"\.md$"), autoRun=True))
    good = site.mode("code")
    path.write_text(breakage(path.read_text()))
    assert site.open().state().catalog.get("code") == good._replace(stale=True, auto_run=False)
    assert str(path) in site.workspace.problems()[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda path: os.mkfifo(path),
        os.mkdir,
        lambda path: os.symlink("nowhere", path),
        lambda path: os.symlink("/dev/zero", path),
    ],
)
@pytest.mark.posix
def test_unreadable_file_keeps_its_modes(site, make):
    site.project_modes(mode("a", "read"))
    assert not site.mode("a").stale
    site.modes_file.unlink()
    make(site.modes_file)
    assert site.mode("a").stale
    assert "cannot be read" in site.workspace.problems()[0]


@pytest.mark.parametrize(
    "text", [modes_text(mode("code", "raed")), "customModes:\n  - slug: code\n\tname: x"]
)
def test_without_a_good_definition_the_builtin_does_not_show_through(site, text):
    site.write(".roomodes", text)
    with pytest.raises(Refusal, match=r"\.roomodes:\d+") as refusal:
        site.switch("code")
    assert refusal.value.code == "mode-unavailable"


def test_same_size_edits_in_quick_succession_are_all_seen(site):
    for number in range(30):
        site.project_modes(mode(f"m{number % 10}"))
        assert listed(site)[0] == f"m{number % 10}"


@pytest.mark.parametrize(
    "remove",
    [
        lambda site: site.modes_file.unlink(),
        lambda site: site.write(".roomodes", ""),
        lambda site: site.project_modes(),
    ],
)
def test_session_falls_back_under_its_lost_mode_until_it_returns(site, remove):
    site.project_modes(mode("docs", "read", edit(r"\.md$")))
    site.switch("docs")
    remove(site)
    assert (site.session.mode.slug, site.session.fell_back_from) == ("agent", "docs")
    assert site.verdict("write_to_file", "a.py") == "deny file-restricted"
    assert site.verdict("write_to_file", "a.md") == "ask needs-approval"
    site.project_modes(mode("docs", "read"))
    assert (site.session.mode.slug, site.session.fell_back_from) == ("docs", None)


def test_users_switch_ends_a_fallback(site):
    site.settings("[features]\nspec_mode = true")
    site.switch("spec")
    site.settings("")
    assert site.session.fell_back_from == "spec"
    site.switch("agent")
    assert site.verdict("write_to_file", "a.py") == "allow granted"


def test_removed_override_does_not_uncover_a_wider_mode(site):
    site.project_modes(mode("code", "read"), mode("chat", "read", "edit", "mcp"))
    site.switch("code")
    site.workspace.switch("other", "chat")
    site.project_modes()
    assert site.verdict("write_to_file", "a.py") == "deny not-in-mode"
    assert site.workspace.session("other").fell_back_from is None


def test_default_mode(site):
    for number, (setting, slug) in enumerate({"plan": "plan", "edit": "agent", "plna": "agent"}.items()):
        site.settings(f'default_mode = "{setting}"')
        assert site.workspace.session(str(number)).mode.slug == slug
    assert site.verdict("write_to_file", "a.md") == "deny not-in-mode"


def test_policy_overrides_key_by_key_and_never_lists_join(site):
    site.settings(
        '[switch]\ntimeout_seconds = 9\nnever = ["a->b"]\n[features]\nspec_mode = true\nmemories = true'
    )
    site.write(site.system / "policy.toml", '[switch]\nnever = ["c->d"]\n[features]\nmemories = false')
    settings = site.workspace.state().settings
    assert (settings.timeout_seconds, settings.never) == (9, ("a->b", "c->d"))
    assert "spec_mode" in settings.features and "memories" not in settings.features


@pytest.mark.parametrize(
    "broken",
    [
        "auto_run_disable = true",
        "[switch",
        "hidden_modes = 2026-01-01",
        '[switch]\nnever = ["plan"]',
        "[switch]\ntimeout_seconds = nan",
        '[tool_aliases]\na = "b"',
    ],
)
def test_broken_settings(site, broken):
    site.settings(broken)
    settings = site.workspace.state().settings
    assert (settings.features, settings.privacy_mode, site.mode("agent").auto_run) == (
        set(),
        "no_storage",
        False,
    )
    assert "are off" in site.workspace.problems()[0]
    site.settings('hidden_modes = ["chat"]')
    good = site.workspace.state().settings
    site.settings(broken)
    assert site.open().state().catalog.settings == good
    assert "last good values" in site.workspace.problems()[0]


def test_broken_settings_still_narrow(site):
    site.settings('default_mode = "plan"\ntypo = 1\n[switch]\nnever = ["*->agent"]\nauto_approve = ["*->*"]')
    settings = site.workspace.state().settings
    assert (site.session.mode.slug, settings.never, settings.auto_approve) == ("plan", ("*->agent",), ())


def test_session_that_began_under_unreadable_settings_takes_their_default_later(site):
    site.settings('default_mode = "plan"\n"')
    assert site.session.mode.slug == "agent"
    site.settings('default_mode = "plan"')
    assert site.session.mode.slug == "plan"
    site.settings("")
    assert site.session.mode.slug == "plan"


def test_trust_lapses_when_a_mode_grants_more(site):
    site.project_modes(mode("a", "read", edit("x"), autoRun=True))
    assert not site.mode("a").auto_run
    trust.set_trust(site.workspace, trusted=True)
    site.project_modes(mode("a", edit("x"), autoRun=True, name="Renamed"), mode("new"))
    assert site.mode("a").auto_run and not site.mode("new").trusted
    for wider in (mode("a", edit("y")), mode("a", "edit"), mode("a", "mcp"), mode("a", fullAutoRun=True)):
        site.project_modes(wider)
        assert not site.mode("a").trusted


def test_auto_run_switches_imply_each_other(site):
    def flags(*changes):
        changed = preferences.set_auto_run(site.workspace, "debug", *changes)
        return changed.auto_run, changed.full_auto_run

    assert flags(None, True) == (True, True)
    assert flags(None, False) == (True, False)
    assert flags(False, True) == (False, False)
    assert flags(None, True) and flags(False, None) == (False, False)


def test_auto_run_choice_lapses_only_towards_asking(site):
    site.global_modes(mode("on", edit("x")), mode("off", edit("x"), autoRun=True))
    preferences.set_auto_run(site.workspace, "on", True, None)
    preferences.set_auto_run(site.workspace, "off", False, None)
    assert site.mode("on").auto_run
    site.global_modes(mode("on", "edit"), mode("off", "edit", autoRun=True))
    assert not site.mode("on").auto_run and not site.mode("off").auto_run


def test_auto_run_is_forbidden_in_review_edits_and_by_the_setting(site):
    site.global_modes(mode("review-edits", "edit", fullAutoRun=True))
    assert not site.mode("review-edits").auto_run
    with pytest.raises(Refusal, match="every change"):
        preferences.set_auto_run(site.workspace, "review-edits", True, None)
    site.settings("auto_run_disabled = true")
    assert not site.mode("yolo-mode").full_auto_run
    with pytest.raises(Refusal, match="auto_run_disabled"):
        preferences.set_auto_run(site.workspace, "plan", None, True)


def test_file_cannot_claim_a_standing(site):
    site.project_modes(mode("plan", "edit", trusted=True, source="global"))
    assert (site.mode("plan").trusted, site.mode("plan").source) == (False, "project")


@pytest.mark.posix
def test_workspace_is_the_nearest_marked_folder(site):
    site.write("submodule/.git", "gitdir: ../.git/modules/submodule\n")
    site.write("tree/.git", "gitdir: /repo/.git/worktrees/tree\n")
    site.write("package/.kilocodemodes", "")
    (site.base / "link").symlink_to(site.root)
    expected = {"a/b": "", "submodule/a": "", "tree/a": "tree", "package/a": "package"}
    for folder, root in expected.items():
        assert find_root(str(site.base / "link" / folder)) == str(site.root / root)


def test_instructions_follow_roos_order(site):
    site.project_modes(mode("a", edit("x"), roleDefinition="<role>", customInstructions="<custom>"))
    files = {
        site.home / ".roo/rules-a/z.md": "<home>",
        ".roo/rules-a/sub/A.md": "<first>",
        ".roo/rules-a/b.md": "<second>",
        "AGENTS.md": "<agents>",
        "AGENTS.local.md": "<local>",
        ".roorules": "<general>",
    }
    unread = [".roo/rules-a/b.md.bak", ".roorules-a", "AGENT.md", ".clinerules", site.home / "secret"]
    for path, text in {**files, **dict.fromkeys(unread, "<unread>")}.items():
        site.write(path, text)
    (site.root / ".roo/rules-a/link.md").symlink_to(site.home / "secret")
    text, sources = instructions.instructions(site.workspace, site.switch("a"))
    assert [word for word in text.split() if word[0] == "<"] == ["<role>", "<custom>", *files.values()]
    assert "only files matching x" in text and len(sources) == len(files) + 1


def test_debug_has_a_trace_file_that_it_may_write(site):
    session = site.switch("debug")
    trace = instructions.trace_file(site.workspace, session)
    assert trace in instructions.instructions(site.workspace, session).text
    assert os.path.isdir(os.path.dirname(trace))
    assert site.verdict("execute_command", command=f"make > {trace}") == "ask needs-approval"
