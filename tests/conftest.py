import random

import pytest
from hypothesis import HealthCheck, settings

from tests.support.client import Client
from tests.support.runs import Runs
from tests.support.shared import CORPUS, NO_CORPUS
from tests.support.site import IS_WINDOWS, Site, commit_all

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("stress", settings.get_profile("quick"), max_examples=3_000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture
def site(request, tmp_path, monkeypatch):
    is_installed = request.config.getoption("--installed") or request.node.get_closest_marker("installed")
    with Site(tmp_path, forks=not is_installed) as made:
        for name in made.environment.keys() & {"HOME", "USERPROFILE", "APPDATA", "AGENT_MODES_HOME"}:
            monkeypatch.setenv(name, made.environment[name])
        yield made


@pytest.fixture
def chance(request):
    """Random numbers that are the same in every run, unless `make stress` gives a seed."""
    return random.Random(int(request.config.getoption("--hypothesis-seed") or 0))


@pytest.fixture
def runs(site):
    site.write("src/app.py", "original\n")
    commit_all(site.root)
    made = Runs(site)
    yield made
    for run in site.json("run", "list").get("runs", ()):
        if run["status"] in ("queued", "running", "waiting"):
            site.run("run", "pause", run["id"])


@pytest.fixture
async def connect(site):
    """Starts a real server for each call."""
    clients = []

    async def start(*arguments, **options):
        clients.append(await Client.start(site, *arguments, **options))
        return clients[-1]

    yield start
    for client in clients:
        await client.stop()


@pytest.fixture
async def client(connect):
    return await connect()


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="for CI, which installs all that tests need")
    parser.addoption("--installed", action="store_true", help="start the installed program, never a fork")


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not item.get_closest_marker("posix" if IS_WINDOWS else "windows")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lacks_public_data = CORPUS is None and NO_CORPUS in str(report.longrepr)
    if report.skipped and item.config.getoption("--fail-on-skip") and not lacks_public_data:
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
