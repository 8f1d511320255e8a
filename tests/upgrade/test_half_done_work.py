"""Work that the release's workers were in the middle of becomes jobs. `test_upgrade` follows work that was only due."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.installation import Installation

HALF_DONE = """
UPDATE surveys_importbatch SET state = 'storing', held_until = '2100-01-01' WHERE state = 'queued';
UPDATE surveys_collection SET state = 'reading';
UPDATE surveys_study SET screening_due = true WHERE slug = 'loans';
UPDATE analysis_development SET asked = done + 1;
UPDATE analysis_job SET due_since = '2020-01-01', swept_to = 7, changes = 1234
    WHERE study_id = (SELECT id FROM surveys_study WHERE slug = 'loans');
"""
RETRIED = "SELECT message_id, {}.attempts FROM surveys_invitation AS invitation {} ORDER BY message_id"


def test_half_done_work_is_carried_over(tmp_path):
    installation = Installation(tmp_path / "data")
    installation.load_release(Path(__file__).parent / "0.1.0")

    def query(statement):
        with closing(sqlite3.connect(installation.folder / "clarimeter.sqlite3")) as database:
            return database.execute(statement).fetchall()

    with closing(sqlite3.connect(installation.folder / "clarimeter.sqlite3")) as database:
        database.executescript(HALF_DONE)
    retried = query(RETRIED.format("invitation", "WHERE state = 'waiting' AND attempts > 0"))
    installation.run("setup")

    due = {kind for (kind,) in query("SELECT kind FROM surveys_job WHERE due_at IS NOT NULL AND lease IS NULL")}
    assert due >= {"import", "collection", "rescreening", "scale building", "summary", "validation", "download"}
    assert (1234, 7) in query("SELECT changes, swept_to FROM analysis_scoringstate")
    with_jobs = "JOIN surveys_job AS job ON job.kind = 'retest mail' AND job.key = invitation.id"
    assert query(RETRIED.format("job", with_jobs)) == retried != []
