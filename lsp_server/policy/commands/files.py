"""Looking up on the disk which files a step's words stand for."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from lsp_server.model import limits
from lsp_server.policy import shell
from lsp_server.policy.calls import Context, TooManyFiles, relative
from lsp_server.policy.search.ignore_files import git_ignores
from lsp_server.policy.shell.programs.options import GitFiles
from lsp_server.policy.touched import Touched, files_under, inside
from lsp_server.policy.tree import GENERATED


def is_selected(selection: shell.Selection, path: str, context: Context) -> bool:
    for pathspec in selection.pathspecs:
        location = context.locate(posixpath.join(selection.folder, pathspec))
        if location is None:
            return True
        if any(relative(f"{path}/", form) is not None or fnmatchcase(path, form) for form in location):
            return True
    return not selection.pathspecs


def reached_by(write: shell.Write, earlier: list[shell.Write], context: Context) -> Iterator[Touched]:
    if write.word.dynamic:
        yield Touched(write.word.text, None)
        return
    for path in expanded(write.word, context):
        if write.sources:
            yield from _copies(path, write, earlier, context)
        elif write.reach in ("file", "folder"):
            yield Touched(path, context.locate(path), is_folder=write.reach == "folder")
            if write.backup:
                yield Touched(path + write.backup, context.locate(path + write.backup))
        elif write.suffixes and context.is_folder(path):
            yield from _formatted(path, write.suffixes, context)
        elif write.only and context.is_folder(path):
            yield from _known_to_git(path, write.only, context)
        elif write.reach == "tree" or context.kind_at(path):
            yield from files_under(path, context)


def _copies(
    destination: str, write: shell.Write, earlier: list[shell.Write], context: Context
) -> Iterator[Touched]:
    """Yield where each file that is copied or moved ends up."""
    sources = [path for word in write.sources for path in expanded(word, context)]
    made = [context.real_path(each.word.text) for each in earlier if each.reach == "folder"]
    filled = [context.real_path(each.word.text) for each in earlier if each.reach == "file"]
    is_folder = context.is_folder(destination) or context.real_path(destination) in made
    goes_inside = is_folder or destination.endswith("/") or len(sources) > 1
    if goes_inside and any(word.dynamic for word in write.sources):
        yield Touched(f"{destination.rstrip('/')}/...", None)
        return
    for source in sources:
        real = context.real_path(source)
        if real in made or any(relative(path, real) for path in filled):  # it will not hold what it holds now
            yield Touched(source, None)
        path = destination
        if goes_inside:
            path = posixpath.join(destination, posixpath.basename(source.rstrip("/")))
        yield from files_under(path, context, like=source)


def _known_to_git(folder: str, kind: GitFiles, context: Context) -> Iterator[Touched]:
    """Yield the files of one kind in a folder. If Git lists no tracked file there, or fails to, any could be one."""
    location = context.locate(folder)
    tracked = context.tracked(location.real) if location else ()
    if kind != "tracked":
        yield from _untracked(folder, tracked, context, with_ignored=kind == "untracked or ignored")
    elif len(tracked) > limits.FOLDER_ENTRIES:
        raise TooManyFiles
    elif location and tracked:
        yield from (inside(folder, location, inner) for inner in tracked)
    else:
        yield from files_under(folder, context)


def _untracked(
    folder: str, tracked: Sequence[str], context: Context, *, with_ignored: bool
) -> Iterator[Touched]:
    real, is_ignored = context.real_path(folder), git_ignores(context)
    kept = {posixpath.join(folder, inner) for inner in tracked}

    def is_skipped(inner: str, *, is_folder: bool = True) -> bool:
        if ".git" in inner.split("/"):
            return True
        return not with_ignored and is_ignored(posixpath.join(real, inner), is_folder)

    for each in files_under(folder, context, is_skipped=is_skipped):
        inner = each.path.removeprefix(posixpath.join(folder, ""))
        if each.path not in kept and (each.is_folder or not is_skipped(inner, is_folder=False)):
            yield each


def _formatted(folder: str, suffixes: tuple[str, ...], context: Context) -> Iterator[Touched]:
    """Yield the files that a formatter changes: not hidden or installed ones, nor the output of a build."""
    real, is_ignored = context.real_path(folder), git_ignores(context)

    def is_skipped(inner: str) -> bool:
        path, name = posixpath.join(real, inner), posixpath.basename(inner)
        if name.startswith(".") or name == "node_modules":
            return True
        return name in GENERATED and is_ignored(path, True)

    for each in files_under(folder, context, is_skipped=is_skipped):
        if each.path.endswith(suffixes) and not posixpath.basename(each.path).startswith("."):
            yield each


def expanded(word: shell.Word, context: Context) -> list[str]:
    """Return the paths that a word stands for. A wildcard that matches nothing stays as it is."""
    return (context.disk.expand(word.text) if word.wildcard and not word.dynamic else []) or [word.text]
