"""The manual's links lead somewhere, its commands exist, and its modes files are sound."""

import re
import shlex

import pytest

from lsp_server.cli.arguments import parser
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from tests.support.site import PROJECT

PATHS = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]
PAGES = {path: path.read_text(encoding="utf-8") for path in PATHS}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def prose(path):
    return re.sub(r"(?s)```.*?```", "", PAGES[path])


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (page.parent / name).resolve() if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_the_index_has_every_page():
    assert [path.name for path in PATHS[2:] if f"(docs/{path.name})" not in PAGES[PATHS[0]]] == []


def test_commands_parse():
    lines = re.findall(
        r"(?m)^(?:\$ )?agent-modes ([^>\n]*)",
        "".join(re.findall(r"(?s)```(?:sh|console)\n.*?```", "".join(PAGES.values()))),
    )
    commands = [shlex.split(line, comments=True) for line in lines if "--help" not in line]
    assert len([parser().parse_args(words) for words in commands]) > 40


@pytest.mark.parametrize("name", ["deny.md", "modes.md", "modes-file.md"])
def test_whole_files_have_no_mistake(name):
    blocks = re.findall(r"(?s)```yaml\n((?:customModes|de).*?)```", PAGES[PROJECT / "docs" / name])
    problems = [each for block in blocks for each in resolved(checker().check(block)).problems]
    assert blocks and [each.message for each in problems if each.severity != "hint"] == []
