"""Two agents and the user edit, rename and delete, between undos and redos. No byte is lost."""

import tempfile
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.model.refusal import Refusal
from tests.support.site import Site, commit_all
from tests.support.workers import Worker, snapshot, undo

pytestmark = pytest.mark.posix

NAMES = ["a", "b", "d/c", "d/e"]
SLOTS = 4
WRITERS = st.sampled_from(["one", "two", "user"])
AGENTS = st.sampled_from(["one", "two"])
NAME, SLOT = st.sampled_from(NAMES), st.integers(0, SLOTS - 1)
EDIT = st.tuples(st.sampled_from(["edit", "script"]), WRITERS, NAME, SLOT)
STEP = st.one_of(
    EDIT,
    EDIT.map(tuple),
    st.tuples(st.just("rename"), WRITERS, NAME, NAME),
    st.tuples(st.just("delete"), WRITERS, NAME),
    st.tuples(st.just("prompt"), AGENTS),
    st.tuples(st.just("undo"), AGENTS, st.booleans()),
    st.tuples(st.just("redo")),
)


class World:
    """Each write adds a line that no other has, and which starts with its writer's name."""

    def __init__(self, site):
        self.site, self.serial = site, count()
        for name in NAMES[:3]:
            self.add_line("user", name, 0)
        commit_all(site.root)
        self.agents = {name: Worker(site, name) for name in ("one", "two")}

    def lines(self, *writers):
        found = (line for content, _ in snapshot(self.site.root).values() for line in content.splitlines())
        return {line for line in found if line.split()[0].decode("latin-1") in writers}

    def add_line(self, writer, name, slot):
        file, serial = self.site.root / name, next(self.serial)
        blank = b"".join(b"slot %d\r\nof %d\n\xff %d\n" % (at, serial, at) for at in range(SLOTS))
        content, mark = file.read_bytes() if file.exists() else blank, b"slot %d\r\n" % slot
        self.site.write(name, content.replace(mark, mark + b"%s %d\n" % (writer.encode(), serial)))

    def by(self, writer, action, tool="Bash", **input):
        if writer == "user":
            return action()
        with self.agents[writer].calling(tool, input):
            return action()

    def edit(self, writer, name, slot):
        self.by(writer, lambda: self.add_line(writer, name, slot), "Edit", file_path=name)

    def script(self, writer, name, slot):
        self.by(writer, lambda: self.add_line(writer, name, slot), command="make")

    def rename(self, writer, old, new):
        source, target = self.site.root / old, self.site.root / new
        if source.exists() and not target.exists():
            target.parent.mkdir(exist_ok=True)
            self.by(writer, lambda: source.rename(target), command="make")

    def delete(self, writer, name):
        self.by(writer, lambda: (self.site.root / name).unlink(missing_ok=True), command=f"rm -f {name}")

    def prompt(self, agent):
        self.agents[agent].prompt()

    def undo(self, agent, is_all):
        before, others = snapshot(self.site.root), self.lines(*{"one", "two", "user"} - {agent})
        if not self.attempt(agent=agent, is_all=is_all):
            return
        assert others <= self.lines("one", "two", "user")
        assert not is_all or self.agents[agent].changes() == []
        after = snapshot(self.site.root)
        assert self.attempt(is_redo=True) and snapshot(self.site.root) == before
        assert self.attempt(agent=agent, is_all=is_all) and snapshot(self.site.root) == after

    def redo(self):
        self.attempt(is_redo=True)

    def attempt(self, **wanted):
        before = snapshot(self.site.root)
        try:
            return undo(self.site, **wanted)
        except Refusal as refusal:
            assert refusal.code in ("undo-conflict", "nothing-to-undo") and snapshot(self.site.root) == before
            return None


@given(steps=st.lists(STEP, min_size=8, max_size=25))
@settings(max_examples=settings().max_examples * 3 // 5)
def test_undo_keeps_what_others_wrote_and_redo_restores_every_byte(steps):
    with tempfile.TemporaryDirectory() as base, Site(base) as site:
        world = World(site)
        for name, *arguments in [*steps, ("undo", "one", True), ("undo", "two", True)]:
            getattr(world, name)(*arguments)
