"""What a POSIX shell command does, as far as its text shows. What cannot be told is never taken as safe."""

from lsp_server.policy.shell.discards import Discard, GitState, discards
from lsp_server.policy.shell.limits import changes_modes, first_denied, first_not_allowed, first_unresolved
from lsp_server.policy.shell.patching import patches
from lsp_server.policy.shell.paths import Target, named_paths, removed_paths, write_targets
from lsp_server.policy.shell.readers import only_reads
from lsp_server.policy.shell.script import Script, analyse

__all__ = [
    "Discard",
    "GitState",
    "Script",
    "Target",
    "analyse",
    "changes_modes",
    "discards",
    "first_denied",
    "first_not_allowed",
    "first_unresolved",
    "named_paths",
    "only_reads",
    "patches",
    "removed_paths",
    "write_targets",
]
