"""Rules files in any encoding, and folders with any name."""

import os

import pytest

from tests.support.payloads import hook
from tests.support.site import mode

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff\x81"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_rules_file_reaches_the_model_and_a_pack_as_text(site, encoding):
    site.project_modes(mode("a"))
    site.write(".roo/rules-a/style.md", "Répondez “ici”.".encode(encoding))
    assert ":\n\nRépondez “ici”.\n" in site.json("instructions", "--mode", "a")["text"]
    site.run("import", "-", "--scope", "global", input=site.run("export", text=False).stdout, text=False)
    assert (site.home / ".roo/rules-a/style.md").read_bytes() == "Répondez “ici”.".encode()


def test_binary_rules_file_is_skipped_with_a_notice(site):
    site.project_modes(mode("a"))
    site.write(".roo/rules-a/diagram.png", PNG)
    told = site.json("instructions", "--mode", "a")["text"]
    assert "IHDR" not in told and "diagram.png is left out" in told
    for target in ("roo", "claude"):
        result = site.run("export", "--to", target)
        assert result.returncode == 0 and "diagram.png is left out" in result.stdout + result.stderr


@pytest.mark.posix
def test_conversation_goes_on_in_a_folder_whose_name_is_not_utf_8(site):
    folder = site.write(site.base / os.fsdecode(b"caf\xe9") / ".roomodes", "").parent
    site.run("switch", "plan", cwd=folder)
    verdicts = [hook(site, "claude", "Write", {"file_path": name}, cwd=str(folder)) for name in ("a.md",) * 2]
    assert verdicts == [None, None]
    assert hook(site, "claude", "Write", {"file_path": "a.py"}, cwd=str(folder)) == "deny"


@pytest.mark.posix
@pytest.mark.parametrize(
    "arguments",
    [
        "init",
        "init; init",
        "init; delete reviewer",
        "init; export --to claude",
        "init; export --to claude --dry-run",
        "check",
        "doctor",
        "install claude --shared",
        "install claude --shared; doctor",
    ],
)
def test_folder_name_cannot_drive_the_terminal(site, arguments):
    folder = site.base / "a\x1b]0;owned\x07"
    (folder / ".git").mkdir(parents=True)
    for command in arguments.split("; "):
        result = site.run(*command.split(), cwd=folder)
    said = result.stdout + result.stderr
    assert "\\x1b" in said and "\x1b" not in said
