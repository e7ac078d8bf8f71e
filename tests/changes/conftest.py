import pytest

from tests.support.site import commit_all
from tests.support.workers import Worker

LINES = "".join(f"line {number}\n" for number in range(1, 13))


@pytest.fixture
def project(site):
    for name in ("a.py", "b.py", "src/c.py"):
        site.write(name, f"{name}\n{LINES}")
    site.write(".gitignore", "*.log\n.env\nnode_modules/\n")
    commit_all(site.root)
    return site


@pytest.fixture
def one(project):
    return Worker(project, "one")


@pytest.fixture
def two(project):
    return Worker(project, "two")
