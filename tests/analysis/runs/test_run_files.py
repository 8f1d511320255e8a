import json

from bs4 import BeautifulSoup

from analysis.runs import runs
from surveys.definitions.settings import Analysis
from tests.analysis.comments.writers import commented_study
from tests.factories import add_responses


def test_a_pinned_run_shows_its_settings_and_gives_its_own_files(team, owner_client):
    def page(address):
        return BeautifulSoup(owner_client.get(f"/admin/studies/{study.pk}/{address}").text, "html.parser")

    def which_run():
        return " ".join(page("downloads/").select_one("#which-run").text.split())

    study = commented_study(team)
    add_responses(study, 4)
    runs.change_settings(study, Analysis(seed=7, signed_rank=True), ["Seed"], "test")
    runs.pin(runs.up_to_date(study), True, "test")
    assert which_run().startswith("These give run 1, of ")
    add_responses(study, 2, seed=1)
    assert which_run().startswith("The study has changed since run 1")
    assert page("validation/").select("#results-runs td")[-1].text == "Add the SSE paper's signed-rank test; Seed: 7"

    file = owner_client.get(page("validation/runs/1/").find("a", string="JSON")["href"])
    assert f"{study.slug}-run-1-results.json" in file["Content-Disposition"]
    assert json.loads(file.getvalue())["instruments"]["clear"]["n"]["complete"] == 4
