import json
import os
import subprocess

import pytest
import yaml

from tests.support.marked import in_mode
from tests.support.mistakes import VALID
from tests.support.site import COMMAND, PROJECT, mode

BROKEN = in_mode("groups: [日本, comand]")


def test_excerpt_has_its_caret_under_wide_characters(site):
    assert site.run("check", "-", input=BROKEN).stdout.split("\n\n")[1].splitlines() == [
        '-:5:18: error: "comand" is not a tool group: did you mean "command"? '
        "Roo Code will load no mode from this file. [unknown-group]",
        "    5 |     groups: [日本, comand]",
        "      |                    ^^^^^^",
    ]


@pytest.mark.parametrize(("variables", "in_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
@pytest.mark.posix
def test_colour_on_a_terminal(site, variables, in_colour):
    site.write(".roomodes", BROKEN)
    ours, theirs = os.openpty()
    subprocess.run([COMMAND, "check"], stdout=theirs, cwd=site.root, env=site.environment | variables)
    assert (b"\x1b[" in os.read(ours, 4096)) == in_colour
    for end in (ours, theirs):
        os.close(end)


def test_formats_for_ci(site):
    site.write("a,b.yaml", in_mode("groups: [100%]"))
    assert site.run("check", "a,b.yaml", "--format", "github").stdout.startswith(
        '::error file=a%2Cb.yaml,line=5,col=14,endLine=5,endColumn=18,title=unknown-group::"100%25" is not'
    )
    [result] = json.loads(site.run("check", "a,b.yaml", "--format", "sarif").stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("unknown-group", "error")
    assert result["locations"][0]["physicalLocation"]["region"]["startColumn"] == 14


@pytest.mark.parametrize(("flags", "code"), [("", 0), ("--strict", 1), ("--strict --ignore unknown-key", 0)])
def test_warnings_fail_only_when_strict(site, flags, code):
    site.write(".roomodes", in_mode("team: web\ngroups: [browser]"))
    assert site.run("check", *flags.split()).returncode == code


def test_error_cannot_be_ignored(site):
    assert site.run("check", "-", "--ignore", "unknown-group", input=BROKEN).returncode == 1


def test_fix_keeps_the_bom_and_line_ends(site):
    clean = VALID.replace("\n", "\r\n").encode("utf-8-sig")
    path = site.write(".roomodes", clean.replace(b"fileRegex", b"fileregex"))
    assert site.run("check", "--fix").returncode == 0
    assert path.read_bytes() == clean
    assert site.run("check", "--fix", ".roomodes").stderr == ""


def test_fix_converts_only_an_encoding_that_is_known(site):
    path = site.write(".roomodes", VALID.encode("utf-16"))
    assert site.run("check", "--fix").returncode == 0 and path.read_bytes() == VALID.encode()
    guessed = in_mode("name: Проверка\ngroups: [raed]").encode("cp1251")
    path.write_bytes(guessed)
    assert "only a guess" in site.run("check", "--fix").stderr and path.read_bytes() == guessed


def test_settings_are_checked_too(site):
    site.settings('# timeout_seconds = 1\n[switch]\ntimeout_seconds = "long"\n')
    [diagnostic] = site.json("check")["files"][0]["diagnostics"]
    assert (diagnostic["line"], diagnostic["message"]) == (3, '"switch.timeout_seconds" must be a number')


def test_pre_commit_hook_runs_check(site):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert site.run(*hook["entry"].split()[1:], site.write(".roomodes", BROKEN)).returncode == 1


def test_braces_in_a_sarif_message_are_doubled(site):
    site.project_modes(mode("a", "{0}"))
    [result] = json.loads(site.run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert '"{{0}}" is not a tool group' in result["message"]["text"]


def test_ignore_file_is_checked(site):
    site.write(".rooignore", "*.{pem,key}\n*.(pem|key)\n")
    [file] = site.json("check")["files"]
    assert (file["path"], [each["line"] for each in file["diagnostics"]]) == (".rooignore", [2])
