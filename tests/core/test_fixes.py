"""Warnings and fixes, each as a whole kind, in YAML and JSON alike."""

import unicodedata

import pytest

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.fixing import fix_all
from lsp_server.syntax import parse, writing
from lsp_server.syntax.edits import apply
from tests.support.marked import fixed, in_mode
from tests.support.mistakes import EXPECTED, FOLDER, VALID, each_mistake
from tests.support.shared import corpus
from tests.support.site import edit, mode, modes_text

check = checker().check

STYLES = {
    "yaml": lambda *modes: writing.block({"customModes": list(modes)}) + "\n",
    "crlf": lambda *modes: writing.block({"customModes": list(modes)}).replace("\n", "\r\n"),
    "flow": lambda *modes: writing.flow({"customModes": list(modes)}),
    "json": modes_text,
}
in_each_style = pytest.mark.parametrize("write", STYLES.values(), ids=STYLES)


@in_each_style
@pytest.mark.parametrize(
    ("pattern", "meant"),
    [
        (r"\\.md$", r"\.md$"),
        ("*.md", r"\.md$"),
        ("**/*.{ts,tsx}", r"\.(ts|tsx)$"),
        ("docs/**", "^docs/.*$"),
        ("src/*", "^src/[^/]*$"),
        ("*.md, docs/*.txt", r"\.md$|^docs/[^/]*\.txt$"),
        (r"\.{js,ts}$", r"\.(js|ts)$"),
        (r"/\.md$/i", r"\.md$"),
        ("^./docs/", "^docs/"),
        ("^/docs/", "^docs/"),
        (r"\.md$|", r"\.md$"),
        ("\\.md$\n", r"\.md$"),
        (r"'\.md$'", r"\.md$"),
        (r"(src|lib)/.*|\.md$", r"^(src|lib)/.*|\.md$"),
    ],
)
def test_pattern_is_mended(write, pattern, meant):
    mended = check(fixed(check(write(mode("a", edit(pattern))))))
    assert (mended.problems, mended.modes[0].file_regex) == ([], meant)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(\w+/)*\w+\.md$",
        r"^docs[/\\].*",
        r"(^|/)tests/",
        r"/\.github/",
        ".*",
        r"^a{1,2}\.(md|)$",
        r"^(src|lib)/(.*/)?[^/]+$",
        r"^a(\\|/)b",
    ],
)
def test_sound_pattern_gets_no_comment(pattern):
    assert check(modes_text(mode("a", edit(pattern)))).problems == []


@pytest.mark.parametrize("pattern", ["(a+)+$", r"^(\w+\s?)*$", "(?:.*)*x", "((a*))+"])
def test_runaway_pattern(pattern):
    assert "very long" in check(modes_text(mode("a", edit(pattern)))).problems[0].message


@in_each_style
@pytest.mark.parametrize(
    "groups",
    [
        [{"edit": {"fileRegex": "^x"}}],
        [{"edit": [{"fileRegex": "^x"}]}],
        [{"edit": None, "fileRegex": "^x"}],
        [{"name": "edit", "options": {"fileRegex": "^x"}}],
        ["edit", {"fileRegex": "^x"}],
        [["edit", "^x"]],
        [["edit", {"description": "Only x"}, {"fileRegex": "^x"}]],
        [["edit", [{"fileRegex": "^x"}]]],
        ["edit", edit("^x")],
        [edit("^x"), "edit"],
        [["eidt", {"file_regex": "^x"}]],
        [["edit"], {"fileRegex": "^x"}],
        [["edit"], edit("^x")],
    ],
)
def test_restricted_edit_stays_restricted_or_stays_invalid(write, groups):
    report = check(fix_all(write(mode("a", "read", *groups, "mcp")), check).text)
    assert (report.problems, report.modes[0].file_regex) == ([], "^x")
    assert [group.name for group in report.modes[0].groups] == ["read", "edit", "mcp"]


@in_each_style
@pytest.mark.parametrize(
    "entry",
    [
        mode("a", {"edit": {"pattern": "^x"}}),
        mode("a", "edit", "read", {"fileRegex": "^x"}),
        mode("a", ["edit", {"fileRegex": None}]),
        mode("a", ["edit", {"fileRegex": "^x"}, {"fileRegex": "^y"}]),
        mode("a", "read", enabledTools=None),
        mode("a", "write"),
        mode("a", {"edit": False}),
    ],
)
def test_mistake_with_no_safe_reading_is_left(write, entry):
    assert check(fix_all(write(entry), check).text).modes == []


@each_mistake
def test_fixing_twice_changes_nothing_and_keeps_comments(name):
    text = (FOLDER / name).read_text()
    once = fix_all(text, check).text
    assert fix_all(once, check).text == once
    assert once.startswith("# Team") == text.startswith("# Team")
    assert once != text or name[:2] in ("28", "38", "40") or not EXPECTED[name].get("quickFix")


def test_one_fix_uncovers_the_next():
    broken = (
        VALID.replace("      - mcp", "      - mpc")
        .replace("    name: Rev", "\tname: Rev")
        .replace("t-e", "t_e")
    )
    assert fix_all(broken, check).text == VALID


def test_lines_that_end_in_cr_alone():
    assert fix_all(VALID.replace("\n", "\r"), check).text == VALID


def test_fixes_that_clash_are_not_both_applied():
    report = check(fix_all(modes_text(mode("a_b"), mode("a b")), check).text)
    assert [problem.code for problem in report.problems] == ["invalid-slug"]


@pytest.mark.parametrize(
    ("keys", "key", "value"),
    [
        ("color: #3b82f6", "color", "#3b82f6"),
        ("description: Fixes #1, it's #2", "description", "Fixes #1, it's #2"),
        ("enabledTools: read_file, list_files", "enabledTools", ["read_file", "list_files"]),
    ],
)
def test_value_is_mended(keys, key, value):
    assert check(fixed(check(in_mode(keys)))).modes[0].definition()[key] == value


@pytest.mark.parametrize(
    ("before", "code", "loads"),
    [
        ('"slug"', "syntax", False),
        ('"read"', "syntax", False),
        ('"whenToUse"', "unknown-key", True),
        ('"fileRegex"', "misspelt-restriction", True),
    ],
)
def test_comment_in_json_is_read_as_roo_reads_it(before, code, loads):
    report = check(
        modes_text(mode("a", "read", edit("^x"), whenToUse="x")).replace(before, f"// note\n{before}")
    )
    assert ([problem.code for problem in report.problems], report.host_loads) == ([code], loads)


@pytest.mark.parametrize("row", corpus())
def test_fixes_on_public_files_remove_their_problem_and_add_no_error(row):
    report = checker().check_bytes(row["location"].read_bytes())
    errors = sum(problem.severity == "error" for problem in report.problems)
    for problem in [each for each in report.problems if each.fixes and not report.failure][:10]:
        after = check(apply(report.text, problem.fixes[0].edits)).problems
        assert sum(each.code == problem.code for each in after) < sum(
            each.code == problem.code for each in report.problems
        )
        assert sum(each.severity == "error" for each in after) <= errors


ACCENTED = VALID.replace("Docs Writer", "Rédacteur")
AS_JSON = modes_text(*parse(ACCENTED).root.data()["customModes"])


@pytest.mark.parametrize(
    ("content", "codes"),
    [
        (ACCENTED.encode("utf-8-sig"), []),
        (ACCENTED.replace("\n", "\r\n").encode(), []),
        (ACCENTED.replace("\n", "  \n").rstrip().encode(), []),
        (f"---\n{ACCENTED}...\n".encode(), []),
        (ACCENTED.replace("- read", "- &r read  # always", 1).replace("- read\n", "- *r\n").encode(), []),
        (AS_JSON.replace("  ", "\t").encode("utf-8-sig"), []),
        (ACCENTED.encode("utf-16"), ["error: UTF-16"]),
        (f"\ufeff{AS_JSON}".encode("utf-16-be"), ["error: UTF-16"]),
        (ACCENTED.encode("utf-32"), ["error: UTF-32"]),
        (ACCENTED.encode("cp1252"), ["warning: Windows-1252"]),
    ],
)
def test_files_as_people_save_them(content, codes):
    report = checker().check_bytes(content)
    assert report.modes == check(ACCENTED).modes
    for problem, code in zip(report.problems, codes, strict=True):
        severity, encoding = code.split(": ")
        assert problem.severity == severity and encoding in problem.message
    assert report.host_loads == ("error" not in "".join(codes))


def test_utf_16_without_its_mark_is_named_as_the_cause():
    [problem] = checker().check_bytes(AS_JSON.encode("utf-16-be")).problems
    assert problem.code == "encoding" and "UTF-16" in problem.message


def test_limit_in_a_file_of_two_encodings_is_not_guessed():
    text = modes_text(mode("a", ["command", {"deniedCommands": ["PURGE"]}]), mode("b", name="NAME"))
    report = checker().check_bytes(text.encode().replace(b"PURGE", "räum".encode()).replace(b"NAME", b"\xe9"))
    assert [each.slug for each in report.modes] == ["b"]
    assert "mixes encodings" in report.problems[1].message


@pytest.mark.parametrize("name", ["评审员", "مراجع", "समीक्षक", unicodedata.normalize("NFD", "Rédacteur")])
def test_any_script(name):
    report = check(VALID.replace("Docs Writer", name))
    assert (report.problems, report.modes[0].name) == ([], name)
