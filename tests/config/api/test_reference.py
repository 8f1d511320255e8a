import io
import subprocess
import sys

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from surveys.api import limits
from tests.program import Program


def test_the_schema_is_valid_and_generated_without_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


@pytest.fixture
def application():
    """The whole application, kept from closing the test's connection, as Django's own client is."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(
    stocked, program, application, monkeypatch
):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 10**9)
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    _, parts = stocked
    checks, statuses = [not_a_server_error, status_code_conformance, response_schema_conformance], set()

    def exercise(operation, mode, examples):
        @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(mode))
        def call(case):
            # A made-up address ends at a 404, so the real one is tried too.
            steps = operation.path.split("/")
            real = {step[1:-1]: parts[steps[at - 1]] for at, step in enumerate(steps) if step.startswith("{")}
            for address in (case.path_parameters, {name: str(part) for name, part in real.items()}):
                case.path_parameters = address
                answer = case.call(headers={"Authorization": f"Bearer {program.secret}"})
                case.validate_response(answer, checks=checks)
                statuses.add(answer.status_code)

        call()

    operations = [result.ok() for result in schema.get_all_operations()]
    # Those that take something away go last.
    for operation in sorted(operations, key=lambda each: each.path.endswith(("erase/", "close/"))):
        exercise(operation, GenerationMode.POSITIVE, 10 if operation.body else 1)
        if operation.body or operation.query:
            exercise(operation, GenerationMode.NEGATIVE, 5)
    assert {200, 201, 202, 400, 404, 422} <= statuses


def test_the_docs_page_works_offline_and_can_call_the_api(transactional_db, live_server, browser, team):
    page, complaints, fetched = browser.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("request", lambda request: fetched.append(request.url))
    secret = Program(team).secret
    policy = page.goto(f"{live_server.url}/api/v1/docs/").headers["content-security-policy"]
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(secret)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Check a token").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table").get_by_text("Lending").wait_for()
    assert policy.startswith("default-src 'self';")
    assert "script-src" not in policy
    assert complaints == []
    assert all(address.startswith((live_server.url, "data:")) for address in fetched)


CALLS = """
import sys, django
django.setup()
from django.conf import settings
from config.operations.upgrades import upgrade
upgrade()
settings.ALLOWED_HOSTS.append("testserver")
from django.core.files.base import ContentFile
from tests.program import Program
from tests.factories import make_study
study = make_study()
program, here = Program(study.team), f"studies/{study.slug}/"
answers = [program.submit(study), program.upload(study, ContentFile("a,b", "a.csv")), program.post(here + "runs/")]
answers += [program.get(here + name) for name in ("", "responses/", "scores/", "analysis/")]
answers += [program.get(here + "downloads/" + offer["name"]) for offer in program.get(here + "downloads/").json()]
assert all(answer.status_code < 300 for answer in [*answers, program.get("schema/")])
print(sorted({"numpy", "pandas", "scipy", "matplotlib", "celery.app.amqp", "redis"} & set(sys.modules)))
"""


def test_the_api_loads_neither_the_scientific_stack_nor_the_broker(monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert subprocess.check_output([sys.executable, "-c", CALLS], text=True).strip() == "[]"
