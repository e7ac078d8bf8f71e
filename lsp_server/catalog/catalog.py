"""The modes of a workspace, as the files, the settings and the user's choices make them."""

import os
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import Any

from lsp_server.catalog.sources import Sources
from lsp_server.model import builtins, keybindings
from lsp_server.model.grants import gained, is_wider, needing_trust
from lsp_server.model.modes import Group, Mode, Source
from lsp_server.model.refusal import Refusal
from lsp_server.model.settings import Settings
from lsp_server.model.words import abridged, quoted, series
from lsp_server.store import choices, files
from lsp_server.store.database import Database
from lsp_server.system import disk

READERS = "(readOnlyCommands)"  # which no file can have as a slug

_FEW = 10  # modes of each file
_NAMED_AT_MOST = 30


class Catalog:
    """Modes are fetched when asked for, so one decision costs the same however many there are."""

    def __init__(self, database: Database, sources: Sources) -> None:
        self._database = database
        self._lineage = sources.lineage
        self._root = sources.lineage[0].path
        self._files = sources.modes_files
        self._own_file = sources.project_files.get(self._root)
        self._found: dict[str, Mode] = {}
        self._chosen = cache(partial(choices.slugs, database))
        self.settings = sources.settings
        self.certainty = sources.certainty
        shared = self._lineage, choices.revision(database)
        # Differs whenever any mode could.
        self.version = shared, [reading.serial for reading in sources.readings]
        # The same as a digest, and equal in every build, so that two builds do not undo each other's catching up.
        contents = [(each.path, each.digest, each.certainty, each.settings) for each in sources.readings]
        self.inputs = disk.digest(ascii((shared, contents)).encode())

    def get(self, slug: str) -> Mode | None:
        if slug not in self._found and (mode := next(self.definitions(slug), None)):
            self._found[slug] = self.effective(mode)
        return self._found.get(slug)

    def require(self, slug: str) -> Mode:
        """Return a mode that can be used, or a refusal that says why not."""
        mode = self.get(slug)
        if mode is None:
            raise Refusal("unknown-mode", f"There is no mode {quoted(slug)}. {self.offer()}")
        if mode.unavailable:
            why = mode.unavailable.rstrip(".")
            raise Refusal("mode-unavailable", f"Mode {quoted(slug)} is unavailable: {why}. {self.offer()}")
        return mode

    def offer(self, origin: str | None = None) -> str:
        """Return a sentence that lists the modes, or those that an agent in `origin` may ask for."""
        slugs = [mode.slug for mode in (self.targets(origin) if origin else self.listed)]
        return f"The modes to choose from are {series(abridged(slugs, _NAMED_AT_MOST))}."

    @cached_property
    def all(self) -> list[Mode]:
        """Project modes, then global ones, then built-ins."""
        declared: dict[str, Mode] = {}
        for source, file in self._files:
            for entry in files.entries(self._database, file):
                declared.setdefault(entry.slug, _declared(entry, source, file.path))
        declared |= {slug: self._builtin(slug) for slug in builtins.BUILTINS if slug not in declared}
        return [self.effective(mode) for mode in declared.values()]

    @cached_property
    def first_few(self) -> list[Mode]:
        """The first modes of each file, and then the built-ins: those that a denial may suggest."""
        slugs = [entry.slug for _, file in self._files for entry in files.entries(self._database, file, _FEW)]
        if len(slugs) < _FEW:  # so these are all
            return self.all
        return [mode for slug in dict.fromkeys([*slugs, *builtins.BUILTINS]) if (mode := self.get(slug))]

    @property
    def listed(self) -> list[Mode]:
        return [mode for mode in self.all if mode.listed and not mode.unavailable]

    def targets(self, origin: str) -> list[Mode]:
        return [mode for mode in self.listed if not self.settings.forbids_switch(origin, mode.slug)]

    def definitions(self, slug: str) -> Iterator[Mode]:
        """Yield each definition of `slug` as it is declared, the one in force first."""
        for source, file in self._files:
            if entry := files.entry(self._database, file, slug):
                yield _declared(entry, source, file.path)
        if slug in builtins.BUILTINS:
            yield self._builtin(slug)

    def parent_beneath(self, slug: str) -> Mode | None:
        """Return the global or built-in mode that a project's mode would extend. One with an error is stale."""
        mode = next((each for each in self.definitions(slug) if each.source != "project"), None)
        return mode._replace(stale=True) if mode and mode.path and mode.unavailable else mode

    def children(self, slug: str) -> list[Mode]:
        return [mode for mode in self.all if slug in mode.ancestors[:1] and mode.slug != slug]

    @cached_property
    def user_keybindings(self) -> dict[str, str | None]:
        """The user's chord for each slug. If one for everywhere clashes with one for here, the later wins."""
        bound: dict[str, str | None] = {}
        for slug, chord in choices.all_of(self._database, "keybinding", self._root):
            if self.get(slug) is None:
                continue
            for other, taken in bound.items():
                if chord and taken and keybindings.clash(taken, chord):
                    bound[other] = None
            bound[slug] = chord
        return bound

    @property
    def keybindings(self) -> dict[str, str | None]:
        return keybindings.DEFAULTS | self.user_keybindings

    def _builtin(self, slug: str) -> Mode:
        return builtins.BUILTINS[slug]._replace(unavailable=builtins.gate(slug, self.settings))

    def effective(self, mode: Mode) -> Mode:
        trusted = mode.source != "project" or self.is_trusted(mode)
        auto_run, full = trusted and mode.auto_run, trusted and mode.full_auto_run
        if choice := self._choice("auto-run", mode):
            holds = not _exceeds(mode.with_auto_run(False, False), choice["granted"])
            # A lapsed choice can no longer turn anything on, but what it turned off stays off.
            auto_run = choice["autoRun"] and (holds or auto_run)
            full = choice["fullAutoRun"] and (holds or full)
        always_asks = mode.slug == builtins.ALWAYS_ASKS or self.settings.auto_run_disabled
        if always_asks or mode.stale or mode.unavailable:
            auto_run = False
        listed = mode.listed and mode.slug not in self.settings.hidden_modes
        if not trusted and needing_trust(mode):
            mode = mode._replace(awaits_trust="trust lapsed" if self._choice("trust", mode) else "untrusted")
        return mode.with_auto_run(auto_run, full)._replace(trusted=trusted, listed=listed)

    def had_full_auto_run(self, mode: Mode) -> bool:
        """Whether a mode's auto-run is full, or was before the user turned it off."""
        choice = self._choice("auto-run", mode)
        if choice and not _exceeds(mode.with_auto_run(False, False), choice["granted"]):
            return bool(choice["fullAutoRun"])
        return mode.full_auto_run

    def is_global(self, slug: str) -> bool:
        return any(mode.source == "global" for mode in self.definitions(slug))

    def is_trusted(self, mode: Mode) -> bool:
        granted = self._choice("trust", mode)
        return bool(granted) and not _exceeds(mode, granted)

    def is_own(self, mode: Mode) -> bool:
        """Whether a mode is from this workspace's own project file."""
        return mode.source == "project" and os.path.dirname(mode.path or "") == self._root

    @property
    def project_default(self) -> str | None:
        """The slug that this workspace's own file names as `defaultMode`."""
        return self._own_file.default_mode if self._own_file else None

    @property
    def default_mode(self) -> str:
        """The slug in which a new session starts."""
        wanted = self.project_default
        return wanted if wanted and not self.is_withheld_default(wanted) else self.settings.default_mode

    @property
    def own_default(self) -> tuple[Mode, ...]:
        """The user's own default mode, with its ceilings."""
        mode = self.get(self.settings.default_mode)
        return builtins.with_ceiling(mode if mode and not mode.unavailable else builtins.BUILTINS["chat"])

    def exceeds_own_default(self, mode: Mode) -> bool:
        if mode.slug == self.settings.default_mode:
            return False
        # Auto-run that the user has turned on is not the project's doing.
        declared = next(self.definitions(mode.slug))
        auto_run = mode.trusted and mode.auto_run and declared.auto_run
        mode = mode.with_auto_run(auto_run, mode.full_auto_run and declared.full_auto_run)
        if not mode.trusted:  # its scratch does not count yet
            mode = mode._replace(groups=tuple(group._replace(scratch=()) for group in mode.groups))
        return is_wider(builtins.with_ceiling(mode), self.own_default)

    def is_withheld_default(self, slug: str) -> bool:
        """Whether the project may not start sessions in a mode, since that grants more than the user has agreed to."""
        mode = self.get(slug)
        return (
            mode is not None and self.exceeds_own_default(mode) and not self.is_trusted(self.as_default(slug))
        )

    def has_been_default(self, slug: str) -> bool:
        """Whether the project names a mode as its default, or was ever trusted to."""
        return slug == self.project_default or f"default:{slug}" in self._chosen("trust", self._root)

    def as_default(self, slug: str) -> Mode:
        """Return a mode as it is declared, under the name by which it is trusted as the project's default."""
        return next(self.definitions(slug))._replace(slug=f"default:{slug}", path=None)

    @cached_property
    def readers(self) -> Mode | None:
        """The nearest project file's `readOnlyCommands`, as a mode that runs them, since that is how it is trusted."""
        for source, file in self._files:
            if source == "project" and file.readers:
                group = Group("command", allowed_commands=file.readers)
                mode = Mode(READERS, READERS, groups=(group,), source="project", path=file.path)
                if self.is_trusted(mode):
                    return mode
                has_lapsed = self._choice("trust", mode)
                return mode._replace(
                    trusted=False, awaits_trust="trust lapsed" if has_lapsed else "untrusted"
                )
        return None

    @cached_property
    def settings_in_force(self) -> Settings:
        """The settings, with the project's readers once those are trusted."""
        if not (self.readers and self.readers.trusted):
            return self.settings
        readers = (*self.settings.read_only_commands, *(self.readers.allowed_commands or ()))
        return self.settings._replace(read_only_commands=readers)

    def _choice(self, kind: choices.ChoiceKind, mode: Mode) -> Any:
        """Return the user's choice here, or else above. A nested project's modes are new to its parent."""
        for root in self._lineage:
            is_chosen = mode.slug in self._chosen(kind, root.path)
            if is_chosen and (choice := choices.get(self._database, kind, root.path, mode.slug)) is not None:
                return choice
            # A mode without a path is one that is being edited here.
            is_defined_here = os.path.dirname(mode.path or "") == root.path or (
                kind == "trust" and not mode.path
            )
            if is_defined_here and not root.is_worktree:
                break
        return None


def granted_by(mode: Mode) -> dict[str, Any]:
    """Return what to keep beside a choice, to tell later whether the mode grants more."""
    return mode.without_text().definition()


def _exceeds(mode: Mode, granted: dict[str, Any]) -> bool:
    return bool(gained([Mode.from_definition(granted)], [mode]))


def _declared(entry: files.StoredMode, source: Source, path: str) -> Mode:
    if entry.mode is None:
        return Mode(entry.slug, entry.slug, source=source, path=path, unavailable=entry.problem)
    return entry.mode._replace(source=source, path=path, stale=entry.problem is not None)
