"""Other ways to run an allowed command: they run the same program, and fetch only what the project names."""

import re
from collections.abc import Callable, Iterator, Sequence

from lsp_server.policy.shell import Word

# A runner could start anything under another name, so only these count behind one.
_OF_PYTHON = r"""(?x)bandit|black|coverage|flake8|isort|mkdocs|mypy|nox|pip|pylint
    |pyright|pytest|python[\d.]*|ruff|tox|ty"""
_OF_RUBY = "rails|rake|rspec|rubocop"

_PYTHON = r"python(3(\.\d+)?)?"
_ENVIRONMENT = r"(?:\./)?(\.?venv)/(?:bin|Scripts)/([\w.-]+)"
_UV_OPTIONS = ("-q", "--frozen", "--locked", "--no-sync", "--offline", "--quiet")


def equivalents(
    words: Sequence[Word], exists: Callable[[str], bool], hides: Callable[[str], bool]
) -> Iterator[Sequence[Word]]:
    """Yield each plainer spelling. `exists` tests a path in all the step's possible folders, and `hides` in any."""
    while plainer := _plainer(words, exists, hides):
        yield (words := plainer)


def _plainer(
    words: Sequence[Word], exists: Callable[[str], bool], hides: Callable[[str], bool]
) -> Sequence[Word]:
    def as_program(name: str, at: int) -> list[Word]:
        return [Word(name), *words[at:]]

    def is_installed(name: str) -> bool:
        return re.fullmatch(r"[\w-]+", name) is not None and exists(f"node_modules/.bin/{name}")

    match [word.shape if word.is_single else "" for word in words[:4]]:
        case [program, *_] if found := re.fullmatch(_ENVIRONMENT, program):
            is_tool = re.fullmatch(_OF_PYTHON, found[2]) and exists(f"{found[1]}/pyvenv.cfg")
            return as_program(found[2], 1) if is_tool else ()
        case [program, *_] if found := re.fullmatch(r"(?:\./)?node_modules/\.bin/(.+)", program):
            return as_program(found[1], 1) if is_installed(found[1]) else ()
        case ["python", "-m", module, *_] if re.fullmatch(_OF_PYTHON, module):
            return (
                () if hides(f"{module}.py") or hides(module) else words[2:]
            )  # the current folder comes first
        case [program, *_] if program != "python" and re.fullmatch(_PYTHON, program):
            return as_program("python", 1)
        case ["uv", "run", option, *_] if option in _UV_OPTIONS:
            return [*words[:2], *words[3:]]
        case ["uv" | "poetry" | "pipenv", "run", tool, *_] if re.fullmatch(_OF_PYTHON, tool):
            return words[2:]
        case ["bundle", "exec", tool, *_] if re.fullmatch(_OF_RUBY, tool):
            return words[2:]
        case ["npx", "--no-install" | "--no", *_]:
            return [words[0], *words[2:]]
        case ["npx" | "bunx", tool, *_] if is_installed(tool):
            return words[1:]
        case ["pnpm" | "yarn", "exec", tool, *_] if is_installed(tool):
            return words[2:]
    return ()
