"""Importing the permission rules and the ignore files that people have."""

import json

import pytest

from tests.support.site import mode


def imported(site, name, keys, *flags):
    site.write(name, keys if isinstance(keys, str) else json.dumps(keys))
    result = site.run("import", name, *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


def verdicts(site, slug="yolo-mode", **calls):
    """Return the decision on each command, and each path to read or to edit."""
    found = {
        each: site.decide("execute_command", command=each, mode=slug) for each in calls.get("commands", ())
    }
    for key, tool in (("reads", "read_file"), ("edits", "write_to_file")):
        found |= {each: site.decide(tool, each, mode=slug) for each in calls.get(key, ())}
    return {text: decision.decision for text, decision in found.items()}


@pytest.mark.parametrize(
    ("rule", "kind", "stopped", "passing"),
    [
        ("Bash(git push:*)", "commands", ["git push", "git push -f a"], ["git pull"]),
        ("Bash(npm run deploy*)", "commands", ["npm run deploy:prod"], ["npm run build"]),
        ("Bash(git push * --force)", "commands", ["git push a --force"], ["git push a"]),
        ("Bash(* --no-verify)", "commands", ["git commit --no-verify"], ["git commit"]),
        ("Bash(*secret*)", "commands", ["echo secret"], ["ls"]),
        ("Bash(git * --force*)", "commands", ["make; git push --force-with-lease"], ["git status"]),
        ("Bash(* | sh)", "commands", ["cat a  | sh"], ["cat a"]),
        ("Bash(cd /prod && make)", "commands", ["cd /prod && make"], ["make"]),
        ("Bash(A=1 make deploy:*)", "commands", ["ls; A=1 make deploy"], ["make"]),
        ('Bash(psql -c "DROP:*)', "commands", ['psql -c "DROP TABLE a"'], ['psql -c "SELECT 1"']),
        ("Bash(> /dev/sda)", "commands", ["cat a > /dev/sda"], ["ls"]),
        ("Read(./.env)", "reads", [".env", "api/.env"], [".env.example"]),
        ("Read(config/*.key)", "reads", ["config/a.key", "api/config/a.key"], ["a.key"]),
        ("Read(~/.aws/**)", "reads", ["~/.aws/a/b"], ["a"]),
        ("Read(//etc/ssl/**)", "reads", ["/etc/ssl/a"], ["/etc/hosts"]),
        ("Edit(/gen/**)", "edits", ["gen/a/b.py"], ["src/gen/a.py"]),
        ("Write", "edits", ["a.py"], []),
    ],
)
@pytest.mark.parametrize("effect", ["deny", "ask"])
@pytest.mark.posix
def test_each_rule_of_claude_code(site, effect, rule, kind, stopped, passing):
    imported(site, ".claude/settings.json", {"permissions": {effect: [rule]}})
    assert verdicts(site, **{kind: stopped + passing}) == dict.fromkeys(stopped, effect) | dict.fromkeys(
        passing, "allow"
    )


def test_lists_join_the_files_own_and_each_loss_is_told(site):
    site.write(".roomodes", "# Ours.\ndeny:\n  read: [keys/*]\n")
    rules = ["WebFetch", "WebSearch", "Agent(Explore)", "mcp__db__drop", "Read(.env*)", "Read(!.env.example)"]
    permissions = {"allow": ["Bash"], "deny": rules, "defaultMode": "plan", "additionalDirectories": [".."]}
    said = imported(site, ".claude/settings.json", {"permissions": permissions})
    for words in (
        'holds for "WebSearch" and "Agent(Explore)"',
        '"allow" are not',
        '"!.env.example" is left out',
        "additionalDir",
    ):
        assert words in said
    assert site.decide("use_mcp_tool", server="db", mcp_tool="drop").decision == "deny"
    assert site.mode(site.workspace.state().catalog.default_mode).slug == "plan"
    text = site.modes_file.read_text()
    assert text.startswith("# Ours.\ndeny:\n  read: [keys/*, .env*]")
    assert site.run("import", ".claude/settings.json").returncode == 0 and site.modes_file.read_text() == text


def test_opencodes_rules_and_agents(site):
    site.write("prompts/review.txt", "You review.\n\n" + "Look closely.\n" * 40)
    config = """{ // with comments
      "permission": {"bash": {"*": "allow", "git push *": "ask", "rm -rf *": "deny"}, "edit": {"*.lock": "deny"}},
      "agent": {
        "review": {"prompt": "{file:./prompts/review.txt}", "tools": {"write": false, "edit": false}},
        "release": {"permission": {"bash": {"npm publish": "ask"}}},
        "leak": {"prompt": "{file:~/.ssh/id}"},
      },
    }"""
    said = imported(site, "opencode.jsonc", config)
    assert verdicts(site, commands=["git push", "rm -rf a", "npm publish"], edits=["a/b.lock"]) == {
        "git push": "ask",
        "rm -rf a": "deny",
        "npm publish": "allow",
        "a/b.lock": "deny",
    }
    assert site.verdict("execute_command", command="npm publish", mode="release") == "ask! asked"
    assert not site.mode("review").edits and site.mode("review").role_definition == "You review."
    assert site.run("instructions", "--mode", "review").stdout.count("Look closely.") == 40
    assert "Look closely" not in site.modes_file.read_text() and '"leak" is left out' in said


def test_rules_that_fit_no_list_become_the_default_mode(site):
    imported(site, "opencode.json", {"permission": {"bash": {"*": "deny", "make *": "allow"}, "edit": "ask"}})
    assert site.session.mode.slug == "build"
    assert verdicts(site, None, commands=["make", "npm test"]) == {"make": "ask", "npm test": "deny"}
    assert site.verdict("write_to_file", "a.py", mode="yolo-mode") == "ask! asked"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"permissions": {"deny": "Bash"}}', "not a list"),
        ("{", "not valid JSON"),
        ('{"hooks": {}}', "no permissions"),
    ],
)
def test_a_file_that_cannot_be_read_changes_nothing(site, text, why):
    site.write("settings.json", text)
    assert why in site.run("import", "settings.json").stderr and not site.modes_file.exists()


def test_a_broken_modes_file_is_left_alone(site):
    site.write(".roomodes", text := "deny: {raed: [a]}\n")
    site.write("settings.json", '{"permissions": {"deny": ["Bash"]}}')
    assert (
        "Fix the modes file" in site.run("import", "settings.json").stderr
        and site.modes_file.read_text() == text
    )


@pytest.mark.parametrize("name", [".cursorignore", ".geminiignore", ".codexignore", ".aiignore"])
def test_an_ignore_file_is_offered_until_it_is_taken_in(site, name):
    site.write(".rooignore", "*.pem")
    site.write(name, "# Secrets\r\n.env*\r\n!.env.example\r\n*.pem\r\n")
    offer = f"agent-modes import {name}"
    assert offer in site.run("init").stdout and offer in site.run("doctor").stdout
    site.modes_file.unlink()
    site.run("import", name)
    assert verdicts(site, reads=[".env", ".env.example"]) == {".env": "deny", ".env.example": "allow"}
    assert offer not in site.run("doctor").stdout


def test_a_pack_with_extends_is_flattened(site):
    pack = {"customModes": [mode("base", "read"), {"slug": "a", "extends": "base", "groups": ["mcp"]}]}
    site.project_modes(mode("base", "edit"))
    imported(site, "pack.json", pack, "--skip-existing")
    assert [group.name for group in site.mode("a").groups] == ["read", "mcp"]


@pytest.mark.parametrize(
    ("permission", "calls", "expected"),
    [
        ({"external_directory": {"~/.ssh/*": "deny"}}, {"reads": ["~/.ssh/id", "~/a"]}, ["deny", "allow"]),
        (
            {"edit": {"src/*.gen.ts": "deny"}},
            {"edits": ["src/a/b.gen.ts", "src/a.gen.ts", "src/a.ts"]},
            ["deny", "deny", "allow"],
        ),
        ({"edit": {"lib/*/dist/*": "deny"}}, {"edits": ["lib/a/b/dist/c/d", "lib/a/e"]}, ["deny", "allow"]),
        (
            {"edit": {"gen*.ts": "deny"}},
            {"edits": ["gen/a/b.ts", "gen1.ts", "gen/a.js"]},
            ["deny", "deny", "allow"],
        ),
        (
            {"edit": {"*": "deny", "src/*": "allow", "src/db/*": "ask"}},
            {"edits": ["src/db/a", "src/a"]},
            ["ask", "allow"],
        ),
        ({"*": "ask"}, {"reads": ["a"]}, ["ask"]),
    ],
)
def test_rules_of_opencode_hold_under_auto_run(site, permission, calls, expected):
    imported(site, "opencode.json", {"permission": permission})
    site.run("auto-run", "full")
    assert list(verdicts(site, None, **calls).values()) == expected


def test_the_default_agent_and_other_keys_are_not_dropped_in_silence(site):
    said = imported(site, "opencode.json", {"agent": {"build": {"permission": {"edit": "deny"}}}, "mcp": {}})
    assert 'under "mcp" is not imported' in said and not site.session.mode.edits


def test_a_nested_file_speaks_of_its_own_folder(site):
    assert '"../a" would match nothing' in imported(site, "sub/.cursorignore", "/top\n*.log\n../a\n")
    imported(site, "sub/.claude/settings.json", {"permissions": {"deny": ["Read(/keys/**)"]}})
    found = verdicts(site, reads=["sub/top", "sub/a/b.log", "sub/keys/a", "top", "b.log", "keys/a"])
    assert list(found.values()) == ["deny"] * 3 + ["allow"] * 3 and site.run("check").returncode == 0


def test_importing_ones_own_export_changes_nothing(site):
    site.write(".roo/rules-base/a.md", "Rule")
    text = site.project_modes(
        mode("base", "read", autoRun=True), {"slug": "a", "extends": "base"}
    ).read_text()
    pack = site.run("export").stdout
    imported(site, "pack.yaml", pack, "--overwrite")
    assert site.modes_file.read_text() == text and pack.count("autoRun: true") == 2
