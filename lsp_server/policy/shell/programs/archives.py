"""Programs that pack, unpack or compress files."""

import posixpath
from collections.abc import Callable, Sequence
from functools import partial

from lsp_server.policy.shell.programs.options import Arguments, Write, inside, parse
from lsp_server.policy.shell.syntax.words import Word

_TAR = """-b= -C= -f= -g= -H= -I= -T= -X= --directory= --exclude= --exclude-from= --exclude-vcs --file= --files-from=
    --format= --group= --mtime= --owner= --strip-components= --transform= --use-compress-program="""
_ZIP = "-b= -n= -P= -t= -Z= --exclude= --include= --password="
_ZIP_LISTS = {"-i": "--include", "-x": "--exclude"}

TAR_PACKS = ("-c", "-r", "-u", "--append", "--create", "--update")


def tar_arguments(arguments: Sequence[Word], *, ends_at_operand: bool = False) -> Arguments:
    """Parse the arguments of `tar`. In `tar czf a.tgz`, each letter is an option, and their values follow in turn."""
    if not arguments or arguments[0].text.startswith("-"):
        return parse(arguments, _TAR, ends_at_operand=ends_at_operand)
    letters, *rest = arguments
    spelt_out = []
    for letter in letters.text:
        spelt_out.append(Word(f"-{letter}"))
        if f"-{letter}=" in _TAR.split() and rest:
            spelt_out.append(rest.pop(0))
    return parse([*spelt_out, *rest], _TAR, ends_at_operand=ends_at_operand)


def zip_arguments(arguments: Sequence[Word]) -> Arguments:
    """Parse the arguments of `zip`. Its `-x` and `-i` take each word up to the next option."""
    spelt_out, taker = [], None
    for word in arguments:
        if word.text.startswith("-"):
            taker = _ZIP_LISTS.get(word.text, word.text if word.text in _ZIP_LISTS.values() else None)
            if taker is None:
                spelt_out.append(word)
        elif taker:
            spelt_out += [Word(taker), word]
        else:
            spelt_out.append(word)
    return parse(spelt_out, _ZIP)


def _tar(arguments: Sequence[Word]) -> list[Write]:
    given = tar_arguments(arguments)
    if given.has(*TAR_PACKS):
        return [Write(word) for word in given.values("-f", "--file") if word.text != "-"]
    if given.has("-x", "--extract", "--get") and not given.has("-O", "--to-stdout"):
        return [inside(folder) for folder in given.values("-C", "--directory") or [Word(".")]]
    return []


def _zip(arguments: Sequence[Word]) -> list[Write]:
    given = zip_arguments(arguments)
    archive, *packed = given.operands or [Word("-")]
    found = [Write(word, "tree") for word in packed if given.has("-m", "--move")]
    if archive.text == "-":
        return found
    if "." not in posixpath.basename(archive.text):
        archive = archive._replace(text=f"{archive.text}.zip")
    return [*found, Write(archive)]


def _unzip(arguments: Sequence[Word]) -> list[Write]:
    given = parse(arguments, "-d= -P=")
    if not given.operands or given.has("-c", "-l", "-p", "-t", "-v", "-z", "-Z"):
        return []
    return [inside(folder) for folder in given.values("-d") or [Word(".")]]


def _compressor(suffix: str, unpacks: bool, arguments: Sequence[Word]) -> list[Write]:
    given = parse(arguments, "-S= -T= --suffix= --threads=")
    if given.has("-c", "-l", "-t", "--list", "--stdout", "--test"):
        return []
    files = [word for word in given.operands if word.text != "-"]
    found = [Write(word, "tree") for word in files if not given.has("-k", "--keep")]
    if unpacks or given.has("-d", "--decompress"):
        return found + [Write(word._replace(text=word.text.removesuffix(suffix))) for word in files]
    return found + [Write(word._replace(text=word.text + suffix)) for word in files]


WRITERS: dict[str, Callable[[Sequence[Word]], list[Write]]] = {
    "bunzip2": partial(_compressor, ".bz2", True),
    "bzip2": partial(_compressor, ".bz2", False),
    "gunzip": partial(_compressor, ".gz", True),
    "gzip": partial(_compressor, ".gz", False),
    "tar": _tar,
    "unxz": partial(_compressor, ".xz", True),
    "unzip": _unzip,
    "xz": partial(_compressor, ".xz", False),
    "zip": _zip,
}
