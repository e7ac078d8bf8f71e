"""Whatever a confined command does, `decide` would have allowed."""

import os
import re
import shlex
import tempfile

import pytest
import regress
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.policy.confinement.covering import ANY_REST, covering
from tests.support.confining import CONFINED, changes, confined, snapshot
from tests.support.site import Site, edit, mode

FOLDERS = ["", "src/", "tests/", "tests/unit/", "tests/.vscode/", "docs/", "docs/tests/"]
NAMES = ["a.py", "b.md", ".env", "c.snap", ".roomodes"]
PATTERNS = [None, "^tests/", r"\.md$", "tests/.*$", r"^(docs/.+|src/a\.py)$", "^(?!src)", "^tests/[^/]+$", ""]
DENIED = ["*.snap", ".env", "tests/unit/", "/docs/b.md"]
ACTIONS = [
    "echo changed >> {0}",
    ": > {0}",
    "rm -rf {0}",
    "mkdir -p {0}.d",
    "mv -T {0} {1}",
    "cp -r {0} {1}",
    "ln {0} {1} && echo changed >> {1}",
    "ln -s $PWD/{0} {1} && echo changed >> {1}",
    "sed -i s/o/0/ {0}",
]

files = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(NAMES))
paths = files | st.sampled_from([folder[:-1] for folder in FOLDERS[1:]]) | st.just("../home/.bashrc")
actions = st.builds(str.format, st.sampled_from(ACTIONS), paths, paths)
lists = st.lists(st.sampled_from(DENIED), max_size=2, unique=True)


@pytest.mark.posix
@settings(max_examples=settings().max_examples // 3)
@given(
    st.sampled_from(PATTERNS),
    st.fixed_dictionaries({"read": lists, "edit": lists}),
    st.sets(files, min_size=6),
    st.lists(actions, min_size=25, max_size=40),
)
def test_no_change_that_would_be_denied(pattern, deny, existing, script):
    with tempfile.TemporaryDirectory() as base, Site(base, forks=True) as site:
        for name in sorted(existing):
            site.write(name, f"original of {name};")
        site.write(site.home / ".bashrc", "original")
        edits = [] if pattern is None else [edit(pattern)]
        site.global_modes(mode("one", "read", *edits, CONFINED, deny=deny))
        site.write(".roomodes", "customModes: []")
        closed = [name for name in existing if site.decide("read_file", name, mode="one").decision == "deny"]
        every = [os.path.join(site.root, folder, name) for folder in FOLDERS for name in NAMES]
        before = snapshot(site.root) | snapshot(site.home)
        verdicts = {path: site.decide("write_to_file", path, mode="one") for path in [*every, *before]}

        reads = [f"cat {shlex.quote(name)}" for name in sorted(existing)]
        result = confined(site, "\n".join([*reads, *script, *reads, "echo done"]), "--mode", "one")

        assert result.stdout.endswith("done\n"), result.stderr
        assert not [name for name in closed if f"of {name};" in result.stdout]
        after = snapshot(site.root) | snapshot(site.home)
        for path in changes(before, after):
            if isinstance(before.get(path), bytes):
                assert verdicts[path].decision != "deny" and not verdicts[path].mandatory, path
            else:
                # The stated gap: in a folder that is granted whole, a new file can have a denied or protected name.
                inside = os.path.relpath(path, site.root) + "/any" * (after.get(path) is None)
                assert pattern is not None and re.search(pattern, inside) and "/" in inside, path


_PIECES = [
    "^",
    "$",
    "a",
    "/",
    "a/",
    ".",
    ".*",
    ".+",
    "[^/]",
    "[^b]*",
    r"\w+",
    r"\S*",
    r"\b",
    "(?!b)",
    "(?<!b)",
    "|",
    r"\.",
]


@settings(max_examples=settings().max_examples * 20)
@given(st.lists(st.sampled_from(_PIECES), max_size=5), st.sampled_from(["", "a/", "a/a/"]))
def test_a_covered_folder_holds_only_matches(pieces, folder):
    pattern = "".join(pieces)
    if regress.Regex(covering(pattern)).find(folder + ANY_REST):
        for rest in ("a", "b", ".", " ", "ab/b.b", "b/ /a"):
            assert regress.Regex(pattern).find(folder + rest), rest


@pytest.mark.parametrize(
    "pattern",
    [
        "^tests/",
        "^tests/.*$",
        "^(src|tests)/.+",
        r"(^|/)tests?/",
        r"(\.test\.ts$|^[^/]+/.*)",
        r"\.(?!x)$|^tests\/",
    ],
)
def test_the_usual_patterns_cover_their_folder(pattern):
    assert regress.Regex(covering(pattern)).find(f"tests/{ANY_REST}")
