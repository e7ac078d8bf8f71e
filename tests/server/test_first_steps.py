"""What a newcomer meets in the first ten minutes."""

import json
import tomllib

import pytest

from lsp_server.authoring.completion import complete
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.settings import check_settings
from lsp_server.model.settings import Settings
from lsp_server.syntax.edits import apply
from tests.support.chats import Chat
from tests.support.marked import in_mode
from tests.support.site import mode, modes_text


def offered(text):
    return [each.label for each in complete(text.replace("|", ""), text.index("|"))[1]]


@pytest.mark.parametrize("groups", ["groups: [[command, {|}]]", "groups:\n  - - command\n    - |"])
def test_only_a_groups_own_options_are_offered(groups):
    assert "allowedCommands" in offered(in_mode(groups)) and "fileRegex" not in offered(in_mode(groups))


@pytest.mark.parametrize("text", ["|\n{modes}deny: {{}}\n", "deny: {{}}\n{modes}|"])
def test_keys_on_either_side_of_the_modes_are_not_offered_again(text):
    assert offered(text.format(modes=in_mode("groups: [read]") + "\n")) == [
        "$schema",
        "defaultMode",
        "readOnlyCommands",
        "ask",
    ]


async def test_slugs_are_offered_for_the_default_mode(client):
    await client.open("defaultMode: zz\n" + in_mode("groups: [read]"))
    labels = [each["label"] for each in (await client.at("completion", "zz"))["items"]]
    assert labels[0] == checker().check(in_mode("groups: [read]")).modes[0].slug and "plan" in labels


@pytest.mark.parametrize("after", ['"slug": "a"', '"read"', "    }"])
def test_a_missing_comma_has_a_fix(after):
    text = modes_text(mode("a", "read", "mcp"), mode("b"))
    broken = text.replace(f"{after},", after, 1)
    [problem] = checker().check(broken).problems
    assert apply(broken, problem.fixes[0].edits) == text


def test_a_missing_bracket_gets_no_comma():
    broken = json.dumps({"customModes": [mode("a", "read", description="A")]}).replace('"read"],', '"read"')
    assert checker().check(broken).problems[0].fixes == ()


async def test_new_settings_are_the_defaults_as_comments(site, client):
    await client.ask("files", createSettings=True)
    text = (site.state / "config.toml").read_text()
    uncommented = "\n".join(line[2:] for line in text.splitlines()[1:] if line.startswith("# "))
    assert tomllib.loads(text) == {} and not check_settings(uncommented).problems
    assert Settings.from_tables(tomllib.loads(uncommented)) == Settings.from_tables()
    site.settings("# Mine.")
    await client.ask("files", createSettings=True)
    assert (site.state / "config.toml").read_text() == "# Mine."


def test_a_broken_file_in_a_fresh_clone_says_that_the_agent_can_only_read(site):
    site.write(".roomodes", "customModes:\n  - slug: a\n    groups: [read")
    assert site.run("status", "--short").stdout.startswith("agent [read only]")
    assert (
        "can only read" in (said := site.run("status").stdout) and ".roomodes:" in said and "gone" not in said
    )


def test_trust_says_what_a_wide_default_allows(site):
    site.settings('default_mode = "plan"')
    site.write(".roomodes", "defaultMode: yolo-mode")
    assert "use every tool without asking" in site.run("trust", "--dry-run").stdout


@pytest.mark.parametrize(("path", "line"), [("a.py", 7), (".env", 10)])
def test_a_limit_is_found_past_prose_that_names_it(site, path, line):
    text = """# The fileRegex and deny of .env
customModes:
  - slug: a
    name: A
    roleDefinition: Mind the fileRegex, the groups and .env
    description: fileRegex
    groups:
      - [edit, {fileRegex: ^docs/}]
deny:
  read:
    - .env
"""
    site.write(".roomodes", text)
    site.switch("a")
    Chat(site).write(path)
    assert site.json("log")["events"][-1]["limit"]["line"] == line


async def test_the_picker_warns_of_unsaved_edits(site, client):
    site.project_modes(mode("a", "read"))
    await client.open(modes_text(mode("a")))
    await client.ask("switch", mode="a")
    await client.next("window/showMessage", lambda told: "once you save them" in told["message"])
