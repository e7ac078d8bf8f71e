"""`init` gives modes under which a project's tests run."""

import json
import os

import pytest

from tests.support.confining import ADVICE, succeeds
from tests.support.site import PATIENCE, commit_all, git
from tests.support.tools import from_system, installed

pytestmark = pytest.mark.posix


def python(site):
    site.write(
        "pyproject.toml", '[build-system]\nrequires = []\n[tool.pytest.ini_options]\npythonpath = ["."]\n'
    )
    site.write("app/one.py", "ONE = 1\n")
    site.write(".env.test", "KEY=shared\n")
    site.write(
        "tests/test_one.py",
        'from app.one import ONE\ndef test():\n    assert ONE and open(".env.test").read()\n',
    )
    site.write(".gitignore", ".env\n__pycache__/\n")
    return "pytest -q", [], ("tests/test_two.py", "app/two.py"), "uv publish"


def typescript(site):
    modules = installed("web/node_modules")
    package = {
        "type": "module",
        "scripts": {"test": "vitest run --globals"},
        "devDependencies": {"vitest": "*"},
    }
    site.write("package.json", json.dumps(package))
    site.write("src/one.ts", "export const one = 1;\n")
    site.write("src/one.test.ts", 'import { one } from "./one";\ntest("one", () => expect(one).toBe(1));\n')
    site.write("prisma/schema.prisma", "")
    site.write(".gitignore", ".env\nnode_modules/\n")
    tools = [modules / ".bin", installed("code-server/bin"), os.path.dirname(from_system("npm"))]
    command = "npm test --offline --no-update-notifier"
    return command, tools, ("src/two.test.ts", "src/two.ts"), "npx prisma migrate reset"


def rust(site):
    site.write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    site.write("src/lib.rs", "pub const ONE: u8 = 1;\n")
    site.write("tests/one.rs", "#[test]\nfn passes() { assert_eq!(app::ONE, 1) }\n")
    site.write(".gitignore", ".env\n/target\nCargo.lock\n")
    return "cargo test --offline", [installed("rust/bin")], ("tests/two.rs", "src/two.rs"), "cargo publish"


@pytest.mark.parametrize("make", [python, typescript, rust])
def test_tests_run_in_each_mode_and_its_limits_hold(site, make):
    command, tools, (test, source), final = make(site)
    site.write("docs/a.md", "")
    site.write(".env", "KEY=hidden\n")
    commit_all(site.root)
    site.run("init")
    commit_all(site.root)
    [file] = site.json("check", "--strict")["files"]
    assert file["diagnostics"] == [] and file["hostLoads"]

    environment = site.environment | {"PATH": os.pathsep.join([*map(str, tools), site.environment["PATH"]])}
    for slug, editable in {"reviewer": [], "tester": [test], "source-only": [source]}.items():
        assert site.verdict("execute_command", command=command, mode=slug) == "ask needs-approval"
        said = succeeds(site, command, "--mode", slug, env=environment, timeout=PATIENCE * 8)
        assert "1 passed" in said and git(site.root, "status", "--short") == ""
        assert ADVICE not in said or 'not allowed to read ".env". The mode' in said  # which Vite finds empty
        paths = (test, source, "docs/a.md", ".env")
        assert [
            path for path in paths if site.decide("write_to_file", path, mode=slug).decision != "deny"
        ] == editable
    for each in (final, "git push -f"):
        assert site.verdict("execute_command", command=each, mode="yolo-mode") == "ask! asked"


@pytest.mark.parametrize(
    "paths",
    [
        [],
        ["a (b): #c/tests/{x}.py", "it's.py"],
        [f"packages/{name}/{each}" for name in "abcdef" for each in ("a.js", "__tests__/a.js", "docs/a.md")],
        ["go.mod", "a.go", "a_test.go", "compose.yaml", "main.tf", "manage.py", "Gemfile", "artisan"],
        [".env/pyvenv.cfg", "Tests/a.swift", "README.md"],
    ],
    ids=["empty", "odd names", "monorepo", "many tools", "virtual environment"],
)
def test_the_file_is_clean_in_any_layout(site, paths):
    for path in paths:
        site.write(path, "rails")
    site.run("init")
    assert site.json("check")["files"][0]["diagnostics"] == []


def test_code_in_a_folder_named_like_tests_or_docs_is_source(site):
    source = ["web/app/docs/page.tsx", "web/app/api/test/route.ts", "internal/spec/spec.go"]
    for path in (*source, "go.mod", "web/package.json", "web/e2e/a.ts", "web/docs/a.txt", "manage.py"):
        site.write(path, "")
    site.run("init")
    paths = [*source, "web/e2e/b.ts", "internal/a_test.go", "web/docs/a.txt"]
    for slug, editable in {"source-only": source, "tester": paths[3:5], "docs-writer": paths[5:]}.items():
        assert [
            path for path in paths if site.decide("write_to_file", path, mode=slug).decision != "deny"
        ] == editable
    assert (
        site.verdict("execute_command", command="docker compose exec web ./manage.py flush") == "ask! asked"
    )
