"""A write changes only what changed, and reads back exactly."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.cleanup import clean
from lsp_server.mode_files.rewriting import entries_as_read, with_modes, without_mode
from lsp_server.model.refusal import Refusal
from lsp_server.syntax import parse, writing
from lsp_server.syntax.edits import common_ends
from tests.core.test_syntax import TRICKY
from tests.support.mistakes import VALID
from tests.support.shared import corpus
from tests.support.site import edit, mode

TEXT = (TRICKY | st.sampled_from(["yes", "a: b", "#x", "“x”", "one\ntwo\n", "one\n  two", "a\n\n"])).filter(
    bool
)
GROUPS = st.lists(
    st.sampled_from(
        [
            "read",
            "mcp",
            "edit",
            edit(r"\.md$"),
            edit("^[a, b]"),
            ["command", {"allowedCommands": []}],
            ["command", {"allowedCommands": ["a: b", "c"]}],
        ]
    ),
    unique_by=lambda group: group if isinstance(group, str) else group[0],
)


def definitions(slug):
    required = {"slug": st.just(slug), "name": TEXT, "roleDefinition": TEXT, "groups": GROUPS}
    return st.fixed_dictionaries(
        required,
        optional={"whenToUse": TEXT, "autoRun": st.booleans(), "enabledTools": st.lists(TEXT, max_size=2)},
    )


def as_yaml(modes, margin):
    return "# Top\ncustomModes:\n" + "\n".join(
        writing.indent(f"# Note\n{writing.block([each])}\n", margin) for each in modes
    )


LAYOUTS = [
    lambda modes: as_yaml(modes, ""),
    lambda modes: as_yaml(modes, "    ") + "other: 1  # End\n",
    lambda modes: "customModes:\n" + "".join(f"  - {writing.flow(each)}  # Note\n" for each in modes),
    lambda modes: json.dumps({"customModes": modes}),
    lambda modes: json.dumps({"customModes": modes}, indent="\t") + "\n",
]


@st.composite
def files(draw):
    text = draw(st.sampled_from(LAYOUTS))([draw(definitions(slug)) for slug in "abc"])
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from(["", "\ufeff"])) + draw(st.sampled_from([text, text.rstrip("\r\n")]))


def save(text, *definitions):
    return with_modes(text, definitions)


def bytes_of(text):
    return {entry.slug: entry.span.of(text) for entry in checker().check(text).entries}


@given(files(), st.sampled_from("abcd").flatmap(definitions))
def test_save_then_load(text, definition):
    saved = save(text, definition)
    as_roo_reads = parse(clean(saved)).root.data()["customModes"]
    assert definition in entries_as_read(saved) and checker().check(saved).host_loads
    # A YAML block has no escapes, so there Roo Code replaces typographic dashes and quotes.
    texts = [*definition.values(), *definition.get("enabledTools", ())]
    blocks = [each for each in texts if isinstance(each, str) and "\n" in each]
    assert definition in as_roo_reads or any(clean(each) != each for each in blocks)
    others = {slug: source for slug, source in bytes_of(text).items() if slug != definition["slug"]}
    assert others.items() <= bytes_of(saved).items()
    assert saved.count("# Note") == text.count("# Note") and saved[0] == text[0]
    assert "\r\n" not in text or "\n" not in saved.replace("\r\n", "")
    assert save(saved, definition) == saved


@given(files(), st.sampled_from("abc"))
def test_delete_leaves_the_rest(text, slug):
    assert bytes_of(without_mode(text, slug)) == {
        each: source for each, source in bytes_of(text).items() if each != slug
    }


@pytest.mark.parametrize("row", corpus(only_loading=True))
def test_public_files(row):
    text = row["location"].read_bytes().decode()
    added = save(text, mode("brand-new", "read", edit("^a"), customInstructions="One\nTwo\n"))
    assert without_mode(added, "brand-new") == text
    for entry in entries_as_read(text)[:1]:
        renamed = save(text, entry | {"name": "Renamed"})
        name, (head, tail) = parse(text).root.at("customModes", 0, "name"), common_ends(text, renamed)
        assert name.start <= head and len(text) - tail <= name.end
        assert checker().check(renamed).modes[0].name == "Renamed"


def test_comments_quotes_and_unknown_keys_stay():
    text = VALID.replace("name: Docs Writer", "name: 'Docs Writer'  # shown\n    team: web").replace(
        "Markdown only", "Markdown only\n          owner: me"
    )
    definition = entries_as_read(VALID)[0] | {"name": "Docs"}
    assert save(text, definition) == text.replace("'Docs Writer'", "'Docs'")


def test_saving_fixes_a_broken_entry():
    assert (
        save(VALID.replace("fileRegex: \\.", "fileregex: \\."), entries_as_read(VALID)[0]).count("fileregex")
        == 0
    )


def test_anchor_that_would_spread_is_refused_and_an_alias_can_be_left():
    text = """customModes:
    - {slug: a, name: A, roleDefinition: x, groups: &g [read]}
    - {slug: b, name: B, roleDefinition: x, groups: *g}"""
    first, second = entries_as_read(text)
    for change in (
        lambda: save(text, first | {"groups": ["read", "edit"]}),
        lambda: without_mode(text, "a"),
    ):
        with pytest.raises(Refusal, match="anchor"):
            change()
    assert save(text, second | {"groups": ["mcp"]}) == text.replace("*g", "[mcp]")


@pytest.mark.parametrize(
    "text", ["customModes: []\n", "customModes: []  # none yet\r\n", '{"customModes": []}']
)
def test_first_mode_comes_and_goes(text):
    assert without_mode(save(text, mode("a")), "a").split() == text.split()
