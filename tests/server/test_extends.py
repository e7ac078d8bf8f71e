"""Writing a mode that extends another, in an editor and at the command line."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.chats import Chat
from tests.support.client import position
from tests.support.site import commit_all, edit, mode

TEXT = """customModes:
  - slug: base # ours
    extends: shared
    ask: {command: [git push]}
  - slug: child
    extends: 'base'
    examples:
      allow: [{edit: src/a.py}]
"""


@pytest.fixture
def shared(site):
    return site.global_modes(mode("shared", "read", edit("^src/"), "command"))


async def test_diagnostics_hover_definition_and_rename(site, shared, client):
    assert [each["code"] for each in await client.open(TEXT)] == ["missing-key"]  # the hint about Roo Code
    whole = (await client.at("hover", "child"))["contents"]["value"]
    for words in (
        "matching ^src/",
        'asking first about "git push"',
        "`base`, which extends `shared`",
        "You are shared.",
    ):
        assert words in whole
    assert (await client.at("definition", "base'"))[0]["range"]["start"] == position(TEXT, "base #")
    assert (await client.at("definition", "shared"))[0]["uri"] == shared.as_uri()
    edits = (await client.at("rename", "base #", newName="new"))["changes"][client.uri]
    assert [each["range"]["start"] for each in edits] == [
        position(TEXT, each) for each in ("base #", "base'")
    ]


async def test_completion_and_a_typo(shared, client):
    found = await client.open(TEXT.replace("'base'", "bse"))
    assert 'did you mean "base"?' in next(
        each["message"] for each in found if each["code"] == "invalid-parent"
    )
    offered = [each["label"] for each in (await client.at("completion", "bse"))["items"]]
    assert offered[:3] == ["base", "shared", "agent"] and "child" not in offered


async def test_a_parent_is_not_taken_from_under_its_children(site, shared, client):
    site.write(".roomodes", TEXT)
    await client.open(shared.read_text(), shared)
    with pytest.raises(JsonRpcException, match='"base" extends "shared"'):
        await client.at("rename", 'shared",', newName="new")
    assert '"child" extends "base"' in site.run("delete", "base").stderr
    assert [site.run("delete", slug).returncode for slug in ("child", "base")] == [0, 0]


async def test_saving_a_mode_that_was_listed_keeps_it_an_extension(site, shared, client):
    site.write(".roomodes", TEXT)
    listed = next(each for each in (await client.ask("list"))["modes"] if each["slug"] == "child")
    await client.ask("save", definition=listed | {"color": "red"}, scope="project")
    assert listed["extends"] == "base" and site.modes_file.read_text() == f"{TEXT}    color: red\n"


def test_check_verify_and_always(site, shared):
    site.write(".roomodes", TEXT)
    commit_all(site.root)
    assert site.run("check", "--strict").returncode == 0
    site.write("src/a.py", "")
    assert site.run("verify", "--mode", "child").returncode == 0

    site.switch("child")
    chat = Chat(site)
    assert chat.write("a.py") == "deny"
    id = site.json("allow", "--always")["id"]
    assert [chat.write(path) for path in ("a.py", "src/a.py", "b.py")] == [None, None, "deny"]
    site.run("allow", "--revoke", id)
    assert site.modes_file.read_text() == TEXT
