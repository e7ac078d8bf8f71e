import asyncio
import re

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support.client import ACTIONS, OURS, position
from tests.support.marked import in_mode
from tests.support.mistakes import VALID
from tests.support.site import commit_all, git, mode, modes_text

HALF_TYPED = VALID + "  - slug: [\n    name"
MOVES_FILES = OURS | {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["rename"]}}
}


async def hover(client, marker):
    return (await client.at("hover", marker))["contents"]["value"]


async def whole(client, feature):
    return await client.request(f"textDocument/{feature}", textDocument={"uri": client.uri})


async def test_hover_in_a_half_typed_file(site, client):
    site.global_modes(mode("reviewer", name="`[x](command:y)"))
    await client.open(HALF_TYPED)
    assert "Roo Code, Zoo Code and Kilo Code" in await hover(client, "whenToUse")
    assert "`use_mcp_tool`" in await hover(client, "mcp")
    assert r"edit files: `only files matching \.mdx?$`" in await hover(client, "docs-writer")
    assert "overrides the global mode `` `[x](command:y) ``" in await hover(client, "reviewer")
    assert await client.at("hover", "Hand wording") is None


@pytest.mark.parametrize(
    "prepare", [commit_all, lambda root: git(root, "version")], ids=["repository", "folder"]
)
async def test_hover_counts_the_files_that_git_does_not_ignore(site, client, prepare):
    for name in ("a.md", "docs/b.mdx", "c.py", "build/d.md", "a" * 50):
        site.write(name, "")
    site.write(".gitignore", "build/")
    prepare(site.root)
    await client.open(HALF_TYPED.replace(r"^tests/.*\.py$", "(a+)+b"))
    assert (await hover(client, r"\.mdx")).startswith(
        "Matches 2 of the workspace's 5 files.\n\n- `a.md`\n- `docs/b.mdx`"
    )
    assert "too long" in await hover(client, "(a+)+b")


async def test_hover_on_a_deny_pattern_counts_ignored_files_too(site, client):
    for name in (".env", "api/.env.local", ".gitignore"):
        site.write(name, ".env*")
    await client.open(f"deny:\n  read: ['.env*']\n{VALID}")
    assert "- `.env`\n- `api/.env.local`\n" in await hover(client, ".env*")
    site.write(".roomodes", "deny: {mcp: [db/drop]}")
    asked = [
        await client.ask("checkTool", tool="use_mcp_tool", server="db", mcpTool=tool)
        for tool in ("drop", "a")
    ]
    assert [each["rule"] for each in asked] == ["denied", "granted"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (VALID + "  - \n", "new mode"),
        ('{"customModes": [ ]}\n', "new mode"),
        (in_mode("groups:\n  - "), "edit, restricted"),
        (
            '{"customModes": [{"slug": "a", "name": "A", "roleDefinition": "x", "groups": [ ]}]}\n',
            "edit, restricted",
        ),
    ],
)
async def test_snippets_give_a_valid_file(client, text, label):
    await client.open(text)
    *lines, last = text[: text.rindex(" ") + 1].split("\n")
    place = {"line": len(lines), "character": len(last)}
    found = await client.request("textDocument/completion", textDocument={"uri": client.uri}, position=place)
    [item] = [each for each in found["items"] if each["label"] == label]
    assert item["documentation"] and await client.apply([item["textEdit"]]) == []


async def test_outline_folding_symbols_and_lenses(site, client):
    site.write(".roomodes", VALID)
    site.global_modes(mode("review-board"))
    await client.open(VALID.replace("name: Reviewer", "name: Reviewer: unsaved"))
    assert [each["name"] for each in await whole(client, "documentSymbol")] == [
        "Docs Writer",
        "Reviewer: unsaved",
        "Test Engineer",
    ]
    assert {"startLine": 2, "endLine": 10} in await whole(client, "foldingRange")
    assert [each["containerName"] for each in await client.request("workspace/symbol", query="REVIEW")] == [
        "reviewer",
        "review-board",
    ]
    command = (await whole(client, "codeLens"))[1]["command"]
    await client.request(
        "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
    )
    assert (await client.ask("current"))["mode"]["slug"] == "reviewer"


async def test_definition_and_references(site, client):
    rules = site.write(".roo/rules-reviewer/a.md", "Not docs-writer-2, but docs-writer.")
    overridden = site.global_modes(mode("reviewer"))
    await client.open(VALID.replace("test-engineer", "plan"))
    assert [each["uri"] for each in await client.at("definition", "reviewer")] == [
        overridden.as_uri(),
        rules.as_uri(),
    ]
    assert (await client.at("definition", "docs-writer mode"))[0]["range"]["start"]["line"] == 2
    [builtin] = await client.at("definition", "plan")
    assert (site.state / "builtin-modes.yaml").read_text().splitlines()[
        builtin["range"]["start"]["line"]
    ] == "  - slug: plan"
    found = await client.at("references", "docs-writer", context={"includeDeclaration": False})
    assert [(each["uri"], *each["range"]["start"].values()) for each in found] == [
        (client.uri, 14, 50),
        (rules.as_uri(), 0, 23),
    ]


async def test_rename_moves_the_rules_and_leaves_prose(site, connect):
    site.write(".roo/rules-docs-writer/a.md", "")
    site.write(".roorules-docs-writer", "")
    site.write(".roorules-taken", "")
    client = await connect(MOVES_FILES)
    await client.open(VALID)
    assert await client.at("prepareRename", "docs-writer mode") is None
    text, *moves = (await client.at("rename", "docs-writer", newName="docs"))["documentChanges"]
    assert [(each["range"]["start"]["line"], each["newText"]) for each in text["edits"]] == [(2, "docs")]
    assert [move["newUri"] for move in moves] == [
        (site.root / name).as_uri() for name in (".roo/rules-docs", ".roorules-docs")
    ]
    for name, why in {
        "reviewer": "Another mode",
        "a b": "only the letters",
        "taken": "already exists",
    }.items():
        with pytest.raises(JsonRpcException, match=why):
            await client.at("rename", "docs-writer", newName=name)
    limited = await connect()
    await limited.open(VALID)
    with pytest.raises(JsonRpcException, match="cannot move"):
        await limited.at("rename", "docs-writer", newName="docs")


@pytest.mark.parametrize(
    ("text", "markers"),
    [
        ("customModes:\n  - slug: old\ndefaultMode: 'old' # ours\n", ["old\n", "old'"]),
        ('{"customModes": [{"slug": "old"}], "defaultMode": "old" }', ['old"}', 'old" ']),
        ("customModes:\n  - slug: old\ndefaultMode: older\n", ["old\n"]),
    ],
)
async def test_rename_takes_the_default_mode_along(client, text, markers):
    await client.open(text)
    edits = (await client.at("rename", "old", newName="new"))["changes"][client.uri]
    assert [(each["range"]["start"], each["newText"]) for each in edits] == [
        (position(text, marker), "new") for marker in markers
    ]


async def test_rename_is_refused_while_another_file_names_the_mode_as_default(site, client):
    site.write(".roomodes", "defaultMode: old\n")
    path = site.global_modes(mode("old", "read"))
    await client.open(path.read_text(), path)
    with pytest.raises(JsonRpcException, match="Change defaultMode"):
        await client.at("rename", "old", newName="new")


@pytest.mark.parametrize("text", ["", VALID, '{"customModes": []}'])
async def test_copying_a_builtin(client, text):
    await client.open(text)
    [action] = [each for each in await client.actions() if re.search(r"\(plan\)", each["title"])]
    assert [each["code"] for each in await client.apply(action["edit"]["changes"][client.uri])] == [
        "overrides-builtin"
    ]


async def test_in_a_long_file_the_copy_is_made_once_it_is_picked(connect):
    client = await connect(
        {"textDocument": {"codeAction": ACTIONS | {"resolveSupport": {"properties": ["edit"]}}}}
    )
    assert client.capabilities["codeActionProvider"]["resolveProvider"]
    await client.open(VALID + "# A long comment.\n" * 3_000)
    [action] = [each for each in await client.actions() if "(plan)" in each["title"]]
    assert "edit" not in action
    edit = (await client.request("codeAction/resolve", **action))["edit"]
    assert [each["code"] for each in await client.apply(edit["changes"][client.uri])] == ["overrides-builtin"]


async def test_any_other_action_resolves_to_itself(connect):
    client = await connect({"textDocument": {"codeAction": ACTIONS}})
    found = await client.open(VALID.replace("- mcp", "- mpc"))
    actions = await client.actions(found[0]["range"])
    assert {each["kind"] for each in actions} == {"quickfix", "source.fixAll", "agentModes"}
    assert [await client.request("codeAction/resolve", **each) for each in actions] == actions


async def test_fix_all(client):
    assert len(await client.open(VALID.replace("- mcp", "- mpc"))) == 2
    [action] = await client.actions(only=["source.fixAll"])
    assert await client.apply(action["edit"]["changes"][client.uri]) == []


async def test_what_waits_for_trust_and_rules_without_a_mode(site, client):
    text = in_mode("slug: docs\nautoRun: true")
    site.write(".roomodes", text)
    site.global_modes(mode("mine"))
    for name in ("rules-dosc", "rules-mine", "rules-code", "rules"):
        site.write(f".roo/{name}/a.md", "")
    found = await client.open(text)
    assert [each["code"] for each in found] == ["orphan-rules", "needs-trust"]
    assert [each["code"] for each in site.json("check")["files"][0]["diagnostics"]] == ["orphan-rules"]
    [action] = await client.actions(found[1]["range"], only=["quickfix"])
    run = action["command"]
    await client.request("workspace/executeCommand", command=run["command"], arguments=run["arguments"])
    await client.next("textDocument/publishDiagnostics", lambda params: len(params["diagnostics"]) == 1)
    (site.root / ".roo/rules-dosc").rename(site.root / ".roo/rules-docs")
    await client.next("textDocument/publishDiagnostics", lambda params: not params["diagnostics"])


async def test_client_that_takes_only_the_plain_forms(site, connect):
    client = await connect({"workspace": {"applyEdit": True}})
    text = modes_text(mode("a", "raed"))
    [problem] = await client.open(text)
    shown = (await client.at("hover", "groups"))["contents"]
    assert shown["kind"] == "plaintext" and shown["value"].startswith("groups\n")
    [symbol] = await client.request("textDocument/documentSymbol", textDocument={"uri": client.uri})
    assert symbol["name"] == "A" and "location" in symbol
    fix = (await client.actions(problem["range"]))[0]
    running = asyncio.ensure_future(
        client.request("workspace/executeCommand", command=fix["command"], arguments=fix["arguments"])
    )
    asked = await client.next("workspace/applyEdit")
    asked["reply"].set_result(types.ApplyWorkspaceEditResult(applied=True))
    await running
    assert await client.apply(asked["edit"]["changes"][client.uri]) == []
