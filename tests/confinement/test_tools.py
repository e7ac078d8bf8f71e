"""Ordinary tools work the first time, in a fresh checkout and with an empty home folder."""

import json
import os
import re
import sys
import zipfile

import pytest

from tests.support.confining import ADVICE, is_stopped, succeeds
from tests.support.site import PATIENCE, commit_all, git, worktree
from tests.support.tools import from_system, installed

pytestmark = pytest.mark.posix

BACKEND = """import os, tarfile, zipfile
def build_wheel(folder, *_):
    with zipfile.ZipFile(f"{folder}/app-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("app-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: app\\nVersion: 1\\n")
        wheel.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("app-1.dist-info/RECORD", "")
    return "app-1-py3-none-any.whl"
build_editable = build_wheel
def build_sdist(folder, *_):
    with tarfile.open(f"{folder}/app-1.tar.gz", "w:gz") as archive:
        for name in ("pyproject.toml", "backend.py"):
            archive.add(name, f"app-1/{name}")
    return "app-1.tar.gz"
"""


@pytest.fixture(params=["clone", "worktree", "beside a denied file"])
def fresh(request, project):
    """Commit the project, and return a function that runs commands in a checkout where none has run."""

    def run(*commands, tools):
        commit_all(project.root)
        folder = (
            worktree(project.root, project.base / "tree") if request.param == "worktree" else project.root
        )
        if request.param == "beside a denied file":
            project.settings('deny.read = [".env", "*.pem"]')
        path = os.pathsep.join([*map(str, tools), project.environment["PATH"]])
        options = {"cwd": folder, "env": project.environment | {"PATH": path}, "timeout": PATIENCE * 8}
        said = "".join(succeeds(project, command, **options) for command in (*commands, *commands))
        said = re.sub(r'.*not allowed to read "\.env"\. The mode.*', "", said)  # which Vite finds empty
        assert ADVICE not in said and git(folder, "status", "--short") == ""
        return said

    return run


def test_python(project, fresh):
    test = """import multiprocessing
import pty


def test(tmp_path):
    (tmp_path / "a").touch(), multiprocessing.Lock(), pty.openpty()
"""
    project.write("tests/test_app.py", test)
    project.write(".gitignore", ".env\n__pycache__/\n.coverage\n")
    said = fresh(
        "pytest -q --cov src --cov-report html", "ruff check", "ruff format tests", "mypy src", tools=[]
    )
    assert said.count("1 passed") == 2 and "PytestCacheWarning" not in said


def test_uv(project, fresh):
    project.write("backend.py", BACKEND)
    with zipfile.ZipFile(project.write("wheels/tool-1-py3-none-any.whl", ""), "w") as wheel:
        wheel.writestr("tool/__init__.py", "def main():\n    print(open(__path__[0] + '/ca.pem').read())")
        wheel.writestr("tool/ca.pem", "from the package")
        wheel.writestr("tool/.vscode/settings.json", "{}")
        wheel.writestr("tool-1.dist-info/entry_points.txt", "[console_scripts]\ntool = tool:main")
        wheel.writestr("tool-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tool\nVersion: 1\n")
        wheel.writestr("tool-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tool-1.dist-info/RECORD", "")
    settings = """project = { name = "app", version = "1", dependencies = ["tool"], requires-python = ">=3.11" }
build-system = { requires = [], build-backend = "backend", backend-path = ["."] }
tool.uv = { find-links = ["wheels"], no-index = true }"""
    project.write("pyproject.toml", settings)
    project.write(".gitignore", ".env\n__pycache__/\nuv.lock\n")
    project.environment |= {"UV_PYTHON": sys.executable, "UV_OFFLINE": "1"}
    said = fresh("uv sync && uv run tool", "uv build", tools=[installed("uv/bin")])
    assert said.count("from the package") == 2


def test_node(project, fresh):
    modules = installed("web/node_modules")
    project.write(
        "package.json", json.dumps({"type": "module", "scripts": {"test": "vitest run --coverage"}})
    )
    options = {"outDir": "lib", "incremental": True, "types": [], "lib": ["es5"]}
    project.write("tsconfig.json", json.dumps({"compilerOptions": options, "include": ["src"]}))
    project.write("vitest.config.js", "export default { test: { globals: true } };\n")
    project.write("src/one.ts", "export const one = 1;\n")
    project.write(
        "tests/one.test.ts", 'import { one } from "../src/one";\ntest("one", () => expect(one).toBe(1));\n'
    )
    project.write(".gitignore", ".env\nnode_modules/\ncoverage/\nlib/\n*.tsbuildinfo\n")
    link = f"mkdir -p node_modules && ln -sf {modules}/@vitest node_modules/"
    test = f"{link} && {from_system('npm')} test --offline --no-update-notifier"
    tools = [modules / ".bin", installed("code-server/bin")]
    said = fresh(test, "tsc", "prettier --cache --write tests/one.test.ts", tools=tools)
    assert "1 passed" in said and "one.ts" in said


def test_prettier_and_sed_rewrite_what_matches(project):
    project.write("README.md", "* original\n")
    project.write("src/one.ts", "const one=1")
    prettier = f"{installed('code-server/bin/node')} {installed('web/node_modules/.bin/prettier')}"
    succeeds(project, f"sed -i s/original/new/ README.md && {prettier} --write README.md", "--mode", "plan")
    assert (project.root / "README.md").read_text() == "- new\n"
    assert is_stopped(project, f"{prettier} --write src", "--mode", "plan")


def test_denied_dependencies_can_be_required_but_not_searched(project):
    project.write("node_modules/one/index.js", "console.log('from the package')")
    project.write(".gitignore", "node_modules/\n")
    project.write(".rooignore", "node_modules/\n")
    assert (
        succeeds(project, f"{installed('code-server/bin/node')} -e 'require(\"one\")'")
        == "from the package\n"
    )
    assert "from the package" not in succeeds(project, "grep -r package . | cat")


def test_cargo(project, fresh):
    project.write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/lib.rs", "#[test]\nfn passes() {}\n")
    project.write(".gitignore", ".env\n/target\nCargo.lock\n")
    said = fresh("cargo test --offline", tools=[installed("rust/bin")])
    assert said.count("Compiling") == 1 and said.count("1 passed") == 2


def test_go(project):
    project.write("go.mod", "module app\n\ngo 1.21\n")
    project.write("src/app_test.go", 'package app\n\nimport "testing"\n\nfunc TestPasses(t *testing.T) {}\n')
    environment = project.environment | {"PATH": f"{installed('go-nocgo/bin')}:{project.environment['PATH']}"}
    said = succeeds(project, "go test ./... && go test ./...", env=environment, timeout=PATIENCE * 8)
    assert "(cached)" in said and ADVICE not in said
