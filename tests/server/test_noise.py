"""What is repeated is reported once, and a message names the cause."""

import json

import pytest

from tests.support.marked import in_mode
from tests.support.site import UNCONFINED, edit, mode, modes_text

VALID = in_mode("groups: [read]")
JSON = modes_text(mode("a", "read"))


def checked(site, text, *flags):
    site.write(".roomodes", text)
    return site.json("check", ".roomodes", *flags)["files"][0]


@pytest.mark.parametrize(
    ("each", "code"),
    [
        (mode("", "read", team="web"), "unknown-key"),
        (mode("", "read", whenToUs="Now"), "unknown-key"),
        (mode("", "read", "browser"), "deprecated-group"),
        (mode("", edit("^a/"), UNCONFINED), "shell-bypass"),
    ],
)
async def test_repeat_is_reported_once_with_a_fix_for_all(site, client, each, code):
    text = modes_text(*({**each, "slug": slug, "name": slug} for slug in "abc"))
    [problem] = await client.open(text)
    places = [other["location"]["range"] for other in problem["relatedInformation"]]
    assert problem["code"] == code and problem["message"].endswith("The same holds in 2 more places.")
    [in_check] = checked(site, text)["diagnostics"]
    assert [other["line"] - 1 for other in in_check["related"]] == [
        place["start"]["line"] for place in places
    ]
    assert "also on line" in site.run("check").stdout

    one, *_, every = await client.actions(places[-1], only=["quickfix"])
    [left] = await client.apply(one["edit"]["changes"][client.uri])
    assert len(left["relatedInformation"]) == 1
    await client.open(text)
    assert every["title"].endswith("in 3 places")
    assert await client.apply(every["edit"]["changes"][client.uri]) == []


def test_errors_are_each_reported(site):
    found = checked(site, modes_text(mode("a", "raed"), mode("b", "raed")))["diagnostics"]
    assert [each["code"] for each in found] == ["unknown-group"] * 2


def test_silencing_one_leaves_the_others(site):
    second = "  - {slug: b, name: B, roleDefinition: B, groups: [], team: web}\n"
    [left] = checked(site, in_mode("team: web  # agent-modes: ignore") + second)["diagnostics"]
    assert left["line"] == 7 and "related" not in left


CAUSES = {
    "line comment above JSON": (f"// note\n{JSON}", 1, '"//" starts no comment'),
    "block comment above JSON": (f"/* note */\n{JSON}", 1, '"/*" starts no comment'),
    "block comment in JSON": (JSON.replace('"slug"', '/* note */ "slug"'), 4, "comment"),
    "long comment above YAML": (f"/*\n * note\n */\n{VALID}", 1, '"/*" starts no comment'),
    "space in a group": (in_mode('groups: ["read "]'), 5, "space"),
    "fence round YAML": (f"```yaml\n{VALID}```\n", 1, "Markdown code block"),
    "fence round JSON": (f"```json\n{JSON}\n```", 1, "Markdown code block"),
    "line too far left": (in_mode("roleDefinition: |\n  One.\nTwo.\n  Three."), 7, "indented too little"),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", CAUSES)
def test_message_names_the_cause_and_the_fix_removes_it(site, name, line_end):
    text, line, words = CAUSES[name]
    [problem] = checked(site, text.replace("\n", line_end))["diagnostics"]
    assert problem["line"] == line and words in problem["message"]
    fixed = checked(site, text.replace("\n", line_end), "--fix")
    assert fixed["diagnostics"] == [] and fixed["hostLoads"]
    assert fixed["modes"] == [{"slug": "a", "groups": ["read"]}]
    assert ("note" in site.modes_file.read_text()) == ("note" in text)


def test_fence_inside_a_text_is_no_mistake(site):
    assert checked(site, in_mode("roleDefinition: |\n  ```sh\n  ls\n  ```"))["diagnostics"] == []


@pytest.mark.parametrize("pattern", ["^~/notes/", r"^\.\./", "^docs/|^~/notes/"])
def test_pattern_that_can_never_match(site, pattern):
    [problem] = checked(site, modes_text(mode("a", edit(pattern))))["diagnostics"]
    assert problem["code"] == "suspicious-regex" and "can never match" in problem["message"]


async def test_both_project_files(site, client):
    site.write(".kilocodemodes", VALID)
    assert checked(site, VALID)["diagnostics"] == []
    [problem] = checked(site, JSON)["diagnostics"]
    assert problem["code"] == "shadowed-file" and 'Only ".roomodes" is read' in problem["message"]
    assert [each["code"] for each in await client.open(VALID, ".kilocodemodes")] == ["shadowed-file"]
    assert ".kilocodemodes is not read" in site.run("doctor").stdout


@pytest.mark.parametrize("text", [VALID, JSON], ids=["YAML", "JSON"])
def test_two_byte_order_marks_load(site, text):
    file = checked(site, f"\ufeff\ufeff{text}")
    assert file["diagnostics"] == [] and file["hostLoads"] and site.run("switch", "a").returncode == 0


def test_roo_code_loads_a_file_with_every_key_of_ours(site):
    lists = {"read": [".env"], "edit": ["lock"], "command": ["git push"], "mcp": ["a/b"]}
    examples = {"allow": [{"read": "a"}, {"command": "ls"}], "deny": [{"edit": "lock"}, {"mcp": "a/b"}]}
    shell = ["command", {"confine": True, "scratch": ["~/.cache/a"]}]
    modes = [mode("a", "read", "edit", shell, "mcp", deny=lists, examples=examples)]
    file = checked(site, json.dumps({"defaultMode": "a", "deny": lists, "customModes": modes}))
    assert file["diagnostics"] == [] and file["hostLoads"]
