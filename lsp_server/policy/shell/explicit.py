"""Whether a script's text shows all that it does to files. If so, the kernel has nothing to add."""

import re

from lsp_server.policy.shell.ourselves import is_harmless_use_of_ours
from lsp_server.policy.shell.patching import patches
from lsp_server.policy.shell.programs import builtins, files, text
from lsp_server.policy.shell.programs.options import known, parse
from lsp_server.policy.shell.readers import Readers
from lsp_server.policy.shell.script import Script, Step
from lsp_server.policy.shell.writes import file_operation, write_targets


def is_explicit(script: Script, *, with_reads: bool, has_web: bool) -> bool:
    """Whether the script names each file that it changes and, `with_reads`, each that it reads."""
    if not script.steps or any(write.word.dynamic for write, _ in write_targets(script)):
        return False
    _, is_all_patches = patches(script)
    if is_all_patches:
        return True
    if with_reads and not all(map(_names_its_reads, script.steps)):
        return False
    readers = Readers(has_web=has_web)  # without `read_only_commands`, whose effects the text does not show
    return all(readers.include(step) or _only_changes_what_it_names(step) for step in script.steps)


def _only_changes_what_it_names(step: Step) -> bool:
    if file_operation(step):
        return True
    if not (step.resolved and step.is_standard) or any(word.dynamic for word in step.arguments):
        return False
    texts = [word.text for word in step.arguments]
    if step.program == "sed":
        return text.READERS["sed"]([each for each in texts if each not in ("-i", "--in-place")])
    return step.program in files.WRITERS and known(texts, files.WRITERS[step.program]) is not None


def _names_its_reads(step: Step) -> bool:
    program = step.program
    if step.wrapper or program in builtins.ALWAYS_READ or program in builtins.TAKE_TEXT:
        return not any(word.dynamic for word in step.command.reads)
    if any(word.dynamic for word in (*step.arguments, *step.command.reads)):
        return False
    if re.fullmatch("[ef]?grep", program):
        return not parse(step.arguments, text.GREP_OPTIONS).has(
            "-r", "-R", "-d", "--recursive", "--dereference-recursive", "--directories"
        )
    if program in text.OPEN_ONLY_OPERANDS:
        return not parse(step.arguments).has("--files0-from")
    return not program or program in (*files.FILE_OPERATIONS, *files.WRITERS) or is_harmless_use_of_ours(step)
