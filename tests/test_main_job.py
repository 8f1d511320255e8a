"""The whole job, with real workers in their own processes."""

import csv
import os
import re
from urllib.parse import urlsplit

import pytest
import requests
from django.db import connection

from analysis.models.results import Score
from tests.config.operations.test_serve import eventually
from tests.factories import make_study
from tests.installation import Installation
from tests.mailbox import free_port
from tests.shared import shared_file
from tests.visitor import arrive


@pytest.fixture
def start(tmp_path):
    installation, started = Installation(tmp_path / "data"), []

    def start(*arguments, **environment):
        started.append(installation.start(*arguments, **environment))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def test_from_signing_in_to_reading_the_score(start, browser):
    site = f"http://127.0.0.1:{free_port()}"
    server = start("serve", "--port", urlsplit(site).port)
    password = next(found[1] for line in server.stdout if (found := re.search(r"Password: (\w+)", line)))
    eventually(lambda: requests.get(f"{site}/healthz").ok)

    researcher = browser.new_page()
    researcher.goto(site)
    researcher.get_by_label("Mail address or user name").fill("admin")
    researcher.get_by_label("Password").fill(password)
    researcher.get_by_role("button", name="Sign in").click()
    researcher.get_by_role("link", name="New study").click()
    researcher.get_by_label("Title").fill("Loans")
    researcher.get_by_label("Consent text").fill("We store your answers.")
    for number, name in enumerate(["Clear", "Vague"]):
        researcher.get_by_label("Name", exact=True).nth(number).fill(name)
        researcher.get_by_label("What participants read").nth(number).fill("The assistant answers.")
    researcher.get_by_role("button", name="Create study").click()
    researcher.get_by_role("button", name="Open the study").click()
    link = researcher.get_by_label("Link for participants").input_value()
    researcher.get_by_role("link", name="Results").click()

    participant = browser.new_page()
    participant.goto(link)
    participant.get_by_role("button", name="I agree").click()
    participant.get_by_role("button", name="Continue").click()
    for number in range(1, 19):
        label = "Strongly Disagree" if number in (1, 10, 15) else "Somewhat Agree"
        participant.get_by_role("group").nth(number - 1).get_by_label(label).check()
    participant.get_by_role("button", name="Finish").click()
    participant.get_by_text("Your answers have been saved").wait_for()

    # Engagement is 1 and the other three dimensions 4, so the system score is 3.25. The page is not reloaded.
    researcher.get_by_text("3.25").first.wait_for(timeout=60_000)


def test_the_sse_authors_responses_through_the_pages_and_a_worker_on_redis(postgresql, start):
    if not (redis := os.environ.get("REDIS_URL")):
        pytest.skip("needs Redis: set REDIS_URL")
    with shared_file("reference/sse/study.csv").open() as file:
        people = list(csv.DictReader(file))
    with shared_file("scales/sse.csv").open(encoding="utf-8") as file:
        factors = {"Utility": 0.997, "Roadblocks": -0.944}
        weights = {f"sse_{row['item']}": factors[row["factor"]] * float(row["weight"]) for row in csv.DictReader(file)}
    address = urlsplit(os.environ["DATABASE_URL"])
    services = {
        "DATABASE_URL": f"postgres://{address.netloc}/{connection.settings_dict['NAME']}?{address.query}",
        "REDIS_URL": redis,
    }
    start("worker", **services), start("beat", **services)

    study = make_study(questionnaires=[{"instrument": "sse", "order": "random"}])
    for person in people:
        arrive(study, f"?id={person['participant']}").agree().post().post(**{item: person[item] for item in weights})
    eventually(lambda: Score.objects.count() == 100)

    scores = dict(Score.objects.values_list("response__participant__platform_id", "person"))
    for person in people:
        raw = sum(weight * int(person[item]) for item, weight in weights.items())
        assert scores[person["participant"]] == pytest.approx((raw + 61.521178) / (31.670090 + 61.521178), abs=1e-7)
    bars = [scores[person["participant"]] for person in people if person["condition"] == "BARS"]
    assert sum(bars) / 44 == pytest.approx(0.665782, abs=1e-6)
