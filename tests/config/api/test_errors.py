import pytest
from django.db import OperationalError

from surveys.api import bodies
from tests.program import Program, faults, refusal

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize("address", ["nothing/", "studies", "studies/x/", "studies/x/nothing/", "studies/%00/", "%0A"])
def test_an_unknown_address_gets_the_one_form(program, address):
    assert refusal(program.get(address)) == refusal(program.post(f"{address}/x/y/", {})) == (404, "not_found")


@pytest.mark.parametrize("address", ["studies/", "schema/", "docs/"])
def test_an_unknown_method_gets_the_one_form(team, address):
    answer = Program(team, can_write=False).send("PATCH", address, {})
    assert refusal(answer) == (405, "method_not_allowed")
    assert "GET" in answer["Allow"]


@pytest.mark.parametrize(
    ("body", "content_type", "expected", "words"),
    [
        ("{", "json", (400, "parse_error"), "not valid JSON"),
        (b'{"title": "\xe9"}', "json", (400, "parse_error"), "UTF-8"),
        ('{"a": 1, "a": 2}', "json", (400, "parse_error"), "'a' is given twice"),
        ('{"a": NaN}', "json", (400, "parse_error"), "NaN"),
        ('{"a": 1e999}', "json", (400, "parse_error"), "infinite"),
        ('{"a": "\\u0000"}', "json", (400, "parse_error"), "null character"),
        ('{"\\ud800": 1}', "json", (400, "parse_error"), "surrogate"),
        ("[" * 30 + "]" * 30, "json", (400, "parse_error"), "20 deep"),
        ("[" * 100_000, "json", (400, "parse_error"), "20 deep"),
        ("[" + "1," * 200_000 + "1]", "json", (413, "too_large"), "200,000 values"),
        (" " * 2_000_001, "json", (413, "too_large"), "2 MB"),
        (ALIASES, "yaml", (413, "too_large"), "200,000 values"),
        ("a: [", "yaml", (422, "refused"), "not valid YAML"),
        ("[]", "json", (422, "refused"), "expected"),
        ("", "json", (422, "refused"), "title: this is required"),
        ("a=1", "x-www-form-urlencoded", (415, "unsupported_media_type"), "application/json or application/yaml"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_body_is_refused_with_its_cause(program, body, content_type, expected, words):
    answer = program.post("studies/", body, content_type=f"application/{content_type}")
    assert refusal(answer) == expected
    assert words in answer.json()["error"]["message"]


def test_an_upload_past_the_limit_is_refused_unread(study, program, answers_file, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_BYTES", 0)
    assert refusal(program.upload(study, answers_file(*[range(10**9, 10**9 + 18)] * 11_000))) == (413, "too_large")


def test_a_bad_query_is_refused(study, program):
    address = f"studies/{study.slug}/responses/"
    assert list(faults(program.get(address, platformid="user-1"))) == ["platformid"]
    assert list(faults(program.get(address, platform_id=""))) == ["platform_id"]
    assert list(faults(program.get(address, wave="first", included="perhaps"))) == ["included", "wave"]
    assert list(faults(program.get(address, cursor="cD1hYmM="))) == ["cursor"]
    assert refusal(program.get(address, cursor="x")) == (404, "not_found")


@pytest.mark.parametrize(
    ("fault", "expected"), [(KeyError, (500, "server_error")), (OperationalError, (503, "unavailable"))]
)
def test_a_fault_gets_the_one_form_and_tells_nothing(study, program, monkeypatch, caplog, fault, expected):
    def fail(_):
        raise fault("private")

    monkeypatch.setattr("surveys.api.views.studies.recent_progress", fail)
    program.client.raise_request_exception = False
    answer = program.get(f"studies/{study.slug}/progress/")
    assert refusal(answer) == expected
    assert "private" in caplog.text
    assert b"private" not in answer.content


def test_what_an_address_would_not_read_is_refused_before_it_acts(study, program):
    address, response = f"studies/{study.slug}/", program.submit(study).json()["id"]
    assert list(faults(program.get("studies/", state="closed"))) == ["state"]
    assert list(faults(program.get(f"{address}results/", condition="Praised"))) == ["condition"]
    assert list(faults(program.get(f"{address}responses/", wave=[1, 2]))) == ["wave"]
    assert list(faults(program.post(f"{address}links/?platform_id=user-1"))) == ["platform_id"]
    assert list(faults(program.post(f"{address}responses/{response}/erase/?wave=2"))) == ["wave"]
    assert list(faults(program.post(f"{address}responses/{response}/erase/", {"wave": 2}))) == ["body"]
    assert list(study.participants.values_list("responses__status", flat=True)) == ["complete"]
    assert program.post(f"{address}close/", {}).status_code == 200


def test_another_version_or_host_name_gets_the_one_form(program):
    assert refusal(program.get("/api/v2/studies/")) == refusal(program.post("/api/studies/", {})) == (404, "not_found")
    assert refusal(program.client.get("/api/v1/", headers={"Host": "other.example"})) == (400, "unknown_host")
