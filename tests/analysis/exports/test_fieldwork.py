"""The data of a study that people took through its pages, read by libraries that did not write it."""

import io
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from django.core.management import call_command

from surveys.fieldwork import withdrawal
from surveys.studies import lifecycle
from tests.factories import make_study, set_stimuli
from tests.visitor import Visitor, arrive

START = datetime(2027, 3, 1, 12, tzinfo=UTC)
READERS = {
    ".csv": pd.read_csv,
    ".xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    ".sav": lambda path: pd.read_spss(path, convert_categoricals=False),
}
XEQ = [f"xeq_{number}" for number in range(1, 19)]


@pytest.fixture
def study(team, time_machine):
    time_machine.move_to(START)
    adult = {"id": "adult", "text": "Are you an adult?", "options": ["Yes", "No"], "accept": ["Yes"]}
    recruitment = {"platform": "prolific", "codes": {"complete": "C1A2B3", "screened_out": "S4C5R6"}}
    study = make_study(team, screening=[adult], retest={"waves": 2}, recruitment=recruitment)

    def screened(letter, adult="Yes"):
        return arrive(study, f"?PROLIFIC_PID={letter * 24}").agree().post(adult=adult)

    returning = screened("a").finish()
    screened("b", "No")
    screened("c")
    screened("d").finish()
    withdrawal.erase(study.participants.get(platform_id="d" * 24), "test")
    set_stimuli(study, text="Reworded.")
    screened("e").finish()
    time_machine.move_to(START + timedelta(days=29))
    Visitor(returning.personal_link).post().finish()
    return study


def exported(study, path):
    call_command("export_study", study.slug, out=path, stdout=io.StringIO())
    return READERS[path.suffix](path)


def test_every_status_wave_and_revision_in_every_format(study, tmp_path):
    stored = study.responses.exclude(status="withdrawn").order_by("pk")
    for extension in READERS:
        frame = exported(study, tmp_path / f"data{extension}")
        assert frame["status"].tolist() == ["complete", "screened_out", "started", "complete", "complete"]
        assert frame["included"].astype(str).str.lower().tolist() == ["true", "false", "false", "true", "true"]
        assert (frame["wave"].tolist(), frame["revision"].tolist()) == ([1, 1, 1, 1, 2], [1, 1, 1, 2, 1])
        assert frame["participant"].duplicated().tolist() == [False] * 4 + [True]
        assert frame[XEQ].fillna(0).to_numpy().tolist() == [[row.answers.get(key, 0) for key in XEQ] for row in stored]
        assert frame["xeq_score"].tolist() == pytest.approx(frame[XEQ].mean(axis=1).tolist(), nan_ok=True)
        assert [secret for secret in ("a" * 24, "C1A2B3", "S4C5R6") if secret in frame.to_csv()] == []

        copy = lifecycle.duplicate(study, "test")
        call_command("import_responses", copy.slug, tmp_path / f"data{extension}", stdout=io.StringIO())
        renewed = ["response_source", "revision"]
        again = exported(copy, tmp_path / f"again{extension}")
        pd.testing.assert_frame_equal(again.drop(columns=renewed), frame.drop(columns=renewed))
