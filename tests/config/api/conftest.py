import pytest

from analysis.exports import delivery
from analysis.publishing import publications
from analysis.runs import runs
from surveys.importing import batches
from surveys.instruments.schema import Instrument
from surveys.models import Contact
from surveys.studies import library
from tests.factories import make_study
from tests.program import XEQ
from tests.worker import do_jobs, do_one_job


@pytest.fixture
def stocked(team, program, answers_file):
    """A study with one of everything that has an address, and the parts of those addresses."""
    page = {"instrument": "xeq", "questions": [{"id": "note", "text": "Anything?", "kind": "text", "optional": True}]}
    study = make_study(team, title="Secret title", questionnaires=[page], system={"name": "Secret", "version": "1"})
    response = program.submit(study, platform_id="secret-person", answers=XEQ | {"note": "Secret note"}).json()
    Contact.objects.create(participant=study.participants.get(), email="secret@example.org", time_zone="UTC")
    items = [{"id": "a", "text": "Secret item"}]
    instrument = library.save(team, Instrument.parse({"name": "Secret", "scale": {1: "No", 2: "Yes"}, "items": items}))
    batch = batches.upload(study, answers_file(name="secret.csv"), "test")
    do_jobs("import", "import removal", "unconfirmed uploads")
    run = runs.up_to_date(study)
    download = delivery.fetch(study, "data.sav", program.maker)
    do_one_job("download")
    ids = {"responses": response["id"], "instruments": instrument.pk, "imports": batch.pk, "prepared": download.pk}
    runs.summary_up_to_date(study)
    ids["systems"] = study.system_version.system_id
    program.get(f"systems/{ids['systems']}/trend/")
    do_jobs("trend")
    ids["comments"] = study.comments.get().pk
    ids["publications"] = publications.preview(study, run).pk
    return study, ids | {"runs": run.number, "studies": study.slug, "downloads": "data.csv", "files": "tables.xlsx"}
