"""Compilers, interpreters, package managers and formatters."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.policy.shell.programs.options import ReadCheck, Write, matching, parse, values_of
from lsp_server.policy.shell.syntax.words import Word

# Not yarn, pnpm, Maven, Gradle or pytest, which run the project's code even for this.
_GIVE_VERSION = r"""(bash|black|bun|cargo|clang|cmake|curl|deno|docker|g\+\+|gcc|gh|javac?|jq|make|mypy|node|npm|npx
    |perl|php|pip[\d.]*|psql|python[\d.]*|ruby|ruff|rustc|rustup|sed|sqlite3|tsc|uv|zsh)"""

# The first operand of these is a file that they run.
INTERPRETERS = r"bash|bun|node|perl|python[\d.]*|ruby|sh|source|tsx|zsh|\."


class _Formatter(NamedTuple):
    suffixes: str  # of the files that it changes in a folder
    writes_if: str = ""  # a pattern for one argument. Without one, it writes by default
    subcommands: tuple[str, ...] = ()
    needs_path: bool = True  # if not, it starts from the current folder


_PYTHON = ".py .pyi"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx"
_FORMATTERS = {
    "biome": _Formatter(
        f"{_SCRIPTS} .json .css", "--(write|fix|apply.*)", ("check", "format", "lint"), needs_path=False
    ),
    "black": _Formatter(_PYTHON),
    "cargo": _Formatter(".rs", "fmt", ("fmt",), needs_path=False),
    "clang-format": _Formatter(".c .cc .cpp .h .hpp", "-i"),
    "deno": _Formatter(f"{_SCRIPTS} .json .css .md .yaml .yml", "fmt", ("fmt",), needs_path=False),
    "dotnet": _Formatter(".cs .vb", "format", ("format",), needs_path=False),
    "eslint": _Formatter(_SCRIPTS, "--fix", needs_path=False),
    "go": _Formatter(".go", "fmt", ("fmt",), needs_path=False),
    "gofmt": _Formatter(".go", "-w"),
    "gofumpt": _Formatter(".go", "-w"),
    "goimports": _Formatter(".go", "-w"),
    "isort": _Formatter(_PYTHON),
    "mix": _Formatter(".ex .exs", "format", ("format",), needs_path=False),
    "prettier": _Formatter(f"{_SCRIPTS} .json .css .html .md .yaml .yml", "-w|--write"),
    "rubocop": _Formatter(".rb", "-[aAx]|--auto-?correct(-all)?", needs_path=False),
    "ruff": _Formatter(_PYTHON, "format|--fix(-only)?", ("check", "format"), needs_path=False),
    "rustfmt": _Formatter(".rs"),
    "shfmt": _Formatter(".sh", "-w|--write"),
    "terraform": _Formatter(".tf .tfvars", "fmt", ("fmt",), needs_path=False),
}
_CHECKERS = (
    "flake8",
    "markdownlint",
    "markdownlint-cli2",
    "mypy",
    "py_compile",
    "pylint",
    "pytest",
    "yamllint",
)
_ONLY_CHECKING = (
    r"--?check(-only|-formatted)?|--(diff|help|stdin.*|verify-no-changes|version)|-h|-write=false"
)
_VALUED = """--config= --edition= --exclude= --ext= --extend-exclude= --extend-select= --fix --ignore= --ignore-path=
    --ignore-pattern= --line-length= --log-level= --manifest-path= --max-warnings= --output-format= --package=
    --parser= --profile= --select= --target-version="""

# The options that make a program work in another folder. Those in the second table name a file there.
_FOLDER_OPTIONS = {
    "bun": "--cwd=",
    "cargo": "-C=",
    "cmake": "-S= --build=",
    "composer": "-d= --working-dir=",
    "gmake": "-C= --directory=",
    "go": "-C=",
    "gradle": "-p= --project-dir=",
    "just": "-d= --working-directory=",
    "make": "-C= --directory=",
    "ninja": "-C=",
    "npm": "-C= --prefix=",
    "pdm": "-p= --project=",
    "pnpm": "-C= --dir= --prefix=",
    "poetry": "-C= -P= --directory= --project=",
    "uv": "--directory= --project=",
    "yarn": "--cwd=",
}
_MANIFEST_OPTIONS = {"cargo": "--manifest-path=", "just": "-f= --justfile=", "pixi": "--manifest-path="}

READERS: dict[str, ReadCheck] = {
    "go": matching(r"version|env( -json)?( [A-Z_0-9]+)*"),
    "java": matching("-version"),
    "node": matching("-v"),
    "npm": matching("-v"),
}


def gives_version(program: str, arguments: Sequence[str]) -> bool:
    return list(arguments) == ["--version"] and re.fullmatch(_GIVE_VERSION, program, re.VERBOSE) is not None


def project_folders(program: str, arguments: Sequence[Word]) -> list[Word]:
    """Return the folders that a program's options send it to, as for `make -C`. It enters them in turn."""
    manifests = values_of(arguments, _MANIFEST_OPTIONS.get(program, ""))
    beside_manifests = [word._replace(text=posixpath.dirname(word.text) or ".") for word in manifests]
    return values_of(arguments, _FOLDER_OPTIONS.get(program, "")) + beside_manifests


def only_checks(program: str, arguments: Sequence[Word]) -> bool:
    """Whether a linter or a formatter leaves alone the files that it is given. It may still run the project's code."""
    if any(word.dynamic or re.match(r"--?(fix|in-place|o|report|write)", word.text) for word in arguments):
        return False
    if program == "json.tool":  # a second file is written to
        return len(parse(arguments).operands) < 2
    if program in ("black", "eslint", "prettier", "ruff"):
        return not formatted(program, arguments)
    return program in _CHECKERS


def formatted(program: str, arguments: Sequence[Word]) -> list[Write]:
    """Return the files and folders that a formatter changes."""
    if (formatter := _FORMATTERS.get(program)) is None:
        return []
    texts, given = [word.text for word in arguments], parse(arguments, _VALUED)
    is_asked = not formatter.writes_if or any(re.fullmatch(formatter.writes_if, text) for text in texts)
    if not is_asked or any(re.fullmatch(_ONLY_CHECKING, text) for text in texts):
        return []
    targets = given.operands
    if formatter.writes_if in formatter.subcommands and given.texts[:1] != [formatter.writes_if]:
        return []  # as in `go doc fmt`
    if targets and targets[0].text in formatter.subcommands:
        targets = targets[1:]
    if program == "cargo" or not (targets or formatter.needs_path):  # Cargo is given packages, and no paths
        targets = [Word(".")]
    # A formatter expands a quoted wildcard itself. To Go, `./...` is all that is below.
    return [
        Write(
            word._replace(text=word.text.removesuffix("/..."), wildcard=word.wildcard or "*" in word.text),
            "tree",
            suffixes=tuple(formatter.suffixes.split()),
        )
        for word in targets
        if word.text != "-"
    ]
