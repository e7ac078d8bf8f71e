"""`|` marks the cursor. Most of these texts do not parse."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.authoring.completion import complete
from lsp_server.authoring.hover import hover
from lsp_server.authoring.outline import sections
from lsp_server.diagnostics.check import checker
from tests.support.mistakes import VALID
from tests.support.shared import corpus

START = "customModes:\n  - slug: z\n    name: [unclosed\n  - slug: a\n"
JSON = '{\n  "customModes": [\n    {"slug": "z" "name"},\n    {\n      "slug": "a",\n'


def choices(marked):
    text = marked.replace("|", "")
    span, found = complete(text, marked.index("|"))
    return {each.label: text[: span.start] + each.text + text[span.end :] for each in found}


@pytest.mark.parametrize(
    ("marked", "offered", "withheld", "result"),
    [
        ("|", "customModes", "slug", "customModes: "),
        (START + "    ro|", "roleDefinition", "slug", "    roleDefinition: "),
        (START + "    |\n    name: A", "groups", "name", "    groups: \n"),
        (START + "    wh|en: x", "whenToUse", "new mode", "    whenToUse: x"),
        (START + "    groups:\n      - read\n      - |", "edit", "read", "      - edit"),
        (START + "    groups:\n    - re|", "read", "name", "    - read"),
        (START + "    groups:\n      |", "read", "name", "      - read"),
        (START + "    groups: [read, |]", "mcp", "read", "[read, mcp]"),
        (START + "    groups:\n      - - edit\n        - |", "fileRegex", "read", "- fileRegex: "),
        (
            START + "    groups:\n      - - edit\n        - fileRegex: x\n          |",
            "description",
            "fileRegex",
            "description: ",
        ),
        (START + "    enabledTools: [read_file, ap|", "apply_diff", "read_file", "apply_diff"),
        (START + "    deny:\n      read: [a]\n      |", "mcp", "read", "      mcp: "),
        ("deny:\n  co|", "command", "slug", "  command: "),
        (START + "    autoRun: |", "true", "name", "autoRun: true"),
        (START + "    source: p|", "project", "name", "source: project"),
        (START + "  - |", "new mode", "read", "  - slug: ${1"),
        (START + "  |", "new mode", "name", "  - slug: ${1"),
        (JSON + '      "|"', "name", "slug", '      "name": '),
        (JSON + "      |\n    }", "name", "new mode", '      "name": '),
        (JSON + '      "groups": ["read", "|"]', "edit", "read", '["read", "edit"]'),
        (JSON + '      "groups": [["edit", {|}]]', "fileRegex", "name", '{"fileRegex": }'),
        (JSON + '      "name": "A"},\n    |', "new mode", "name", '{\n\t"slug"'),
    ],
)
def test_choices(marked, offered, withheld, result):
    found = choices(marked)
    assert result in found[offered] and withheld not in found


@pytest.mark.parametrize(
    "marked",
    [
        START + "    name: My |",
        START + "    name: >\n      groups:\n      |",
        START + "    # |",
        JSON + '"name": "|"',
    ],
)
def test_nothing_is_offered_in_text(marked):
    assert choices(marked) == {}


@given(st.integers(0, len(VALID)), st.text("-:[]{}\"'#|, \n\r\ta", max_size=6), st.integers(0, len(VALID)))
def test_any_half_typed_file_gets_an_answer_inside_it(cut, typed, offset):
    text = VALID[:cut] + typed + VALID[cut:]
    found = hover(text, offset, lambda slug: None)
    spans = [complete(text, offset)[0], *([found.span] if found else [])]
    assert all(span.touches(offset) for span in spans)
    assert all(
        each.span.start <= each.slug_span.start <= each.slug_span.end <= each.span.end
        for each in sections(text)
    )


@pytest.mark.parametrize("row", corpus(only_loading=True))
def test_outline_of_public_files_agrees_with_the_parser(row):
    report = checker().check_bytes(row["location"].read_bytes())
    found = sections(report.text)
    assert [(each.slug, each.span.end) for each in found] == [
        (each.slug, each.span.end) for each in report.entries
    ]
