"""A command that is classed as read-only changes nothing when it is really run."""

import subprocess
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from lsp_server.policy import shell

PROGRAMS = str.split(
    "cat echo sed sort uniq find awk tee cp rm touch xargs env sh bash git grep printf test time cd xxd read"
)
WORDS = str.split(r"""
    a b new . -i -n -o -e -c -r -f -exec -delete -fprint {} \; p 1p 's/a/b/' 's/a/b/w new' wnew --output=new --o
    diff init '{print}' '{print>"new"}' 'rm a' * {a,new} $X X=1 > >> >& 2> < <<< <> $( ` ) ( ' " \ # ; && || | & { }
""")
COMMANDS = st.tuples(
    st.sampled_from(PROGRAMS),
    st.lists(st.sampled_from([*WORDS, *PROGRAMS, "\n"]), max_size=4),
    st.sampled_from([" ", " ", ""]),
)


def state(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def assert_changes_nothing(text):
    assume(shell.Readers().cover(shell.analyse(text)))
    with tempfile.TemporaryDirectory() as base:
        folder = Path(base, "scratch")
        folder.mkdir()
        for name in ("a", "b", "-i", "-onew"):
            (folder / name).write_text("b\na\n")
        (folder / "c").write_text("-onew\n")
        before = state(base)
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 30}
        subprocess.run(
            ["bash", "-c", text],
            cwd=folder,
            env={"PATH": "/usr/bin:/bin", "HOME": base, "x": "-onew"},
            **options,
        )
        assert state(base) == before


@settings(max_examples=settings().max_examples * 3, suppress_health_check=list(HealthCheck))
@given(st.lists(COMMANDS, min_size=1, max_size=2), st.sampled_from(["; ", " | ", " "]))
def test_nothing_changes(commands, joint):
    text = joint.join(f"{program} {gap.join(words)}" for program, words, gap in commands)
    assert_changes_nothing(text)


# Scripts of whole statements, since random words seldom make a `case`, or set a variable and then use it.
VALUES = st.sampled_from(
    [
        "a",
        "-i",
        "-onew",
        "--output=new",
        "-delete",
        "'a -onew'",
        "*",
        "a*",
        "2",
        "'wnew'",
        "'a[$(touch new)]'",
        "$(cat c)",
    ]
)
USES = st.sampled_from(
    [
        "$x",
        '"$x"',
        "./$x",
        '"./$x"',
        "$((x))",
        '"$(cat <<E\n$x\nE\n)"',
        "${x:-a}",
        '"$(pwd)"$x',
        '"${x[@]}"',
        "${x[0]}",
        '"$1"',
    ]
)
SIMPLE = st.one_of(
    VALUES.map("x={}".format),
    VALUES.map("x=(a {})".format),
    VALUES.map("local x={}".format),
    VALUES.map("f {}".format),
    st.builds(
        str.format,
        st.sampled_from(["sort {} a", "sed -n p {} a", "sed {} a", "find . {}", "uniq {}", "xxd a {}"]),
        USES,
    ),
    st.builds(
        str.format, st.sampled_from(["git diff --no-index -- a {}", "git diff --no-index -S -- {} a b"]), USES
    ),
    st.builds(str.format, st.sampled_from(["[[ {} -eq 1 ]]", "[[ -f {} ]]", "[ {} ]", "echo {}"]), USES),
    st.sampled_from(["false", "true", "read x < c", "return", "touch new"]),
)
FORMS = [
    "{}; {}",
    "{} && {}",
    "{} || {}",
    "{} | {}",
    "({}); {}",
    "{{ {}; }} && {}",
    "if {}; then {}; fi",
    "f() {{ {}; }}; {}; f -onew",
    "{} && touch() {{ :; }}; {}",
    "touch() {{ {}; }}; {}",
    "case a in b) {};; *) {};; esac",
]
SCRIPTS = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds(str.format, st.sampled_from(FORMS), inner, inner)
        | st.builds("for x in {}; do {}; done".format, VALUES, inner)
    ),
    max_leaves=4,
)


@settings(max_examples=settings().max_examples * 3, suppress_health_check=list(HealthCheck))
@given(SCRIPTS)
def test_nothing_changes_through_a_variable(text):
    assert_changes_nothing(text)
