"""Compilers, interpreters, package managers and formatters."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.policy.shell.commands import Word
from lsp_server.policy.shell.programs.options import ReadCheck, Write, matching, operands

# Not yarn, pnpm, Maven, Gradle or pytest, which run the project's code even for this.
_GIVE_VERSION = r"""(bash|black|bun|cargo|clang|cmake|curl|deno|docker|g\+\+|gcc|gh|javac?|jq|make|mypy|node|npm|npx
    |perl|php|pip[\d.]*|psql|python[\d.]*|ruby|ruff|rustc|rustup|sed|sqlite3|tsc|uv|zsh)"""

# The first operand of these is a file that they run.
INTERPRETERS = r"bash|bun|node|perl|python[\d.]*|ruby|sh|source|tsx|zsh|\."

# The words after which another tool's name follows.
_LAUNCHERS = r"(bunx|npx|uvx|yarn|pnpm|(npm|pnpm) exec|(uv|poetry|pipx) run|python[\d.]* -m)"


class _Formatter(NamedTuple):
    suffixes: str  # of the files that it changes in a folder
    writes_if: str = ""  # a pattern for one argument. Without one, it writes by default
    subcommands: tuple[str, ...] = ()


_PYTHON = ".py .pyi"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx"
_FORMATTERS = {
    "biome": _Formatter(f"{_SCRIPTS} .json .css", "--(write|fix|apply.*)", ("check", "format", "lint")),
    "black": _Formatter(_PYTHON),
    "clang-format": _Formatter(".c .cc .cpp .h .hpp", "-i"),
    "eslint": _Formatter(_SCRIPTS, "--fix"),
    "gofmt": _Formatter(".go", "-w"),
    "gofumpt": _Formatter(".go", "-w"),
    "goimports": _Formatter(".go", "-w"),
    "isort": _Formatter(_PYTHON),
    "prettier": _Formatter(f"{_SCRIPTS} .json .css .html .md .yaml .yml", "-w|--write"),
    "ruff": _Formatter(_PYTHON, "format|--fix(-only)?", ("check", "format")),
    "rustfmt": _Formatter(".rs"),
    "shfmt": _Formatter(".sh", "-w|--write"),
}
_ONLY_CHECKING = ("--check", "--check-only", "--diff")
_VALUED = """--config --edition --exclude --ext --extend-exclude --extend-select --ignore --ignore-path
    --ignore-pattern --line-length --log-level --max-warnings --parser --profile --select --target-version"""

READERS: dict[str, ReadCheck] = {
    "go": matching(r"version|env( -json)?( [A-Z_0-9]+)*"),
    "java": matching("-version"),
    "node": matching("-v"),
    "npm": matching("-v"),
}


def gives_version(program: str, arguments: Sequence[str]) -> bool:
    return list(arguments) == ["--version"] and re.fullmatch(_GIVE_VERSION, program, re.VERBOSE) is not None


def launched(words: Sequence[Word]) -> Sequence[Word]:
    """Return a command without the launchers before it, as `ruff format` for `uv run ruff format`."""
    for count in (2, 1):
        start = " ".join(word.text.rpartition("/")[2] for word in words[:count])
        if len(words) > count and re.fullmatch(_LAUNCHERS, start):
            rest = list(words[count:])
            while len(rest) > 1 and rest[0].text.startswith("-"):
                del rest[0]
            return rest
    return words


def formatted(words: Sequence[Word]) -> list[Write]:
    """Return the targets that a formatter is given."""
    program, *arguments = launched(launched(words))
    if (formatter := _FORMATTERS.get(program.text.rpartition("/")[2])) is None:
        return []
    texts = [word.text for word in arguments]
    is_asked = not formatter.writes_if or any(re.fullmatch(formatter.writes_if, text) for text in texts)
    if not is_asked or any(text in _ONLY_CHECKING for text in texts):
        return []
    targets = [
        word for word in operands(arguments, _VALUED.split()) if word.text not in formatter.subcommands
    ]
    # A formatter expands a quoted wildcard itself.
    targets = [word._replace(wildcard=word.wildcard or "*" in word.text) for word in targets]
    return [Write(word, "tree", suffixes=tuple(formatter.suffixes.split())) for word in targets]
