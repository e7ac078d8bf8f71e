"""What `init` needs to know of a project: where its tests and docs are, and which tools it uses."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.decoding import decode
from lsp_server.system import disk, repository
from lsp_server.system.listing import project_files
from lsp_server.system.programs import ProgramFailed

# These count anywhere. The others count only at the top of a package, since `app/docs/page.tsx` is code.
ONLY_FOR_TESTS = ("__mocks__", "__snapshots__", "__tests__", "testdata", "tests")
_TEST_FOLDERS = "benches cypress e2e spec src/test test"
_MANIFESTS = (
    r"Cargo\.toml|Gemfile|build\.gradle(\.kts)?|go\.mod|package\.json|pom\.xml|pyproject\.toml|setup\.py"
)
_DOCS_FOLDERS = "doc docs documentation"
_NOT_OURS = r"(^|/)(\.[^/]*|node_modules|target|third_party|vendor|venv)/"
_SOURCE = r"\.(c|cc|cpp|cs|ex|go|java|[cm]?[jt]sx?|kt|php|py|rb|rs|swift)$"
# Tests that stand beside the code. Each pattern is searched in a path.
_TEST_FILES = (
    r"\.(test|spec)\.[cm]?[jt]sx?$",
    r"_test\.(go|py)$",
    r"(^|/)(test_[^/]*|tests|conftest)\.py$",
    r"/tests?\.rs$",
)
_MANIFEST_BYTES = 200_000
_MANIFESTS_READ = 20


class _Tool(NamedTuple):
    file: str  # a pattern for the name of a file that shows its use
    text: str = ""  # and one for what that file holds
    tests: tuple[str, ...] = ()  # the commands that run the tests
    final: tuple[str, ...] = ()  # those that cannot be undone


_PYTHON = r"pyproject\.toml|setup\.(cfg|py)|requirements.*\.txt|tox\.ini"
_RAILS = ("* db:drop*", "* db:reset*", "* db:migrate:reset*", "* db:schema:load*")  # also behind rake
_TOOLS = (
    _Tool(rf"{_PYTHON}|pytest\.ini|conftest\.py|test_.*\.py", tests=("pytest", "python -m unittest")),
    _Tool(r"pyproject\.toml|setup\.py", r"\[build-system\]|setup\(", final=("twine upload", "uv publish")),
    _Tool(r"poetry\.lock", final=("poetry publish",)),
    _Tool(r"alembic\.ini", final=("alembic downgrade",)),
    _Tool(
        r"manage\.py",
        "",
        ("python manage.py test", "./manage.py test"),
        ("django-admin flush", "*manage.py flush*"),
    ),
    _Tool(r"package\.json", r'"test"\s*:', tests=("npm test", "npm run test")),
    _Tool(r"package\.json", r'"vitest"\s*:', tests=("vitest",)),
    _Tool(r"package\.json", r'"jest"\s*:', tests=("jest",)),
    _Tool(r"package\.json", r'(?s)^(?!.*"private"\s*:\s*true)', final=("npm publish", "npm unpublish")),
    _Tool(r"pnpm-lock\.yaml", "", ("pnpm test", "pnpm run test", "pnpm -r test"), ("pnpm publish",)),
    _Tool(r"yarn\.lock", "", ("yarn test", "yarn run test"), ("yarn publish", "yarn npm publish")),
    _Tool(r"bun\.lockb?", "", ("bun test",), ("bun publish",)),
    _Tool(r"package\.json", r'"@changesets/cli"\s*:', final=("changeset publish",)),
    _Tool(
        r"schema\.prisma",
        final=("prisma migrate reset", "prisma db push --force-reset", "prisma db push --accept-data-loss"),
    ),
    _Tool(r"package\.json", r'"supabase"\s*:', final=("supabase db reset",)),
    _Tool(r"Cargo\.toml", "", ("cargo test",), ("cargo publish",)),
    _Tool(r"Cargo\.toml", r"\bsqlx\b", final=("sqlx database drop", "sqlx database reset")),
    _Tool(r"diesel\.toml", final=("diesel database reset",)),
    _Tool(r"go\.mod", tests=("go test",)),
    _Tool(r"Gemfile", r"rspec", tests=("rspec", "bin/rspec")),
    _Tool(r"Gemfile", r"\brails\b", ("rails test", "bin/rails test"), _RAILS),
    _Tool(r".*\.gemspec", final=("gem push",)),
    _Tool(r"artisan", "", ("php artisan test",), ("php artisan migrate:fresh", "php artisan db:wipe")),
    _Tool(r"pom\.xml", "", ("mvn test",), ("mvn deploy",)),
    _Tool(r"gradlew", "", ("./gradlew test",), ("gradlew publish",)),
    _Tool(r"Makefile", r"(?m)^test:", tests=("make test",)),
    _Tool(
        r"(docker-)?compose\.ya?ml",
        final=("docker compose down -v", "docker compose down --volumes", "docker volume rm"),
    ),
    _Tool(r".*\.tf", final=("terraform apply", "terraform destroy")),
)


class Survey(NamedTuple):
    test_folders: list[str]  # from the root, each with its `/`
    test_patterns: list[str]
    docs_folders: list[str]
    a_test: str | None
    a_source: str | None
    test_commands: list[str]
    final_commands: list[str]
    secrets: list[str]  # as entries of `deny.read`


def of(root: str) -> Survey:
    try:
        paths = [path for path in project_files(root).paths if not re.search(_NOT_OURS, path)]
    except ProgramFailed:
        paths = []
    paths.sort(key=lambda path: path.count("/"))
    tests = _folders(root, paths, _TEST_FOLDERS.split(), anywhere=ONLY_FOR_TESTS)
    docs = _folders(root, paths, _DOCS_FOLDERS.split())
    others = [path for path in paths if not path.startswith((*tests, *docs))]
    others += [path.replace("go.mod", "a_test.go") for path in others]  # Go has no other place for them
    patterns = [each for each in _TEST_FILES if any(re.search(each, path) for path in others)]

    def is_test(path: str) -> bool:
        return path.startswith(tuple(tests)) or any(re.search(each, path) for each in patterns)

    code = [path for path in paths if re.search(_SOURCE, path) and not path.startswith(tuple(docs))]
    code.sort(
        key=lambda path: posixpath.basename(path).startswith(("_", "conftest"))
    )  # these make poor examples
    sources = sorted((path for path in code if not is_test(path)), key=lambda path: "/" not in path)
    tools = [tool for tool in _TOOLS if _is_used(tool, root, paths)]
    return Survey(
        test_folders=tests,
        test_patterns=patterns,
        docs_folders=docs,
        a_test=next(filter(is_test, code), None),
        a_source=next(iter(sources), None),
        test_commands=[command for tool in tools for command in tool.tests],
        final_commands=[command for tool in tools for command in tool.final],
        secrets=list(_secrets(root)),
    )


def _folders(
    root: str, paths: Sequence[str], names: Sequence[str], anywhere: Sequence[str] = ()
) -> list[str]:
    """Return the outermost folders that have one of some names. One at the root counts even if it is empty."""
    manifests = (path.rpartition("/") for path in paths)
    packages = {"", *(folder + slash for folder, slash, name in manifests if re.fullmatch(_MANIFESTS, name))}
    named = re.compile(rf"(?i)((?:[^/]+/)*?)({'|'.join([*names, *anywhere])})/")
    at_root = (f"{name}/" for name in os.listdir(root) if os.path.isdir(os.path.join(root, name)))
    found = filter(None, map(named.match, (*paths, *at_root)))
    return sorted({each[0] for each in found if each[1] in packages or each[2] in anywhere})


def _is_used(tool: _Tool, root: str, paths: Sequence[str]) -> bool:
    named = [path for path in paths if re.fullmatch(tool.file, posixpath.basename(path))]
    for path in named[:_MANIFESTS_READ]:
        with suppress(OSError):
            if re.search(tool.text, decode(disk.read(os.path.join(root, path), _MANIFEST_BYTES)).text):
                return True
    return False


def _secrets(root: str) -> Iterator[str]:
    """Yield entries for the usual secrets. What is committed is no secret, and tests may need it."""
    tracked = repository.tracked(root)
    names = {posixpath.basename(path) for path in tracked}
    if ".env" not in names and not os.path.isdir(os.path.join(root, ".env")):  # a virtual environment
        yield ".env"
    if ".envrc" not in names and os.path.exists(os.path.join(root, ".envrc")):
        yield ".envrc"
    yield ".env.*"
    shared = (name for name in names if re.fullmatch(r"\.env\.[\w.-]+", name))
    yield from (f"!{name}" for name in sorted({".env.example", *shared}))
    for ending in (".pem", ".key"):
        if not any(path.endswith(ending) and "/" not in path for path in tracked):
            yield f"/*{ending}"
    if os.path.isdir(os.path.join(root, "secrets")) and not any(
        path.startswith("secrets/") for path in tracked
    ):
        yield "/secrets/"
