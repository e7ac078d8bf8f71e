"""Programs that make, change, move or remove the files that they are given."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.commands import Word
from lsp_server.policy.shell.programs.options import Write, has, operands, values_of

# With no other options than these, they do nothing that an edit tool could not.
ARRANGERS = {
    "mkdir": "-p -v --parents",
    "mv": "-f -n -v --force",
    "rm": "-d -f -r -R -v --force --recursive",
    "rmdir": "-v",
}
# The same holds for these, which make or fill a file.
WRITERS = {"cp": "-f -n -p -r -R -v --recursive", "tee": "-a --append", "touch": "-c"}

# Each of these tables gives a program's options that take the next word.
_CHANGE_EACH = {"shred": ("-n", "-s"), "tee": (), "touch": ("-d", "-r", "-t"), "truncate": ("-s", "-r")}
_FILL_LAST = {"cp": ("-S",), "install": ("-m", "-o", "-g"), "mv": ("-S",), "rsync": ("-e", "--exclude")}

_REMOVE_EACH = frozenset({"rm", "rmdir", "unlink"})
_CHANGE_AFTER_FIRST = frozenset({"chgrp", "chmod", "chown"})
_OUTPUT_OPTION = {"curl": "-o", "sort": "-o", "wget": "-O"}
_IN_PLACE = {"sed": r"-[a-zA-Z]*i.*|--i.*", "perl": r"-[0-9alnpw]*i.*"}

_UNNAMED = Write(Word.unknown("files that it does not name"))


def writes(program: str, arguments: Sequence[Word]) -> list[Write]:
    if program in _CHANGE_EACH:
        return [Write(word) for word in operands(arguments, _CHANGE_EACH[program])]
    if program in _REMOVE_EACH:
        return [Write(word, "tree") for word in operands(arguments)]
    if program in _FILL_LAST or program == "ln":
        return _filled(program, arguments)
    if program == "mkdir":
        return [Write(word, "folder") for word in operands(arguments, ("-m",))]
    if program in _CHANGE_AFTER_FIRST:
        has_dashed_mode = any(re.fullmatch("-[rwxX]+|--reference.*", word.text) for word in arguments)
        return [Write(word, "tree") for word in operands(arguments)[0 if has_dashed_mode else 1 :]]
    if program in _OUTPUT_OPTION:
        return [Write(word) for word in values_of(arguments, _OUTPUT_OPTION[program], "--output")]
    if program in _IN_PLACE:
        return [Write(word) for word in _edited_in_place(program, arguments)]
    if program == "dd":
        return [Write(word._replace(text=word.text[3:])) for word in arguments if word.text.startswith("of=")]
    is_deleting = program == "find" and any(word.text in ("-delete", "-rm") for word in arguments)
    is_patching = program == "patch" and not has(arguments, "--dry-run")
    return [_UNNAMED] if is_deleting or is_patching else []


def _filled(program: str, arguments: Sequence[Word]) -> list[Write]:
    if program != "rsync" and has(arguments, "-t", "--target-directory"):
        return [_UNNAMED]
    *sources, last = operands(arguments, _FILL_LAST.get(program, ())) or [Word("")]
    if not sources:
        return []
    removed = [Write(word, "tree") for word in sources if program == "mv"]
    return [*removed, Write(last, sources=sources)]


def _edited_in_place(program: str, arguments: Sequence[Word]) -> list[Word]:
    texts = [word.text for word in arguments]
    if not any(re.fullmatch(_IN_PLACE[program], text) for text in texts):
        return []
    script_options = [text for text in texts if re.fullmatch("-[a-hj-zE]*[ef]|--expression|--file", text)]
    attached = any(re.match("-[ef].|--(expression|file)=", text) for text in texts)
    files = [word for word in operands(arguments, script_options) if word.text]
    return files if script_options or attached else files[1:]
