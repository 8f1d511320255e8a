import json

from analysis.exports import delivery
from surveys.models import AuditEntry
from tests.factories import add_responses, make_study
from tests.program import content, refusal
from tests.worker import do_jobs, do_one_job, skip_pauses

STARTS = {"pdf": b"%PDF", "html": b"<!", "json": b"{", "sav": b"$FL", "csv": b"\xef\xbb\xbf", "yaml": b"slug:"}
STARTS |= {"xlsx": b"PK", "zip": b"PK", "svg": b"<", "png": b"\x89PNG"}


def test_a_run_is_asked_for_read_pinned_and_downloaded(study, program):
    here = f"studies/{study.slug}"
    add_responses(study, 6)
    assert refusal(program.get(f"{here}/results/")) == (409, "not_ready")
    asked = program.post(f"{here}/runs/")
    assert (asked.status_code, asked.json()["latest_run"], asked.json()["current"]) == (202, None, False)
    do_jobs()
    assert program.get(asked["Location"]).json().items() >= {"latest_run": 1, "current": True, "failure": ""}.items()

    run = program.get(f"{here}/runs/1/").json()
    assert run["results"]["instruments"]["xeq"]["reliability"]["status"] == "ok"
    for name in run["files"][:6]:
        assert content(program.get(f"{here}/runs/1/files/{name}")).startswith(STARTS[name.rpartition(".")[2]])
    assert refusal(program.get(f"{here}/runs/1/files/data.csv")) == (404, "not_found")
    program.post(f"{here}/runs/1/pin/")
    assert [(row["people"], row["pinned"]) for row in program.get(f"{here}/runs/").json()["results"]] == [(6, True)]
    assert program.send("DELETE", f"{here}/runs/1/pin/").json()["pinned"] is False
    log = set(AuditEntry.objects.values_list("what", flat=True))
    assert {"Asked for a run.", "Pinned run 1.", "Unpinned run 1.", "Downloaded report.pdf of run 1."} <= log

    program.submit(study)
    assert program.get(f"{here}/results/").json().items() >= {"people": 6, "current": False}.items()
    do_jobs("scoring")
    skip_pauses("summary")
    assert program.get(f"{here}/results/").json().items() >= {"people": 7, "current": True}.items()
    assert program.get(f"{here}/runs/1/").json()["data_changed"]


def test_a_study_without_a_scale_says_so(team, program):
    study = make_study(team, questionnaires=[{"questions": [{"id": "why", "text": "Why?", "kind": "text"}]}])
    here = f"studies/{study.slug}"
    assert refusal(program.get(f"{here}/results/")) == refusal(program.post(f"{here}/runs/")) == (409, "not_scored")


def test_every_file_can_be_downloaded_and_is_logged(study, program):
    add_responses(study, 6)
    offers = program.get(f"studies/{study.slug}/downloads/").json()
    assert {"report.pdf", "data.sav", "supplement.zip"} <= {offer["name"] for offer in offers}
    for offer in offers:
        address = f"/api/v1/studies/{study.slug}/downloads/{offer['name']}"
        answer = program.client.get(address, headers={"Accept": offer["content_type"]})
        if answer.status_code == 202:
            do_one_job("download")
            answer = program.get(program.get(answer["Location"]).json()["file"])
        assert answer["Content-Type"] == offer["content_type"]
        assert content(answer).startswith(STARTS[offer["name"].rpartition(".")[2]])
        logged = AuditEntry.objects.first()
        assert (logged.what, program.name in logged.who) == (f"Downloaded {offer['title']}.", True)


def test_a_large_download_waits_for_a_worker_and_goes_with_an_erasure(study, program, monkeypatch):
    monkeypatch.setitem(delivery.QUICK_RESPONSES, "data.csv", 1)
    stored = [program.submit(study, platform_id=name) for name in ("user-1", "user-2")]
    waiting = program.get(f"studies/{study.slug}/downloads/data.csv", platform_ids="true").json()
    assert (waiting["state"], waiting["percent"], waiting["file"]) == ("due", 0, None)
    assert "still being prepared" in json.dumps(program.get(waiting["url"] + "file").json())
    do_one_job("download")
    ready = program.get(waiting["url"]).json()
    assert (ready["state"], ready["percent"]) == ("ready", 100)
    assert b"user-2" in content(program.get(ready["file"]))
    program.post(stored[1]["Location"] + "erase/")
    assert refusal(program.get(ready["file"])) == (404, "not_found")
