"""Finding the paths in a tool's arguments."""

import re
from collections.abc import Callable, Iterator, Mapping

_MAX_PATH = 4_096
_PATCH_HEADER = r"(?m)^[^\S\n]*\*\*\* *(?:(?:Add|Update|Delete) File|Move to):(.*)$"

# By the last word of its key, a value is a path, may be one, or is text.
_OF_PATHS = "attachment cwd dir directory dirname file filename filepath folder path pathname workdir"
_OF_PLACES = "dest destination dst from image input location output source src target to uri url"
_OF_TEXT = """body comment content description expression message note pattern prompt query regex string summary text
    thought title"""
_LEAVING_OUT = frozenset({"exclude", "excluded", "excludes", "ignore", "ignored", "skip"})


def words_in(name: str) -> list[str]:
    """Return `read` and `file` for `readFile`, `read_file` or `read-file`."""
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def leaves(
    tree: object, is_skipped: Callable[[str], bool] = lambda key: False
) -> Iterator[tuple[str, object]]:
    """Yield each scalar in a JSON value, the nearest first, with the key that it stands under."""
    waiting = [("", tree)]
    for key, value in waiting:  # which grows
        if isinstance(value, Mapping):
            waiting += [(inner, each) for inner, each in value.items() if not is_skipped(inner)]
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        else:
            yield key, value


def patched_paths(patch: str) -> tuple[str, ...]:
    """Return the files that a patch in OpenAI's format touches. To be safe, any line like a header counts."""
    return tuple(dict.fromkeys(path.strip() for path in re.findall(_PATCH_HEADER, patch)))


def paths_in(arguments: Mapping[str, object], exists: Callable[[str], bool]) -> list[str]:
    """Return the values that are paths: by their key, or since the whole value names something on the disk."""
    found = []
    for key, value in leaves(arguments, is_skipped=_names_exclusions):
        if not value or not isinstance(value, str):
            continue
        words = words_in(key)
        last = words[-1] if words else ""
        kinds = {last, last.removesuffix("s"), re.sub("ies$", "y", last), "".join(words[-2:])}
        if len(value) > _MAX_PATH or "\n" in value or not kinds.isdisjoint(_OF_TEXT.split()):
            continue
        if value.lower().startswith("file://"):
            found.append(_path_of(value))
        elif "://" not in value and _is_path(value, kinds, exists):
            found.append(value)
    return list(dict.fromkeys(found))


def _is_path(value: str, kinds: set[str], exists: Callable[[str], bool]) -> bool:
    if not kinds.isdisjoint(_OF_PATHS.split()):
        return True
    if not kinds.isdisjoint(_OF_PLACES.split()) and "url" not in kinds:  # `build` may well be a branch
        return re.search(r"[./\\]", value) is not None and (" " not in value or exists(value))
    return re.match(r"(~|\.\.?|[a-zA-Z]:)?[/\\]", value) is not None and exists(value)


def _names_exclusions(key: str) -> bool:
    return not _LEAVING_OUT.isdisjoint(words_in(key))


def _path_of(uri: str) -> str:
    from urllib.parse import unquote  # slow to import, and few calls have a URI

    return unquote(re.sub("^[^/]*//[^/]*|[?#].*", "", uri))
