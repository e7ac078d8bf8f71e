import pytest

from tests.support.site import commit_all, edit, mode


@pytest.fixture
def project(site):
    """A repository in a mode that may edit only `tests/`, and says nothing of confinement."""
    for name in ("src/app.py", "tests/test_app.py", "README.md"):
        site.write(name, "original = 1\n")
    site.write(".gitignore", ".env\n")
    site.write(".env", "KEY=hidden_value\n")
    site.write(site.home / ".bashrc", "original=1\n")
    site.write(site.home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
    site.project_modes(mode("tester", "read", edit("^tests/"), "command"), mode("runner", "read", "command"))
    commit_all(site.root)
    site.run("switch", "tester")
    return site
