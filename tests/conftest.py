import shutil
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, connections
from hypothesis import settings

from surveys.models import Role
from tests.factories import make_member, make_study, make_team
from tests.program import XEQ, Program
from tests.racing import Race

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


class SkipWithoutPlaywright:
    """Python asks this for a module that it found nowhere else."""

    def find_spec(self, name, *_):
        if name in ("playwright", "axe_playwright_python"):
            pytest.skip("needs Playwright: run `uv sync --all-groups`", allow_module_level=True)


sys.meta_path.append(SkipWithoutPlaywright())


def pytest_collectreport(report):
    """Forget a module that was skipped half-way, so that one which imports from it is skipped too."""
    if report.skipped:
        sys.modules.pop(report.nodeid.removesuffix(".py").replace("/", "."), None)


@pytest.fixture
def team(db):
    return make_team()


@pytest.fixture
def study(team):
    return make_study(team)


@pytest.fixture
def owner(team):
    return make_member(team, Role.OWNER)


@pytest.fixture
def owner_client(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def program(team):
    return Program(team)


@pytest.fixture
def answers_file():
    def file(*rows, name="answers.csv"):
        lines = [",".join(XEQ), *(",".join(map(str, row)) for row in rows or [XEQ.values()])]
        return SimpleUploadedFile(name, "\n".join(lines).encode())

    return file


@pytest.fixture
def postgresql(transactional_db):
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL: set DATABASE_URL")


@pytest.fixture(params=["guarded", "control"])
def race(request, transactional_db, monkeypatch):
    """See tests/racing.py. SQLite lets one transaction write at a time, so only PostgreSQL can show a control."""
    if request.param == "control":
        request.getfixturevalue("postgresql")
    race = Race(request.param == "guarded", monkeypatch)
    yield race
    race.restore_constraints()


@pytest.fixture
def browser(monkeypatch):
    """Headless Chromium, for use with `live_server`."""
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    # Playwright runs an event loop in this thread, which Django mistakes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
        # While that loop runs, Django gives this thread connections of its own, which nothing else would close.
        connections.close_all()
