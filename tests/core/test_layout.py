"""What `docs/architecture.md` promises, beyond the layers that import-linter holds."""

import ast
from graphlib import TopologicalSorter

from lsp_server.agents import NAMES
from tests.support.site import PROJECT

FRONT_ENDS = ("cli", "lsp", "hooks", "mcp", "install", "protocol")


def module_name(path):
    return ".".join(path.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): ast.parse(path.read_bytes()) for path in (PROJECT / "lsp_server").rglob("*.py")}


def imported_by(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_no_import_goes_in_a_circle():
    graph = {name: set(imported_by(tree)) for name, tree in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)  # a circle raises an error


def test_no_agent_is_compared_by_name_outside_its_own_files():
    for name, tree in MODULES.items():
        if name.rpartition(".")[2] in NAMES:
            continue
        for comparison in (node for node in ast.walk(tree) if isinstance(node, ast.Compare)):
            constants = {node.value for node in ast.walk(comparison) if isinstance(node, ast.Constant)}
            assert not constants & set(NAMES), (name, comparison.lineno)


def test_front_ends_do_not_reach_through_to_the_store():
    for name, tree in MODULES.items():
        if name.startswith(tuple(f"lsp_server.{package}" for package in FRONT_ENDS)):
            assert "database" not in {
                node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)
            }, name
