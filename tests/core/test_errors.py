"""Each error: its range, its words, and which modes still load."""

import pytest

from lsp_server.diagnostics.check import checker
from tests.support.marked import check, fixed, in_mode
from tests.support.site import edit, mode, modes_text


def test_misspelt_group():
    report = check("""
        groups: [read, comand]
        #              ^^^^^^ unknown-group: did you mean "command"? Roo Code will load no mode
    """)
    assert "[read, command]" in fixed(report)


def test_group_that_is_not_a_typo_lists_the_groups():
    check("""
        groups: [memory]
        #        ^^^^^^ unknown-group: read, edit, command
    """)


def test_misspelt_required_key_is_one_mistake():
    check("""
        customModes:
          - {slug: a, name: A, role_definition: x, groups: []}
        #                      ^^^^^^^^^^^^^^^ missing-key: did you mean "roleDefinition"?
    """)


def test_missing_keys_are_named_together():
    check("""
        customModes:
          - slug: a
        #         ^ missing-key: needs "name", "roleDefinition" and "groups"
    """)


@pytest.mark.parametrize(
    "key", ["fileregex", "file_regex", "FileRegex", "fileRegexp", "fileRgeex", "filesRegex"]
)
def test_near_miss_of_a_restriction_drops_the_mode_here_but_not_in_roo(key):
    report = checker().check(modes_text(mode("a", ["edit", {key: "x"}]), mode("b", "read")))
    assert [problem.code for problem in report.problems] == ["misspelt-restriction"]
    assert [each.slug for each in report.modes] == ["b"]
    assert report.host_loads


@pytest.mark.parametrize("key", ["enabledTool", "enabled_tools", "enabledMCPServers", "allowedMcpServer"])
def test_near_miss_on_the_mode(key):
    assert [each.code for each in checker().check(in_mode(f"{key}: [x]")).problems] == [
        "misspelt-restriction"
    ]


def test_bad_value_of_our_own_key_does_not_stop_roo():
    report = check("""
        autoRun: yes
        #        ^^^ wrong-type: must be true or false
    """)
    assert report.host_loads and not report.modes


def test_bad_cosmetic_value_is_dropped_with_a_warning():
    report = check("""
        icon: [a]
        #     ^^^ wrong-type
    """)
    assert report.problems[0].severity == "warning"
    assert report.modes[0].icon is None


def test_number_as_slug():
    report = check("""
        slug: 123
        #     ^^^ wrong-type: put it in quotes
    """)
    assert "slug: '123'" in fixed(report)


def test_slug_with_a_trailing_line_break_is_invalid():
    assert not checker().check(modes_text(mode("abc\n"))).host_loads


def test_first_of_two_slugs_loads():
    report = checker().check(modes_text(mode("a", "read"), mode("a", "edit")))
    assert [group.name for each in report.modes for group in each.groups] == ["read"]


def test_alias_of_a_whole_mode_repeats_its_slug():
    check("""
        customModes:
          - &a {slug: a, name: A, roleDefinition: x, groups: []}
          - *a
        #   ^^ duplicate-slug
    """)


@pytest.mark.parametrize(
    "pattern", ["(?i)a", "(?P<n>a)", "a**", "[z-a]", r"\b+", "(?i:a)", "(?<n>a)|(?<n>b)", "a\\"]
)
def test_patterns_that_javascript_refuses(pattern):
    assert [each.code for each in checker().check(modes_text(mode("a", edit(pattern)))).problems] == [
        "invalid-regex"
    ]


@pytest.mark.parametrize("pattern", ["(?<n>a)", "(?<!x)a", "[^]", "a{", r"\-\_", r"[\b+]", r"\\b+"])
def test_patterns_that_javascript_takes(pattern):
    assert checker().check(modes_text(mode("a", edit(pattern)))).host_loads


def test_roo_never_looks_at_browser_entries():
    report = checker().check(modes_text(mode("a", "browser", "browser", ["browser", 1, 2], "read")))
    assert report.host_loads and len(report.modes) == 1


def test_kilo_source_loads_here():
    report = checker().check(in_mode("source: organization"))
    assert report.modes and not report.host_loads


@pytest.mark.parametrize(
    ("is_project", "prefix", "loads"), [(True, "", True), (False, "", False), (True, "\ufeff", False)]
)
def test_json_gets_a_second_try_only_in_a_project_file_without_a_bom(is_project, prefix, loads):
    curly = modes_text(mode("a", name="x")).replace('"x"', '"a “b” c"')
    repeated = modes_text(mode("a")).replace('"name"', '"name": "B", "name"')
    for text in (curly, repeated):
        assert checker().check(prefix + text, is_project=is_project).host_loads is loads


def test_prose_is_kept_as_written():
    report = check("name: 👩‍💻 It’s — “fine”\ndescription: |\n  a\xa0b – c\n")
    assert (report.modes[0].name, report.modes[0].description) == ("👩‍💻 It’s — “fine”", "a\xa0b – c\n")


def test_rescued_text_is_read_as_roo_reads_it():
    report = check("""
        slug: my‑mode
        #     ^^^^^^^ lookalike-character: typographic dash
        name: 👩‍💻
        groups: [“read”]
        #        ^^^^^^ lookalike-character: curly quote
    """)
    assert (report.modes[0].slug, report.modes[0].groups[0].name) == ("my-mode", "read")


def test_text_that_roo_breaks_still_loads_here():
    report = check("""
        name: 'It’s mine'
        #     ^^^^^^^^^^^ lookalike-character: Roo Code will load no mode
    """)
    assert report.modes[0].name == "It’s mine"
    assert checker().check(fixed(report)).modes[0].name == "It’s mine"


@pytest.mark.parametrize("text", ["", " \n", "\ufeff"])
def test_empty_file_has_no_modes_and_no_problem(text):
    report = checker().check(text)
    assert (report.problems, report.modes, report.failure, report.host_loads) == ([], [], None, False)


@pytest.mark.parametrize(
    "text", ["# later\n", "customModes:", "customModes: 3", "modes: []", "Some words.", "[]"]
)
def test_content_without_the_list(text):
    assert checker().check(text).failure.code == "missing-wrapper"
