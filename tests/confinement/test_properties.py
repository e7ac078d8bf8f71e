"""A confined command can make the changes that `decide` allows, and no others."""

import os
import shlex
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.confining import CONFINED, changes, confined, snapshot, succeeds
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
    "mkdir -p $TMPDIR/d && cp -r {0} $TMPDIR/d && mv -T $TMPDIR/d {1}",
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
        before = snapshot(site.root) | snapshot(site.home)

        def is_allowed(path):
            decision = site.decide("write_to_file", path, mode="one")
            return decision.decision != "deny" and not decision.mandatory

        reads = [f"cat {shlex.quote(name)}" for name in sorted(existing)]
        result = confined(site, "\n".join([*reads, *script, *reads, "echo done"]), "--mode", "one")

        assert result.stdout.endswith("done\n"), result.stderr
        assert not [name for name in closed if f"of {name};" in result.stdout]
        after = snapshot(site.root) | snapshot(site.home)
        changed = list(changes(before, after))
        for path in changed:  # each is judged by its own name, and not by where a new link leads
            if isinstance(after.get(path), str):
                os.remove(path)
        for path in changed:
            is_file = before.get(path) is not None or after.get(path) is not None
            assert not is_file or is_allowed(path), path


@pytest.mark.posix
@settings(max_examples=settings().max_examples // 5)
@given(st.sampled_from(PATTERNS), st.fixed_dictionaries({"read": lists, "edit": lists}), st.sets(files))
def test_no_refusal_of_a_change_that_is_allowed(pattern, deny, existing):
    with tempfile.TemporaryDirectory() as base, Site(base, forks=True) as site:
        for name in sorted(existing - {".roomodes"}):
            site.write(name, "original")
        site.global_modes(
            mode("one", "read", *([] if pattern is None else [edit(pattern)]), "command", deny=deny)
        )
        # In an agent's folder, the temporary name through which `sed` saves is protected.
        names = [folder + name for folder in FOLDERS for name in NAMES if ".vscode" not in folder]
        decisions = {name: site.decide("write_to_file", name, mode="one") for name in names}
        allowed = [name for name, each in decisions.items() if each.decision != "deny" and not each.mandatory]
        steps = "mkdir -p $(dirname $f); echo 1 >> $f; sed -i s/1/2/ $f; rm $f; echo 3 > $f"
        assert (
            succeeds(site, f"set -e; for f in {' '.join(allowed)}; do {steps}; done", "--mode", "one") == ""
        )
        assert all((site.root / name).read_text() == "3\n" for name in allowed)
