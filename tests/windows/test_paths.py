"""The many ways to spell a path on Windows."""

import codecs
from urllib.parse import quote

import pytest

from lsp_server.system.paths import locate
from tests.support.marked import in_mode
from tests.support.payloads import hook, payload, verdict
from tests.support.site import edit, mode

pytestmark = pytest.mark.windows


def spelt(path, site):
    root = site.root.as_posix()
    return path.format(root=site.root, lower=root[0].lower() + root[1:], bash=f"/{root[0].lower()}{root[2:]}")


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        (r"docs\a.md", "needs-approval"),
        (r"{root}\docs\a.md", "needs-approval"),
        ("{lower}/docs/a.md", "needs-approval"),
        ("/{lower}/docs/a.md", "needs-approval"),
        ("{bash}/docs/a.md", "file-restricted"),
        (r"\\?\{root}\docs\a.md", "needs-approval"),
        (r"docs\..\a.md", "file-restricted"),
        (r"Y:\project\docs\a.md", "file-restricted"),
        (r"docs\a.py:stream.md", "file-restricted"),
        (r"docs\secret.md.", "file-restricted"),
        (r"docs\secret.md ", "file-restricted"),
    ],
)
def test_limit_on_edits(site, path, rule):
    site.project_modes(mode("docs", edit(r"^docs/(?!secret\.md$).*\.md[. ]?$")))
    assert site.decide("write_to_file", spelt(path, site), mode="docs").rule == rule


@pytest.mark.parametrize(
    "path",
    [
        r".\.RooModes",
        ".roomodes::$DATA",
        r".git::$INDEX_ALLOCATION\config",
        r".GIT.\config",
        r"\\.\{root}\.roomodes",
        "{bash}/.roomodes",
    ],
)
def test_protected_files(site, path):
    path = spelt(path, site)
    assert site.verdict("write_to_file", path, mode="yolo-mode") == "ask! protected"
    assert site.verdict("execute_command", command=f"echo > '{path}'", mode="yolo-mode") == "ask! protected"


def test_folder_with_a_name_of_one_letter_is_no_drive():
    assert locate(r"C:\w\project", "/w/project/a") == ("W:/project/a", "C:/w/project/a")
    assert locate(r"C:\w\project", r"\w\project\a") == ("C:/w/project/a", "C:/w/project/a")


@pytest.mark.parametrize(("agent", "expected"), [("claude", None), ("codex", "deny")])
def test_only_git_bash_is_read_as_a_posix_shell(site, agent, expected):
    site.switch("plan")
    assert hook(site, agent, "Bash", {"command": r"echo a\; Remove-Item b"}) == expected


def test_cursors_payload(site):
    site.switch("plan")
    for name, expected in (("a.md", None), ("a.py", "deny")):
        sent = payload(
            site, "cursor", "Write", {"file_path": name}, cwd=None, workspace_roots=[spelt("/{lower}", site)]
        )
        result = site.run("hook", "cursor", input=codecs.BOM_UTF8 + sent.encode(), text=False, cwd=site.home)
        assert verdict(result.stdout, "cursor") == expected


async def test_vs_codes_uris(site, client):
    text = in_mode("slug: docs")
    site.write(".roomodes", text)
    site.write(".roo/rules-dosc/a.md", "")
    folder = f"file:///{quote(spelt('{lower}', site))}"
    assert "c%3A" in folder
    assert (await client.ask("switch", mode="docs", workspace=folder))["workspace"] == site.root.as_uri()
    document = {"uri": f"{folder}/.roomodes", "languageId": "yaml", "version": 1, "text": text}
    client.notify("textDocument/didOpen", textDocument=document)
    published = await client.next("textDocument/publishDiagnostics")
    assert (published["uri"], published["diagnostics"][0]["code"]) == (document["uri"], "orphan-rules")
