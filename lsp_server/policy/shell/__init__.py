"""What a POSIX shell command does, as far as its text shows. What cannot be told is never taken as safe."""

from lsp_server.policy.shell.command_lists import (
    DeniedStep,
    first_denied,
    first_in_deny_list,
    first_unresolved,
    is_listed,
)
from lsp_server.policy.shell.destructive import emptied, first_destroying_history
from lsp_server.policy.shell.discards import Selection, StashUse, commits, discards, stash_uses
from lsp_server.policy.shell.explicit import is_explicit
from lsp_server.policy.shell.mentions import is_plain_replacement, mentions, taken_whole
from lsp_server.policy.shell.ourselves import changes_modes, may_change_modes
from lsp_server.policy.shell.patching import patches
from lsp_server.policy.shell.programs.options import Write
from lsp_server.policy.shell.programs.scanning import Scan, Visited
from lsp_server.policy.shell.programs.searchers import ripgrep
from lsp_server.policy.shell.readers import Readers
from lsp_server.policy.shell.scans import scans
from lsp_server.policy.shell.script import Script, Step, analyse
from lsp_server.policy.shell.syntax.words import Word
from lsp_server.policy.shell.writes import file_operation, only_makes_temporary, redirected, write_targets
