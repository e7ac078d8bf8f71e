"""The `examples` of a mode, in the editor and in `check`."""

import pytest

from tests.support.client import position
from tests.support.marked import in_mode
from tests.support.site import edit, mode

TESTER = """\
customModes:
  - slug: tester
    name: Tester
    roleDefinition: You write tests.
    groups: [read, [edit, {fileRegex: ^tests/}]]
    examples:
      allow:
        - edit: tests/test_a.py
      deny:
        - edit: src/a.py
"""


def problems(site):
    return site.json("check", ".roomodes")["files"][0]["diagnostics"]


async def test_failure_follows_the_text_as_it_is_typed(client):
    assert await client.open(TESTER) == []
    start = position(TESTER, "^tests/")
    end = {**start, "character": start["character"] + len("^tests/")}
    first, second = await client.change({"range": {"start": start, "end": end}, "text": "^src/"})
    assert [(each["code"], each["severity"]) for each in (first, second)] == [("failed-example", 1)] * 2
    assert first["range"]["start"] == position(TESTER, "edit: tests/test_a.py")
    assert "should be allowed" in first["message"] and "does not match" in first["message"]
    assert second["range"]["start"] == position(TESTER, "edit: src/a.py")
    assert "should be denied" in second["message"]


async def test_failure_moves_with_an_edit_in_a_mode_above(client):
    above = "  - slug: other\n    name: Other\n    roleDefinition: You help.\n    groups: []\n"
    text = TESTER.replace("customModes:\n", f"customModes:\n{above}").replace("src/a.py", "tests/b.py")
    [before] = await client.open(text)
    place = position(text, "    groups: []")
    [after] = await client.change({"range": {"start": place, "end": place}, "text": "    description: D\n"})
    assert after["range"]["start"]["line"] == before["range"]["start"]["line"] + 1


async def test_hover_gives_the_decision(client):
    await client.open(TESTER)
    allowed, denied = [await client.at("hover", each) for each in ("tests/test_a.py", "edit: src/a.py")]
    assert "Allowed once approved" in allowed["contents"]["value"]
    assert "Denied" in denied["contents"]["value"] and "does not match" in denied["contents"]["value"]


def test_check_fails_and_the_mode_still_loads(site):
    site.write(".roomodes", TESTER.replace("src/a.py", "tests/b.py"))
    [file] = site.json("check")["files"]
    assert [(each["code"], each["line"]) for each in file["diagnostics"]] == [("failed-example", 10)]
    assert file["hostLoads"] and site.run("check").returncode == 1
    assert site.run("switch", "tester").returncode == 0
    assert site.run("can", "write_to_file", "--path", "tests/b.py").returncode == 3


ALLOWED = [
    {"read": "src/a.py"},
    {"read": ".env.example"},
    {"edit": "./tests/a.py"},
    {"command": "ruff format tests/ && cp README.md tests/ && rm -r tests/old/"},
    {"command": "pytest | tail"},
    {"mcp": "github/get_issue"},
]
DENIED = [
    {"read": ".env"},
    {"read": "private/notes.md"},
    {"edit": "tests/../src/a.py"},
    {"edit": "/tests/a.py"},
    {"command": "ruff format src/"},
    {"command": "grep -r KEY private/"},
    {"command": "git push"},
    {"command": "cat .env"},
    {"command": "echo x > src/a.py"},
    {"mcp": "github/delete_repo"},
    {"mcp": "slack/post"},
]


@pytest.mark.parametrize("is_swapped", [False, True])
def test_each_kind_is_decided_by_the_mode_and_the_lists_beside_it(site, is_swapped):
    allow, deny = (DENIED, ALLOWED) if is_swapped else (ALLOWED, DENIED)
    site.write(".rooignore", "private/\n")
    groups = "read", edit("^tests/"), ["command", {"confine": True, "deniedCommands": ["git push"]}], "mcp"
    lists = {"read": [".env*", "!.env.example"], "mcp": ["github/delete_*"]}
    examples = {"allow": allow, "deny": deny}
    site.project_modes(mode("a", *groups, deny=lists, allowedMcpServers=["github"], examples=examples))
    assert [each["code"] for each in problems(site)] == ["failed-example"] * (len(allow + deny) * is_swapped)


def test_result_is_the_same_on_every_machine(site):
    site.settings('[deny]\nedit = ["tests/"]\n')
    site.write(".roomodes", TESTER)
    assert problems(site) == []


async def test_nothing_is_run(site, client):
    commands = [{"command": f"touch {site.root / 'ran'}"}, {"command": "echo $(touch ran) `touch ran`"}]
    text = site.project_modes(mode("a", "edit", "command", examples={"allow": commands})).read_text()
    assert problems(site) == [] and await client.open(text) == []
    assert await client.at("hover", "echo $(") and not (site.root / "ran").exists()


@pytest.mark.parametrize(
    ("examples", "words"),
    [
        ("{allow: [src/a.py]}", "An example is one of"),
        ("{allow: [{read: a, edit: a}]}", "An example is one of"),
        ("{allow: [{raed: a}]}", 'did you mean "read"?'),
        ("{deny: [{edit: }]}", "must be followed by text"),
        ("{deny: [{edit: src/}]}", "Name a file"),
        ("{allow: [{edit: tests/}]}", "Name a file"),
        ("{deny: [{mcp: github}]}", "the server and the tool"),
        ("{deny: {edit: a}}", "must be a list"),
        ("{denied: [{read: a}]}", 'never tried: did you mean "deny"?'),
    ],
)
def test_example_that_cannot_be_tried_is_an_error(site, examples, words):
    site.write(".roomodes", in_mode(f"examples: {examples}"))
    [file] = site.json("check")["files"]
    [problem] = file["diagnostics"]
    assert problem["severity"] == "error" and words in problem["message"]
    assert file["hostLoads"] and [each["slug"] for each in file["modes"]] == ["a"]


def test_past_the_limit_none_passes_unseen(site):
    site.project_modes(mode("a", "read", examples={"allow": [{"read": f"{at}"} for at in range(2_001)]}))
    assert [(each["code"], each["severity"]) for each in problems(site)] == [("too-large", "error")]


async def test_saving_a_mode_keeps_its_examples(site, client):
    site.write(".roomodes", TESTER)
    await client.ask("save", definition=mode("tester", "read", edit("^tests/")), scope="project")
    assert (
        "You are tester." in site.modes_file.read_text() and "edit: src/a.py" in site.modes_file.read_text()
    )
