import re
from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from drf_spectacular.generators import EndpointEnumerator

from analysis.models.results import Run
from analysis.publishing import publications
from analysis.runs import scoring
from surveys.accounts import teams
from surveys.api import limits
from surveys.importing import batches
from surveys.instruments.schema import Instrument
from surveys.models import Role
from surveys.models.tokens import ApiToken
from surveys.studies import library
from tests.factories import make_study, make_team
from tests.program import Program, content, refusal

PUBLIC = ("/api/v1/schema/", "/api/v1/docs/")
OPERATIONS = [
    (method, path)
    for path, _, method, _ in EndpointEnumerator().get_api_endpoints()
    if path.startswith("/api/v1/") and path not in PUBLIC
]


def addresses(parts):
    for method, path in OPERATIONS:
        yield method, re.sub(r"(\w+)/\{\w+\}", lambda match: f"{match[1]}/{parts[match[1]]}", path)


def everything():
    models = [model for model in apps.get_models() if model._meta.app_label in ("surveys", "analysis")]
    return {model: list(model.objects.order_by("pk").values()) for model in models if model is not ApiToken}


def test_every_operation_keeps_to_its_token(stocked, team, program, owner_client):
    study, parts = stocked
    parts["publications"] = publications.preview(study).pk
    reader = Program(team, can_write=False, maker=program.maker)
    # The same person makes this one, so only the token's team keeps it out.
    elsewhere = make_team("Elsewhere")
    elsewhere.memberships.create(user=program.maker, role=Role.OWNER)
    outsider, own = Program(elsewhere, maker=program.maker), make_study(elsewhere)
    before = everything()
    assert len(OPERATIONS) > 30

    for method, address in addresses(parts):
        assert refusal(owner_client.generic(method, address)) == (401, "not_authenticated"), address
        if method != "GET":
            assert refusal(reader.send(method, address, {})) == (403, "read_only"), address
        answer = outsider.send(method, address, {})
        assert b"secret" not in content(answer).lower(), address
        if study.slug in address or address.endswith(f"instruments/{parts['instruments']}/"):
            assert refusal(answer) == (404, "not_found"), address
        if re.search(r"/(responses|imports|prepared|runs|publications)/\w", address):
            through_own_study = outsider.send(method, address.replace(study.slug, own.slug), {})
            assert refusal(through_own_study) == (404, "not_found"), address
    assert everything() == before

    for method, address in addresses(parts):
        if method == "GET":
            answer = reader.get(address)
            assert (answer.status_code, answer["Cache-Control"]) == (200, "no-store"), address
            text, person = content(answer), study.participants.get()
            for private in ("secret-person", "secret@example.org", person.key, study.pilot_key, study.kiosk_key):
                assert private.encode() not in text, address


def test_a_token_is_stored_only_as_a_hash(program):
    assert program.secret[15:] not in str(list(ApiToken.objects.values()))
    assert program.get("").json() == {"team": "Lending", "name": program.name, "can_write": True, "expires_at": None}


@pytest.mark.parametrize("header", ["Bearer", "Bearer a b", "Bearer é", "Bearer {key}", "Basic {secret}", "{secret}"])
def test_a_malformed_header_is_refused(program, client, header):
    header = header.format(secret=program.secret, key=program.secret[:15])
    answer = client.get("/api/v1/studies/", headers={"Authorization": header})
    assert (refusal(answer)[0], answer["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_lasts_only_while_its_maker_is_a_researcher(team, owner, program):
    member = team.memberships.get(user=program.maker)
    assert program.get("studies/").status_code == 200
    teams.set_role(member, Role.VIEWER, owner)
    assert refusal(program.get("studies/")) == (401, "authentication_failed")
    teams.set_role(member, Role.RESEARCHER, owner)
    assert refusal(program.get("studies/")) == (401, "authentication_failed")
    teams.remove(member, owner)
    team.memberships.create(user=program.maker, role=Role.OWNER)
    assert refusal(program.get("studies/")) == (401, "authentication_failed")


def test_a_token_ends_with_its_term_or_its_makers_account(team, program):
    dated = Program(team, days=30)
    with time_machine.travel(timezone.now() + timedelta(days=29)):
        assert dated.get("studies/").status_code == 200
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        assert "expired" in dated.get("studies/").json()["error"]["message"]
    program.maker.is_active = False
    program.maker.save()
    assert refusal(program.get("studies/"))[0] == 401


def test_each_token_has_its_own_rate_and_seldom_writes(team, study, program, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 100)
    with time_machine.travel("2027-03-01T12:00:15Z", tick=False) as clock:
        with CaptureQueriesContext(connection) as queries:
            assert {program.get("").status_code for _ in range(100)} == {200}
        assert len(queries) <= 105
        answer = [program.get("") for _ in range(25)][-1]
        assert (refusal(answer), answer["Retry-After"]) == ((429, "throttled"), "45")

        other = Program(team)
        files = [other.get(f"studies/{study.slug}/downloads/study.yaml").status_code for _ in range(3)]
        assert files == [200, 200, 429]
        clock.shift(45)
        assert program.get("").status_code == 200


def test_a_list_takes_as_many_queries_for_three_rows_as_for_one(team, study, program, answers_file):
    def add(number):
        make_study(team)
        items = [{"id": "a", "text": "Item"}]
        library.save(team, Instrument.parse({"name": f"Own {number}", "scale": {1: "No", 2: "Yes"}, "items": items}))
        program.submit(study, platform_id=f"user-{number}")
        scoring.score_study(study.pk)
        Run.objects.create(study=study, number=number, seed=1)
        batches.upload(study, answers_file(), "test")

    def measure(address):
        program.get(address)
        with CaptureQueriesContext(connection) as queries:
            rows = program.get(address).json()["results"]
        return len(rows), len([query for query in queries if query["sql"].startswith("SELECT")])

    own = ("responses/?platform_ids=true", "scores/", "runs/", "imports/")
    lists = ["studies/", "instruments/", *(f"studies/{study.slug}/{name}" for name in own)]
    add(1)
    few = [measure(address) for address in lists]
    add(2), add(3)
    assert [measure(address) for address in lists] == [(rows + 2, queries) for rows, queries in few]
