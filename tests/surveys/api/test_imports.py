import json

from surveys.models import AuditEntry, Response
from tests.program import XEQ, faults, refusal
from tests.worker import do_jobs

WITH_A_GAP = [-99, *list(XEQ.values())[1:]]


def after_the_worker(program, answer):
    assert answer.status_code == 202, answer.content
    do_jobs("import", "import removal", "unconfirmed uploads")
    return program.get(answer["Location"]).json()


def test_a_file_is_read_corrected_confirmed_and_undone(study, program, answers_file):
    uploaded = program.upload(study, answers_file(XEQ.values(), WITH_A_GAP), confirm="true")
    address = uploaded["Location"]
    batch = after_the_worker(program, uploaded)
    assert batch["state"] == "ready"
    assert "-99" in batch["summary"]["problems"][0]["cause"]
    assert refusal(program.post(f"{address}confirm/")) == (422, "refused")
    assert refusal(program.post(f"{address}undo/")) == (409, "wrong_state")

    batch = after_the_worker(program, program.send("PUT", f"{address}options/", {"missing": ["-99"]}))
    assert (batch["summary"]["problems"], Response.objects.count()) == ([], 0)
    batch = after_the_worker(program, program.post(f"{address}confirm/"))
    assert (batch["state"], batch["stored"]) == ("done", 2)
    assert program.get(f"studies/{study.slug}/responses/").json()["results"][0]["answers"] == XEQ
    assert program.name in AuditEntry.objects.get(what__startswith="Imported").who

    assert refusal(program.send("DELETE", address)) == (422, "refused")
    assert after_the_worker(program, program.post(f"{address}undo/"))["state"] == "undone"
    assert not Response.objects.exists()


def test_a_confirmed_upload_is_imported_once(study, program, answers_file):
    for _ in range(2):
        options = json.dumps({"missing": ["-99"]})
        file = answers_file(XEQ.values(), WITH_A_GAP)
        after_the_worker(program, program.upload(study, file, options=options, confirm="true"))
        assert Response.objects.count() == 2


def test_an_upload_can_be_discarded(study, program, answers_file):
    address = program.upload(study, answers_file())["Location"]
    assert refusal(program.post(f"{address}confirm/")) == (409, "wrong_state")
    assert program.send("DELETE", address).status_code == 204
    assert not study.imports.exists()


def test_a_bad_upload_is_refused_at_once(study, program, answers_file):
    assert list(faults(program.upload(study, "not a file"))) == ["file"]
    assert refusal(program.upload(study, answers_file(), options="{")) == (400, "parse_error")
    assert refusal(program.upload(study, answers_file(), options='{"colour": 1}')) == (422, "refused")
    assert refusal(program.upload(study, answers_file(), mapping="Unknown")) == (422, "refused")
    assert not study.imports.exists()
