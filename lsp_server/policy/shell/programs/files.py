"""Programs that make, change, move or remove the files that they are given."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.programs import archives, downloads, find, text
from lsp_server.policy.shell.programs.options import UNNAMED, Arguments, Write, parse
from lsp_server.policy.shell.syntax.words import Word

# With no other options than these, they do nothing that an edit tool could not.
FILE_OPERATIONS = {
    "mkdir": "-p -v --parents",
    "mv": "-f -n -v --force",
    "rm": "-d -f -r -R -v --force --recursive",
    "rmdir": "-v",
}
# The same holds for these, which make or fill a file.
WRITERS = {"cp": "-f -n -p -r -R -v --recursive", "tee": "-a --append", "touch": "-c"}

# Each of these tables gives a program's options that take a value.
_CHANGE_EACH = {
    "shred": "-n= -s= --iterations= --size=",
    "tee": "",
    "touch": "-d= -r= -t= --date= --reference=",
    "truncate": "-r= -s= --reference= --size=",
}
_COPYING = "-S= -t= --suffix= --target-directory="
_FILL_LAST = {
    "cp": _COPYING,
    "install": f"{_COPYING} -g= -m= -o= --group= --mode= --owner=",
    "ln": _COPYING,
    "mv": _COPYING,
    "rsync": "-e= -f= --exclude= --exclude-from= --filter= --include= --rsh=",
}
_FILL_SECOND = {
    "uniq": "-f= -s= -w= --check-chars= --skip-chars= --skip-fields=",
    "xxd": "-c= -g= -l= -n= -o= -s=",
}
_WITH_OUTPUT = {
    "iconv": "-f= -o= -t= --output=",
    "shuf": "-i= -n= -o= --output=",
    "sort": "-k= -o= -S= -t= -T= --output=",
    "tree": "-H= -I= -L= -o= -P=",
}
_IN_PLACE = {"perl": "-e= -E= -i* -C* -F* -I= -m* -M* -x*", "sed": text.SED_OPTIONS}

REMOVE_EACH = frozenset({"rimraf", "rm", "rmdir", "trash", "unlink"})
_CHANGE_AFTER_FIRST = frozenset({"chgrp", "chmod", "chown"})


def writes(program: str, arguments: Sequence[Word]) -> list[Write]:
    if program in _CHANGE_EACH:
        return [Write(word) for word in parse(arguments, _CHANGE_EACH[program]).operands]
    if program in REMOVE_EACH:
        return [Write(word, "tree") for word in parse(arguments).operands]
    if program in _FILL_LAST:
        return _filled(program, parse(arguments, _FILL_LAST[program]))
    if program in _FILL_SECOND:
        return [Write(word) for word in parse(arguments, _FILL_SECOND[program]).operands[1:2]]
    if program == "mkdir":
        return [Write(word, "folder") for word in parse(arguments, "-m= --mode=").operands]
    if program in _CHANGE_AFTER_FIRST:
        has_dashed_mode = any(re.fullmatch("-[rwxX]+|--reference.*", word.text) for word in arguments)
        return [Write(word, "tree") for word in parse(arguments).operands[0 if has_dashed_mode else 1 :]]
    if program in _WITH_OUTPUT:
        return [Write(word) for word in parse(arguments, _WITH_OUTPUT[program]).values("-o", "--output")]
    if program in _IN_PLACE:
        return _edited_in_place(parse(arguments, _IN_PLACE[program]), program)
    if program == "dd":
        return [Write(word._replace(text=word.text[3:])) for word in arguments if word.text.startswith("of=")]
    if program == "find":
        return find.writes(arguments)
    if program == "patch":
        return [] if parse(arguments).has("--dry-run") else [UNNAMED]
    writer = archives.WRITERS.get(program) or downloads.WRITERS.get(program)
    return writer(arguments) if writer else []


def _filled(program: str, given: Arguments) -> list[Write]:
    if program == "install" and given.has("-d", "--directory"):
        return [Write(word, "folder") for word in given.operands]
    *sources, last = given.operands or [Word("")]
    if program != "rsync" and (folders := given.values("-t", "--target-directory")):
        sources, last = given.operands, folders[-1]
    elif program == "ln" and last.text and not sources:
        sources, last = [last], Word(".")
    if not sources:
        return []
    found = [Write(word, "tree") for word in sources if program == "mv"]
    if program != "rsync" and given.has("-T", "--no-target-directory"):
        sources = [word._replace(text=f"{word.text}/.") for word in sources]
        return [*found, Write(last, "existing"), Write(last, sources=sources)]
    if program != "rsync" and given.has("-b", "--backup", "--parents"):
        found.append(UNNAMED)
    return [*found, Write(last, sources=sources)]


def _edited_in_place(given: Arguments, program: str) -> list[Write]:
    suffixes = [word.text for word in given.values("-i", "--in-place")]
    if not suffixes:
        return []
    files = [word for word in given.operands if word.text]  # BSD's sed takes an empty suffix after `-i`
    if not (given.has(*text.GIVE_PATTERN) or (program == "perl" and given.has("-E"))):
        files = files[1:]
    return [Write(word, backup=suffixes[-1]) for word in files]
