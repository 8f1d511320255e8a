import json
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from surveys.instruments.catalogue import builtin
from surveys.instruments.scoring import formulas
from surveys.models import Role
from tests.factories import make_member, make_study, make_team
from tests.shared import shared_file
from tests.surveys.importing.files import SUS, TLX, XEQ, as_csv, as_xlsx
from tests.worker import do_jobs

TYPED = "input:not([type=checkbox], [type=radio])"


class Screen:
    """The import's page, worked as a browser would: controls are found by their labels."""

    def __init__(self, client, study, data, **upload):
        file = SimpleUploadedFile("answers.csv", as_csv(data) if isinstance(data, list) else data)
        self.client = client
        self.url = client.post(reverse("admin:study_imports", args=[study.pk]), {"file": file, **upload}).url
        self.load()

    def load(self):
        do_jobs("import", "import removal", "unconfirmed uploads")
        self.page = BeautifulSoup(self.client.get(self.url).content, "html.parser")
        self.text = " ".join(self.page.get_text(" ").split())

    def press(self, action, choices=()):
        form = self.page.select_one(f".cm-page button[value={action}]").find_parent("form")
        data = {control["name"]: control.get("value", "") for control in form.select(TYPED)}
        data |= {box["name"]: box.get("value", "on") for box in form.select("input[checked]")}
        for select in form.select("select"):
            data[select["name"]] = (select.select_one("[selected]") or select.option)["value"]
        for label, value in dict(choices).items():
            target = next(tag["for"] for tag in form.select("label[for]") if tag.get_text().strip().startswith(label))
            data[form.find(id=target)["name"]] = value
        self.posted = data | {"action": action}
        answer = self.client.post(self.url, self.posted, follow=True)
        self.told = " ".join(BeautifulSoup(answer.content, "html.parser").get_text(" ").split())
        if action != "discard":
            self.load()


CORRECTIONS = {
    **{name: {} for name in ("clean.csv", "qualtrics_text.csv", "qualtrics_utf16.tsv", "google_forms.csv")},
    **{name: {} for name in ("microsoft_forms.xlsx", "limesurvey.csv", "surveymonkey.csv", "excel_titled.csv")},
    "spss_agree_first.sav": {},
    "qualtrics_recoded.csv": {"6": 2, "2": 3, "3": 4, "4": 5},
    "bare_numbered.csv": {"First column": "Q2", "Last column": "Q19"},
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_every_export_through_the_admin(owner_client, study, name):
    screen = Screen(owner_client, study, shared_file(f"exports/{name}").read_bytes())
    assert bool(screen.page.select("button[value=import]")) != bool(CORRECTIONS[name])
    screen.press("check", {"Group": "Team", **CORRECTIONS[name]})
    assert not study.responses.exists()
    screen.press("import")
    for team, score in json.loads(shared_file("exports/expected.json").read_text())["system_score_by_team"].items():
        rows = study.responses.filter(included=True, group__name=team)
        assert sum(formulas(XEQ).system.apply(row.answers) for row in rows) / 12 == pytest.approx(score)
    assert not study.imports.get().file


@pytest.mark.parametrize(
    ("name", "instrument", "size", "score"),
    [
        ("exports/real_sus.csv", "sus", 30, 71.667),
        ("exports/real_tlx.csv", "rtlx-100", 30, 13.833),
        ("reference/sse/questionnaire_responses.csv", "sse", 100, 0.538),
    ],
)
def test_real_files_through_the_admin(owner_client, team, name, instrument, size, score):
    study = make_study(team, questionnaires=[instrument])
    Screen(owner_client, study, shared_file(name).read_bytes()).press("import")
    scores = [formulas(builtin(instrument)).system.apply(row.answers) for row in study.responses.filter(included=True)]
    assert (len(scores), round(sum(scores) / size, 3)) == (size, score)


def test_a_doubted_column_can_be_accepted(owner_client, team):
    study = make_study(team, questionnaires=["sus"])
    wording = [item.text.replace("unnecessarily complex", "more complex than needed") for item in SUS.items]
    screen = Screen(owner_client, study, [SUS.item_ids, wording, ['{"ImportId":"x"}'] * 10, [4] * 10])
    assert "'sus_2' asks" in screen.text and not screen.page.select("button[value=import]")
    screen.press("check")
    screen.press("import")
    assert study.responses.get().answers == dict.fromkeys(SUS.item_ids, 4)


def test_a_change_is_shown_before_it_is_imported_and_undo_takes_it_back(owner_client, team):
    study = make_study(team, questionnaires=["rtlx"])
    screen = Screen(owner_client, study, [[item.label for item in TLX.items], [2] * 6])
    screen.press("import", {"Performance": "turned"})
    assert "Nothing is imported yet" in screen.told
    screen.press("import")
    owner_client.post(screen.url, screen.posted)
    do_jobs("import", "import removal", "unconfirmed uploads")
    assert study.responses.get().answers == dict.fromkeys(TLX.item_ids, 2) | {"tlx_performance": 18}
    screen.press("undo")
    assert "was undone" in screen.text
    assert not study.responses.exists()


def test_performance_keeps_its_stated_direction_when_the_scale_is_turned(owner_client, team):
    study = make_study(team, questionnaires=["rtlx"])
    screen = Screen(owner_client, study, [TLX.item_ids, [2] * 6])
    screen.press("check", {"The file's numbers": "turned"})
    screen.press("import")
    assert study.responses.get().answers == dict.fromkeys(TLX.item_ids, 18) | {"tlx_performance": 2}


def test_a_saved_mapping_reads_the_next_file(owner_client, team):
    study, headers = make_study(team, questionnaires=["sus"]), [f"Q{n}" for n in range(2, 12)]
    screen = Screen(owner_client, study, [headers, ["gut"] + [1] * 9])
    screen.press("check", {"First column": "Q2", "Last column": "Q10"})
    assert "there must be 10 columns" in screen.told
    screen.press("check", {"First column": "Q2", "Last column": "Q11"})
    screen.press("check", {"gut": 5, "Save this": "Lab"})
    screen.press("discard")
    Screen(owner_client, study, [headers[::-1], [2] * 9 + ["Gut"]], mapping="Lab").press("import")
    assert study.responses.get().answers == dict.fromkeys(SUS.item_ids, 2) | {"sus_1": 5}


def test_a_saved_mapping_is_replaced_only_on_request(owner_client, team):
    screen = Screen(owner_client, make_study(team, questionnaires=["sus"]), [SUS.item_ids, [2] * 10])
    screen.press("check", {"Save this": "Lab"})
    first = team.mappings.get().options
    screen.press("check", {"Save this": "lab", "2": 3})
    assert "already has a mapping 'lab'" in screen.told and "Replace the team's mapping" in screen.told
    assert team.mappings.get().options == first
    owner_client.post(screen.url, screen.posted | {"replace": "on"})
    assert team.mappings.get().options["points"] == {"sus": {"2": 3}}


def test_remapped_values_turn_with_the_rest(owner_client, study):
    screen = Screen(owner_client, study, [XEQ.item_ids, [1, 6, 2, 3, 4] * 3 + [1] * 3])
    screen.press("check", {"6": 2, "2": 3, "3": 4, "4": 5})
    screen.press("check", {"The file's numbers": "turned"})
    screen.press("import")
    assert [study.responses.get().answers[f"xeq_{n}"] for n in range(1, 6)] == [5, 4, 3, 2, 1]


def test_the_screen_asks_which_sheet_and_which_copy(owner_client, team):
    study = make_study(team, questionnaires=["sus"])
    data = as_xlsx(A=[SUS.item_ids, [1] * 10], B=[SUS.item_ids * 2, [2] * 10 + [4] * 10])
    screen = Screen(owner_client, study, data)
    screen.press("check", {"Sheet": "B"})
    assert "sus appears 2 times" in screen.text
    screen.press("check", {"Which copy": 2})
    screen.press("import")
    assert study.responses.get().answers == dict.fromkeys(SUS.item_ids, 4)


def test_a_file_that_cannot_be_read_says_why_and_is_not_kept(owner_client, study):
    assert "not a CSV" in Screen(owner_client, study, b"%PDF-1.7").text
    assert not study.imports.get().file


def test_a_files_text_stays_text(owner_client, study):
    screen = Screen(owner_client, study, [[*XEQ.item_ids, "<img id=x>"], ["&lt;<img id=x", *[1] * 18]])
    assert "<img id=x>" in screen.text
    assert not screen.page.select("img#x")


def test_only_the_teams_researchers_reach_an_import(owner_client, study, team):
    screen = Screen(owner_client, study, [XEQ.item_ids, [1] * 18])
    outsider, batch = make_member(other := make_team("Other")), study.imports.get()
    borrowed = reverse("admin:study_import", args=[make_study(other).pk, batch.pk])
    for user, url in ((make_member(team, Role.VIEWER), screen.url), (outsider, screen.url), (outsider, borrowed)):
        owner_client.force_login(user)
        assert owner_client.get(url).status_code == owner_client.post(url, {"action": "discard"}).status_code == 404
    assert study.imports.exists()


def test_the_screens_and_the_task_load_no_scientific_stack():
    code = "import django, sys; django.setup(); import surveys.admin.imports; "
    code += "print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
