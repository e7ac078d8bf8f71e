"""One file for each kind of mistake, with its fix."""

from collections.abc import Callable, Iterable

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.rules.default_mode import default_mode
from lsp_server.diagnostics.rules.deny import deny, deny_for_every_mode
from lsp_server.diagnostics.rules.deprecated_group import deprecated_group
from lsp_server.diagnostics.rules.duplicate_group import duplicate_group
from lsp_server.diagnostics.rules.duplicate_key import duplicate_key
from lsp_server.diagnostics.rules.duplicate_slug import duplicate_slug
from lsp_server.diagnostics.rules.encoding import with_encoding_problems
from lsp_server.diagnostics.rules.examples import examples_of, malformed_examples
from lsp_server.diagnostics.rules.extends import extends, extension_of
from lsp_server.diagnostics.rules.ignored_restriction import ignored_restriction
from lsp_server.diagnostics.rules.invalid_regex import invalid_regex
from lsp_server.diagnostics.rules.missing_wrapper import missing_wrapper
from lsp_server.diagnostics.rules.overrides_builtin import overrides_builtin
from lsp_server.diagnostics.rules.read_only_commands import read_only_commands
from lsp_server.diagnostics.rules.shape import shape, usable_definition
from lsp_server.diagnostics.rules.shell_bypass import shell_bypass
from lsp_server.diagnostics.rules.suspicious_regex import suspicious_regex
from lsp_server.diagnostics.rules.syntax import lone_returns, syntax
from lsp_server.diagnostics.rules.truncated_text import truncated_text
from lsp_server.diagnostics.rules.unknown_key import unknown_key, unknown_top_keys
from lsp_server.diagnostics.rules.unknown_tool import unknown_tool

# Each of these looks at one entry alone.
FOR_ENTRIES: tuple[Callable[[Entry], Iterable[Problem]], ...] = (
    shape,
    unknown_key,
    extends,
    deny,
    malformed_examples,
    duplicate_group,
    invalid_regex,
    suspicious_regex,
    ignored_restriction,
    unknown_tool,
    truncated_text,
    shell_bypass,
    deprecated_group,
    overrides_builtin,
)
