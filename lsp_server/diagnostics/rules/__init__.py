"""One file for each kind of mistake, with its fix."""

from collections.abc import Callable, Iterable

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.rules.duplicate_group import duplicate_group
from lsp_server.diagnostics.rules.duplicate_key import duplicate_key
from lsp_server.diagnostics.rules.duplicate_slug import duplicate_slug
from lsp_server.diagnostics.rules.invalid_regex import invalid_regex
from lsp_server.diagnostics.rules.missing_wrapper import missing_wrapper
from lsp_server.diagnostics.rules.shape import shape, usable_definition
from lsp_server.diagnostics.rules.syntax import syntax
from lsp_server.diagnostics.rules.unknown_key import unknown_key

# Each of these looks at one entry alone.
FOR_ENTRIES: tuple[Callable[[Entry], Iterable[Problem]], ...] = (
    shape,
    unknown_key,
    duplicate_group,
    invalid_regex,
)

__all__ = ["FOR_ENTRIES", "duplicate_key", "duplicate_slug", "missing_wrapper", "syntax", "usable_definition"]
