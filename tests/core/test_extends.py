"""Modes that start from another."""

import json

import pytest

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.enforcement.instructions import instructions
from lsp_server.mode_files import packs
from lsp_server.model import limits
from lsp_server.workspace import accepting, trust
from tests.support.site import commit_all, edit, git, mode, modes_text

BASE = mode("base", "read", edit("^src/"), deny={"read": [".env"]}, customInstructions="Be brief.")


def child(slug, parent, **keys):
    return {"slug": slug, "extends": parent, **keys}


def editable(site, slug=None):
    paths = ("src/a.py", "docs/a.md", "a.py")
    return [path for path in paths if site.decide("write_to_file", path, mode=slug).decision != "deny"]


def test_a_child_needs_only_what_differs(site):
    own = {"groups": [edit("^docs/"), "mcp"], "ask": {"mcp": ["db"]}, "customInstructions": "Be kind."}
    site.project_modes(child("b", "a", deny={"read": ["key"]}), child("a", "base", **own), BASE)
    site.write(".roo/rules-base/a.md", "Rule of the base.")
    site.write(".roo/rules-b/a.md", "Own rule.")
    result = site.mode("b")
    assert [group.name for group in result.groups] == ["read", "edit", "mcp"] and editable(site, "b") == [
        "docs/a.md"
    ]
    assert (result.name, result.deny.read, result.deny.asked.mcp) == ("b", (".env", "key"), ("db",))
    told = instructions(site.workspace, site.switch("b") and site.session).text
    places = [
        told.index(each) for each in ("You are base.", "Be brief.", "Be kind.", "of the base.", "Own rule.")
    ]
    assert places == sorted(places)


def test_a_parent_is_in_the_file_or_global_or_built_in(site):
    site.global_modes(BASE, child("notes", "plan"))
    site.project_modes(child("a", "base"), mode("plan", "edit"), child("chat", "chat", deny={"read": ["a"]}))
    assert [editable(site, slug) for slug in ("a", "notes", "chat")] == [["src/a.py"], ["docs/a.md"], []]
    assert (
        site.mode("chat").awaits_trust is None
        and site.decide("read_file", "a", mode="chat").decision == "deny"
    )


def test_a_child_of_review_edits_still_always_asks(site):
    site.project_modes(child("a", "review-edits"))
    assert site.verdict("write_to_file", "a.py", mode="a") == "ask! asked"


@pytest.mark.parametrize(
    ("above", "own", "readable"),
    [
        ([".env*"], ["!.env.local"], ["keys/README.md", "keys/a"]),
        ([".env*", "!.env.example"], [".env.example"], ["keys/README.md", "keys/a"]),
        ([".env*", "!.env.example"], ["keys/*", "!keys/README.md"], [".env.example", "keys/README.md"]),
        (["*.md"], ["keys/*", "!keys/README.md"], [".env.local", ".env.example"]),
    ],
)
def test_an_exception_reopens_nothing_of_the_other_list(site, above, own, readable):
    site.project_modes(mode("base", "read", deny={"read": above}), child("a", "base", deny={"read": own}))
    paths = (".env.local", ".env.example", "keys/README.md", "keys/a")
    assert [
        path for path in paths if site.decide("read_file", path, mode="a").decision == "allow"
    ] == readable


@pytest.mark.parametrize(
    ("modes", "why"),
    [
        ([BASE, child("a", "bsae")], 'did you mean "base"?'),
        ([child("a", "base")], "No mode of this file"),
        ([child("a", "base"), child("base", "a")], '"a" extends "base" extends "a"'),
        ([child("a", "a")], "cannot extend itself"),
        ([child("a", "base"), BASE | {"groups": ["raed", "edit"]}], '"base" has an error'),
        ([child("a", "agent"), {"slgu": "agent"}], "no usable slug"),
        ([BASE, child("a", None)], "must not be empty"),
        ([BASE, mode("a", "edit", extend="base")], "restriction lifted"),
        ([BASE, child("a", "agent", group=[edit("^src/")])], "restriction lifted"),
    ],
)
def test_an_error_keeps_the_last_good_result(site, modes, why):
    site.project_modes(BASE, child("a", "base"))
    site.switch("a")
    site.project_modes(*modes)
    assert site.mode("a").stale and editable(site) == ["src/a.py"]
    assert any(why in each.message for each in resolved(checker().check(modes_text(*modes))).problems)


def test_without_a_last_good_result_it_is_unavailable(site):
    site.global_modes(mode("code", "raed"))
    site.project_modes(child("a", "code"), child("b", "missing"))
    assert "has an error" in site.mode("a").unavailable and "No mode" in site.mode("b").unavailable


def test_a_global_parent_that_changes_counts_as_a_change_of_the_child(site):
    site.global_modes(BASE)
    site.project_modes(child("a", "base", autoRun=True))
    trust.set_trust(site.workspace, trusted=True)
    site.switch("a")
    site.global_modes(BASE | {"groups": ["read", "edit"]})
    assert site.mode("a").awaits_trust == "trust lapsed" and "edit any file" in site.session.widened
    site.global_modes(BASE)
    assert site.mode("a").auto_run
    site.global_modes()
    assert site.mode("a").stale and editable(site) == ["src/a.py"]


@pytest.mark.posix
def test_a_child_keeps_its_limits_when_git_widens_its_parent(site):
    site.project_modes(BASE | {"groups": ["read", "edit"]}, child("a", "base"))
    commit_all(site.root)
    git(site.root, "branch", "wide")
    site.project_modes(BASE, child("a", "base"))
    commit_all(site.root)
    site.switch("a")
    git(site.root, "checkout", "wide")
    assert editable(site) == ["src/a.py"]
    accepting.accept(site.workspace)
    assert len(editable(site)) == 3


def test_groups_that_only_seem_to_narrow_get_a_warning():
    problems = resolved(checker().check(modes_text(child("a", "code", groups=["read"])))).problems
    assert problems[-1].message.endswith('still has its parent\'s "edit", "command" and "mcp"')


def test_roo_code_loads_only_whole_modes():
    partial = "# agent-modes: ignore-file\ncustomModes: [{slug: a, extends: plan}]"
    whole = modes_text(mode("a", extends="plan"))
    assert [checker().check(text).host_loads for text in (partial, whole)] == [False, True]


def test_limits(monkeypatch):
    chain = [BASE | {"slug": "m0"}, *(child(f"m{at}", f"m{at - 1}") for at in range(1, 2_000))]
    report = resolved(checker().check(modes_text(*reversed(chain))))
    assert len(report.modes) == limits.ANCESTORS + 1
    monkeypatch.setattr(limits, "INHERITED_CHARACTERS", 1_000)
    assert "too-large" in {each.code for each in resolved(checker().check(modes_text(*chain[:10]))).problems}


GROUPS = [
    ["read"],
    ["edit", edit("^src/"), edit(r"\.md$")],
    ["command", ["command", {"allowedCommands": ["make"]}], ["command", {"deniedCommands": ["git push"]}]],
    ["mcp"],
]
FILES = [".env*", "!.env.example", "src/*", "!src/a.py", "*.md", "!docs/a.md"]
LISTS = {
    "read": FILES,
    "edit": FILES,
    "command": ["git push", "make", "cat"],
    "mcp": ["db", "!db/get", "*/drop"],
}
OTHER_KEYS = {
    "autoRun": [True, False],
    "fullAutoRun": [True, False],
    "enabledTools": [[], ["read_file", "execute_command"]],
    "allowedMcpServers": [[], ["db"]],
    "enabledMcpServers": [[], ["web"]],
}
PATHS = (".env", ".env.example", "src/a.py", "src/b.py", "docs/a.md", "b.md")
CALLS = [
    *({"tool": tool, "path": path} for tool in ("read_file", "write_to_file") for path in PATHS),
    *(
        {"tool": "execute_command", "command": each}
        for each in ("make", "git push", "cat b.md", "rm src/a.py")
    ),
    *(
        {"tool": "use_mcp_tool", "server": server, "mcp_tool": tool}
        for server in ("db", "web")
        for tool in ("get", "drop")
    ),
]


def some_keys(chance):
    def some_lists():
        return {
            key: chance.sample(pool, chance.randint(1, 3))
            for key, pool in LISTS.items()
            if chance.random() < 0.3
        }

    keys = {key: chance.choice(pool) for key, pool in OTHER_KEYS.items() if chance.random() < 0.15}
    groups = [chance.choice(forms) for forms in GROUPS if chance.random() < 0.5]
    return keys | {"groups": groups, "deny": some_lists(), "ask": some_lists()}


def decisions(site, slugs):
    trust.set_trust(site.workspace, trusted=True)

    def verdict(slug, tool, path=None, **call):
        return site.verdict(tool, *filter(None, [path]), mode=slug, **call)

    return {slug: [verdict(slug, **call) for call in CALLS] for slug in slugs}


def test_a_mode_decides_as_its_flattened_export_and_keeps_its_parents_lists(site, chance):
    parents, entries = ["agent", "chat", "plan", "review-edits", "yolo-mode", "global"], []
    site.global_modes(mode("global") | some_keys(chance))
    for number in range(40):
        entries.append(child(f"m{number}", chance.choice(parents[-10:]), **some_keys(chance)))
        parents.append(f"m{number}")
    site.project_modes(*chance.sample(entries, len(entries)))
    slugs = [entry["slug"] for entry in entries]
    before = decisions(site, [*slugs, *parents[:6]])
    for entry in entries:
        for above, own in zip(before[entry["extends"]], before[entry["slug"]], strict=True):
            assert above != "deny denied" or own.startswith("deny"), entry
            assert above != "ask! asked" or own.startswith(("deny", "ask!")), entry

    pack, _ = packs.export(site.workspace, packs.chosen(site.workspace, slugs))
    assert "extends" not in pack and checker().check(pack).host_loads
    site.global_modes()
    site.write(".roomodes", pack)
    assert decisions(site, slugs) == {slug: before[slug] for slug in slugs}, json.dumps(entries)
    assert len({verdict for verdicts in before.values() for verdict in verdicts}) >= 8
