"""YAML 1.2 or JSON text to a tree with positions, and small edits to that text."""

import re

from lsp_server.syntax.json_parser import parse_json
from lsp_server.syntax.tree import Parsed
from lsp_server.syntax.yaml_parser import parse_yaml

_BRACKET_FIRST = re.compile(r"\ufeff{0,2}\s*[{\[]")
_MEANT_AS_JSON = re.compile(r"""\ufeff{0,2}\s*[{\[][\s{\[]*["/]""")
_COMMENT_LINE = re.compile(r"(?<!\S)(?://|/\*)[^\"#\r\n]*\r?\n")


def parse(text: str) -> Parsed:
    """Parse YAML or JSON. This never raises: text that cannot be read gives a fault instead of a tree."""
    if not _BRACKET_FIRST.match(text):
        return parse_yaml(text)
    # JSON is YAML, but libyaml refuses some of it, and words its complaints for YAML's users.
    as_json = parse_json(text)
    if as_json.fault is None or as_json.fault.kind == "limit":
        return as_json
    as_yaml = parse_yaml(text)
    if not _MEANT_AS_JSON.match(text):
        return as_yaml
    comment = as_json.fault if as_json.fault.kind == "comment" else None
    # Roo Code's parser lets a key run on over a line break, and libyaml does not.
    if comment and as_yaml.fault:
        as_yaml = parse_yaml(_COMMENT_LINE.sub(lambda found: found[0].rstrip().ljust(len(found[0])), text))
    return as_json if as_yaml.fault else as_yaml._replace(is_json=True, comment=comment)
