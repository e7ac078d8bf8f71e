"""Editing someone's TOML configuration, one statement at a time.

tomlkit alone would not do: it reorders a list of tables that other tables interrupt, and removes the
comments above the next table along with the one before it. tomlrt drops the comments inside a table that
it removes, and leaves an empty parent header behind.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import tomlkit

from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.syntax.lines import line_break

Key = tuple[str, ...]


@dataclass(eq=False)
class Statement:
    """A header, a key with its value, a comment or a blank line."""

    text: str
    key: Key = ()  # as it is written; empty for a comment or a blank line

    @property
    def value(self) -> Any:
        return tomllib.loads(self.text)[self.key[0]]

    @contextmanager
    def editing(self) -> Iterator[MutableMapping[str, Any]]:
        """Yields the statement as a table. Changing that keeps its layout and comments."""
        document = tomlkit.parse(self.text)
        yield document
        self.text = document.as_string()


@dataclass(eq=False)
class Table:
    header: Statement  # blank for the keys at the top of the file
    body: list[Statement] = field(default_factory=list)

    def statement(self, name: str) -> Statement | None:
        return next((each for each in self.body if each.key[:1] == (name,)), None)

    def get(self, name: str) -> Any:
        statement = self.statement(name)
        return statement and statement.value


class TomlConfig:
    def __init__(self, text: str) -> None:
        _parsed(text)
        self._line_break = line_break(text)
        self.tables = [Table(Statement(""))]
        for statement in _statements(text):
            if statement.text.lstrip().startswith("["):
                self.tables.append(Table(statement))
            else:
                self.tables[-1].body.append(statement)

    @property
    def text(self) -> str:
        return "".join(each.text for table in self.tables for each in (table.header, *table.body))

    def get(self, key: Key) -> dict[str, Any] | None:
        """Return the data of the table at `key`, however it is written."""
        found: Any = _parsed(self.text)
        for name in key:
            found = found.get(name) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else None

    def update(self, key: Key, values: Mapping[str, object]) -> None:
        """Set keys of a table, where they stand. Its other keys stay."""
        present = self.get(key) or {}
        changed = {name: value for name, value in values.items() if present.get(name) != value}
        if not changed:
            return
        if table := next((each for each in self.tables if each.header.key == key), None):
            for name, value in changed.items():
                self.put(table, name, value)
        else:  # there is none, or it is written inline or with dotted keys
            self.remove(key)
            self.add_table(f"[{'.'.join(key)}]", present | changed)

    def add_marked(self, section: str, name: str, value: object, mark: str) -> None:
        """Add a key to a top-level table, however that is written, on a line that ends in the comment `mark`."""
        top = self.tables[0]
        table = next((each for each in self.tables if each.header.key == (section,)), None)
        statement = top.statement(section)
        if table or not statement:
            self.put(table or self.add_table(f"[{section}]", {}), name, value, mark)
        elif _is_inline_table(statement, section):
            with statement.editing() as keys:
                keys[section][name] = value
            line = statement.text.rstrip("\r\n")
            statement.text = f"{line} {mark}{statement.text.removeprefix(line)}"
        else:
            top.body.insert(
                top.body.index(statement), self._line(f"{section}.{name} = {_inline(value)}", mark)
            )

    def remove_marked(self, section: str, name: str, mark: str) -> None:
        """Undo `add_marked`. A key whose mark is gone is the user's."""
        for table in list(self.tables):
            for statement in [each for each in table.body if each.key and each.text.rstrip().endswith(mark)]:
                if table.header.key == () and _is_inline_table(statement, section):
                    statement.text = statement.text.replace(f" {mark}", "")
                    with statement.editing() as keys:
                        keys[section].pop(name, None)
                elif table.header.key + statement.key == (section, name):
                    table.body.remove(statement)
                    if table.header.key and not any(each.key for each in table.body):
                        self.remove_table(table)

    def put(self, table: Table, name: str, value: object, comment: str = "") -> None:
        if statement := table.statement(name):
            with statement.editing() as keys:
                keys[name] = value
            return
        last = next((each for each in reversed(table.body) if each.key), table.header)
        self._end_line(last)
        at = 0 if last is table.header else table.body.index(last) + 1
        table.body.insert(at, self._line(f"{tomlkit.key(name).as_string()} = {_inline(value)}", comment))

    def add_table(self, header: str, values: Mapping[str, object], comment: str = "") -> Table:
        if self.text:
            last = self.tables[-1]
            self._end_line(last.body[-1] if last.body else last.header)
            last.body.append(Statement(self._line_break))
        table = Table(self._line(header, comment))
        self.tables.append(table)
        for name, value in values.items():
            self.put(table, name, value)
        return table

    def remove(self, key: Key) -> None:
        """Take out the table at `key` and all beneath it."""
        for table in list(self.tables):
            if table.header.key[: len(key)] == key:
                self.remove_table(table)
        for table in self.tables:
            prefix = table.header.key
            table.body = [
                each for each in table.body if not each.key or (prefix + each.key)[: len(key)] != key
            ]
        if self.get(key) is not None:
            raise Unusable(f"{'.'.join(key)} shares an inline table with other entries")

    def remove_table(self, table: Table) -> None:
        """Take out a header, its keys, and the blank line above it. Comment lines stay."""
        above = self.tables[self.tables.index(table) - 1].body
        if above and not above[-1].text.strip():
            above.pop()
        above += [each for each in table.body if not each.key]
        self.tables.remove(table)

    def _line(self, source: str, comment: str) -> Statement:
        return _statement(f"{source} {comment}".rstrip() + self._line_break)

    def _end_line(self, statement: Statement) -> None:
        if statement.text and not statement.text.endswith("\n"):
            statement.text += self._line_break


TomlEditing = Callable[[TomlConfig], None]


def toml_file(path: str, *, add: TomlEditing, remove: TomlEditing) -> ConfigFile:
    return ConfigFile(path, add=partial(_edited, add), remove=partial(_edited, remove))


def _edited(edit: TomlEditing, text: str) -> str:
    config = TomlConfig(text)
    edit(config)
    _parsed(config.text)
    return config.text


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unusable(f"it is not valid TOML, or cannot take our entry: {error}") from None


def _statements(text: str) -> Iterator[Statement]:
    """Split valid TOML. A value may span lines, so a statement ends at the first line with which it parses."""
    source = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        may_end_here = not source or re.search(r"""[\]}]|\"{3}|'{3}""", line)
        source += line
        if may_end_here:
            with suppress(tomllib.TOMLDecodeError):
                yield _statement(source)
                source = ""


def _statement(source: str) -> Statement:
    names, inner = [], tomllib.loads(source)
    while isinstance(inner, dict) and len(inner) == 1:
        [(name, inner)] = inner.items()
        names.append(name)
    return Statement(source, tuple(names))


def _is_inline_table(statement: Statement, name: str) -> bool:
    return re.match(rf"""\s*["']?{re.escape(name)}["']?\s*=\s*\{{""", statement.text) is not None


def _inline(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(name).as_string()} = {_inline(each)}" for name, each in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomlkit.item(value).as_string()
