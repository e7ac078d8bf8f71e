"""The files that a call reads or changes, once wildcards and folders are looked up on the disk."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsp_server.policy import shell
from lsp_server.policy.calls import Context, Location, relative
from lsp_server.policy.case import Case
from lsp_server.policy.search.ignore_files import is_ignored_folder
from lsp_server.policy.tree import GENERATED


class Touched(NamedTuple):
    path: str  # as the call has it
    location: Location | None  # None if it cannot be told
    is_folder: bool = False
    step: shell.Step | None = None


def changed(case: Case) -> Iterator[Touched]:
    """Yield what a call evidently changes."""
    for path in case.edited:
        if case.tool == "delete_file":
            yield from _tree(path, case.context)
        else:
            yield Touched(path, case.context.locate(path))
    if case.may_change_mentioned:
        for path in case.mentioned:
            yield _one(path, case.context)
    if case.script is None:
        return
    earlier: list[shell.Write] = []
    for write, step in shell.write_targets(case.script):
        yield from (each._replace(step=step) for each in _reached(write, earlier, case.context))
        earlier.append(write)


def read(case: Case) -> Iterator[Touched]:
    """Yield what a call evidently reads."""
    context = case.context
    yield from (_one(path, context) for path in case.mentioned)
    if case.group == "read":
        for path in case.call.paths:
            yield _one(path, context)
            if case.tool == "read_file" and "*" in path:  # some agents read many files at once
                yield from (_one(each, context) for each in context.disk.expand(path))
    if case.script is None:
        return
    for mention in shell.mentions(case.script):
        if mention.is_path or context.kind_at(mention.path) == "file":
            yield _one(mention.path, context)
        if mention.wildcard:
            yield from (_one(each, context) for each in context.disk.expand(mention.path))
    for word in shell.taken_whole(case.script, "cp"):
        for path in _expanded(word, context):
            yield from _tree(path, context)


def _reached(write: shell.Write, earlier: list[shell.Write], context: Context) -> Iterator[Touched]:
    if write.word.dynamic:
        yield Touched(write.word.text, None)
        return
    for path in _expanded(write.word, context):
        if write.sources:
            yield from _copies(path, write, earlier, context)
        elif write.reach in ("file", "folder"):
            yield Touched(path, context.locate(path), is_folder=write.reach == "folder")
            if write.backup:
                yield Touched(path + write.backup, context.locate(path + write.backup))
        elif write.suffixes and context.kind_at(path) == "folder":
            yield from _formatted(path, write.suffixes, context)
        elif write.reach == "tree" or context.kind_at(path):
            yield from _tree(path, context)


def _copies(
    destination: str, write: shell.Write, earlier: list[shell.Write], context: Context
) -> Iterator[Touched]:
    """Yield where each file that is copied or moved ends up."""
    sources = [path for word in write.sources for path in _expanded(word, context)]
    made = [_real(each.word.text, context) for each in earlier if each.reach == "folder"]
    filled = [_real(each.word.text, context) for each in earlier if each.reach == "file"]
    is_folder = context.kind_at(destination) == "folder" or _real(destination, context) in made
    goes_inside = is_folder or destination.endswith("/") or len(sources) > 1
    if goes_inside and any(word.dynamic for word in write.sources):
        yield Touched(f"{destination.rstrip('/')}/...", None)
        return
    for source in sources:
        real = _real(source, context)
        if real in made or any(relative(path, real) for path in filled):  # it will not hold what it holds now
            yield Touched(source, None)
        path = (
            posixpath.join(destination, posixpath.basename(source.rstrip("/")))
            if goes_inside
            else destination
        )
        yield from _tree(path, context, like=source)


def _formatted(folder: str, suffixes: tuple[str, ...], context: Context) -> Iterator[Touched]:
    """A formatter leaves alone what is hidden or installed, and the output of a build."""
    real = _real(folder, context)

    def is_skipped(inner: str) -> bool:
        path, name = posixpath.join(real, inner), posixpath.basename(inner)
        if name.startswith(".") or name == "node_modules":
            return True
        return name in GENERATED and is_ignored_folder(path, context)

    for each in _tree(folder, context, is_skipped=is_skipped):
        if each.path.endswith(suffixes) and not posixpath.basename(each.path).startswith("."):
            yield each


def _tree(
    path: str,
    context: Context,
    like: str | None = None,
    is_skipped: Callable[[str], bool] = lambda inner: False,
) -> Iterator[Touched]:
    """Yield a file, or all that a folder holds. With `like`, it holds what that folder does."""
    location, model = context.locate(path), like or path
    if location is None or context.kind_at(model) != "folder":
        yield Touched(path, location)
        return
    for inner in context.disk.contents(_real(model, context), is_skipped):
        written, real = (posixpath.join(form, inner).rstrip("/") for form in location)
        yield Touched(
            posixpath.join(path, inner), Location(written, real), is_folder=not inner or inner.endswith("/")
        )


def _one(path: str, context: Context) -> Touched:
    return Touched(path, context.locate(path), path.endswith("/") or context.kind_at(path) == "folder")


def _expanded(word: shell.Word, context: Context) -> list[str]:
    """A wildcard that matches nothing stays as it is."""
    return (context.disk.expand(word.text) if word.wildcard and not word.dynamic else []) or [word.text]


def _real(path: str, context: Context) -> str:
    location = context.locate(path)
    return location.real if location else path
