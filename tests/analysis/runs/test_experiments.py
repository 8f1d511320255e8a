"""A study's design chooses its analysis. Expected values come from pingouin and scipy on the stored answers."""

from statistics import fmean

import pandas as pd
import pingouin
import pytest
from django.urls import reverse
from scipy import stats

from analysis.models.development import Development
from analysis.models.results import Summary
from analysis.reports.formats.text import to_text
from analysis.reports.sections import apa
from analysis.runs import runs
from analysis.runs.sources import AnalysisInput
from analysis.scale_building.computing import compute
from surveys.fieldwork.exclusions import override
from surveys.fieldwork.withdrawal import erase
from surveys.models import Block, Study, Trial
from surveys.refusal import Refusal
from tests.analysis.experiments import AGE, MISLEADING, MIXED, add_people, from_template, make_experiment, scale
from tests.factories import add_responses, edit_study, editing, make_study
from tests.surveys.fieldwork.cases import load, loans

pytestmark = pytest.mark.usefixtures("undrawn")


def long(study, name):
    """A row per block of a scale, worked out from the stored answers."""
    rows = []
    for block in Block.objects.filter(response__study=study).select_related("response__condition"):
        if own := [value for key, value in block.answers.items() if key.startswith(name)]:
            response = block.response
            about = {"person": response.pk, "model": str(response.condition), "position": block.position}
            rows.append({"y": fmean(own), **about, **block.levels, **response.answers})
    return pd.DataFrame(rows)


def score_effects(snapshot, name):
    return snapshot.results["instruments"][name]["effects"]["score"]


def test_each_scale_is_tested_over_its_own_variables_with_people_counted_once(team):
    study = make_experiment(team)
    add_people(study, 36)
    summary = runs.summary_up_to_date(study)
    for name, within in (("clear", "style"), ("trust", "occasion")):
        rows, found = long(study, name), score_effects(summary, name)
        expected = pingouin.mixed_anova(rows, dv="y", within=within, between="model", subject="person")
        assert [term["f"] for term in found["terms"].values()] == pytest.approx(list(expected["F"]))
        assert list(found["terms"]) == ["model", within, f"model:{within}"]
        assert found["terms"][within]["clear"]
        overall, means = summary.results["instruments"][name]["scores"]["overall"], rows.groupby("person").y.mean()
        assert (overall["n"], overall["mean"], overall["sd"]) == pytest.approx((36, means.mean(), means.std()))
    clear = score_effects(summary, "clear")
    assert [list(levels) for levels in clear["means"].values()] == [["weak", "strong"], ["plain", "why", "how"]]
    assert clear["order"]["df"] == 34 * 2 - 1
    assert summary.results["design"] == {"between": ["model"], "within": ["style", "occasion"], "covariates": []}
    assert summary.results["instruments"]["taste"]["effects"] == {}
    assert summary.people == 36
    methods = " ".join(apa.methods(summary.source))
    assert "on the clear score were tested in a 2 (model) × 3 (style, within subjects) mixed ANOVA" in methods
    assert "on the trust score were tested in a 2 (model) × 2 (occasion, within subjects) mixed ANOVA" in methods


def test_page_one_gives_one_answer_and_keeps_side_questions_off_it(team):
    study = make_experiment(team)
    add_people(study, 36)
    document = runs.summary_up_to_date(study).document
    first = to_text(document.only(["summary"]))
    assert document.sections[0].title == "Summary: clear"
    assert "clearly higher for “why”" in " ".join(first.split())
    assert not any(word in first for word in ("By condition", "Age", "taste", "Said against did"))
    assert "Other numeric questions" in [section.title for section in document.sections]


def test_a_repeated_rating_is_tested_and_is_nothing_that_people_did(team):
    useful = {"ask": {"questions": [{"id": "useful", "text": "How useful?", "kind": "slider"}]}}
    repeat = MIXED["steps"][2]
    study = make_experiment(team, steps=[repeat | {"steps": [*repeat["steps"], useful]}])
    add_people(study, 12)
    summary, rows = runs.summary_up_to_date(study), long(study, "useful")
    expected = pingouin.mixed_anova(rows, dv="y", within="style", between="model", subject="person")["F"]
    assert [term["f"] for term in summary.results["effects"]["useful"]["terms"].values()] == pytest.approx(
        list(expected)
    )
    titles = [section.title for section in summary.document.sections]
    assert ("Effects on useful" in titles, "Said against did" in titles) == (True, False)


def test_an_earlier_scale_and_a_number_can_be_covariates_and_a_question_can_lead(team):
    quiz = {"id": "score", "text": "How many did you get right?", "kind": "number"}
    steps = [MIXED["steps"][0], {"show": {"text": "The assistant."}}, {"ask": {"questions": [AGE, quiz]}}]
    keys = {"variables": {"model": ["weak", "strong"]}, "analysis": {"covariates": ["taste", "age"]}}
    study = make_experiment(team, steps=steps, primary="score", **keys)
    rows = pd.DataFrame({"model": str(each.condition), **each.answers} for each in add_people(study, 21))
    rows["taste"] = rows.filter(like="taste_").mean(axis=1)
    summary = runs.summary_up_to_date(study)
    terms = summary.results["effects"]["score (question)"]["terms"]
    expected = pingouin.ancova(rows, dv="score", between="model", covar=["taste", "age"])
    assert [terms[name]["f"] for name in ("model", "taste_score", "age")] == pytest.approx(list(expected["F"][:3]))
    assert list(summary.results["effects"]) == ["score (question)"]
    assert summary.document.sections[0].title == "Summary: Score (question)"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"analysis": {"covariates": ["trust"]}}, "asked once"),
        ({"analysis": {"covariates": ["age"]}, "primary": "age"}, "both the primary outcome and a covariate"),
        ({"primary": "accuracy"}, "no such numeric question or decision measure"),
    ],
)
def test_an_outcome_or_covariate_that_the_study_lacks_is_refused(team, keys, message):
    with pytest.raises(Refusal, match=message):
        make_experiment(team, **keys)


def test_covariates_are_ticked_among_the_analysis_settings(team, owner_client):
    study = make_experiment(team)
    address = reverse("admin:validation", args=[study.pk])
    assert [name for name, _ in owner_client.get(address).context["form"].fields["covariates"].choices] == [
        "taste",
        "age",
    ]
    owner_client.post(address, {"covariates": ["taste"], "compare": "condition", "groups-0": ["weak", "strong"]})
    add_people(study := Study.objects.get(pk=study.pk), 12)
    assert "taste_score" in score_effects(runs.summary_up_to_date(study), "clear")["terms"]


def test_validation_takes_one_level_with_its_items_positions(team):
    study = make_experiment(team, steps=MIXED["steps"][2:3])
    add_people(study, 24)
    found, rows = runs.up_to_date(study).results["instruments"]["clear"], Block.objects.filter(levels__style="plain")
    alpha, _ = pingouin.cronbach_alpha(pd.DataFrame(each.answers for each in rows))
    assert (found["repeated"]["validated_level"], found["reliability"]["alpha"]) == ("plain", pytest.approx(alpha))
    pairs = [(next(iter(each.shown.values())).index("clear_1"), each.answers["clear_1"]) for each in rows]
    assert found["order_effects"]["items"]["clear_1"]["r"] == pytest.approx(
        stats.pearsonr(*zip(*pairs, strict=True))[0]
    )


@pytest.mark.parametrize("people", [0, 1])
def test_an_experiment_that_has_hardly_begun_has_a_report(team, people):
    study = make_experiment(team)
    if people:
        add_people(study, people)
    run = runs.up_to_date(study)
    assert (run.people, score_effects(run, "clear")["status"]) == (people, "skipped")


def test_versions_of_a_repeated_scale_stay_apart(team):
    study = make_experiment(team, steps=MIXED["steps"][2:3])
    add_people(study, 8)
    with editing(study, same_meaning=False) as data:
        data["steps"][0]["steps"][1]["ask"]["instrument"]["items"][0]["text"] = "Something else"
    add_people(study, 12, seed=1)
    summary = runs.summary_up_to_date(study)
    assert [score_effects(summary, name)["people"] for name in ("clear", "clear (revision 1)")] == [12, 8]


def test_the_fingerprint_notices_two_blocks_changing_places(team):
    study = make_experiment(team)
    response = add_people(study, 4)[0]
    before, (a, b) = AnalysisInput.of(study).fingerprint, response.blocks.filter(levels__has_key="style")[:2]
    a.answers, b.answers = b.answers, a.answers
    Block.objects.bulk_update([a, b], ["answers"])
    assert AnalysisInput.of(study).fingerprint != before


def test_only_the_summary_shows_each_person_and_an_erasure_takes_that_at_once(team):
    def shows_people(snapshot):
        return [chart.title for chart in snapshot.document.charts.values() if "Each person" in chart.title]

    study = make_experiment(team, steps=MIXED["steps"][2:3])
    gone = add_people(study, 12)[0]
    assert not shows_people(runs.up_to_date(study))
    assert shows_people(Summary.objects.get()) == ["Each person's clear score by style"]
    erase(gone.participant, "test")
    assert not shows_people(Summary.objects.get())
    assert shows_people(runs.summary_up_to_date(study))


def test_a_study_of_conditions_alone_is_no_experiment(team):
    study = make_study(team, questionnaires=["xeq", {"questions": [AGE]}])
    add_responses(study, 4, condition="Praised")
    assert runs.summary_up_to_date(study).source.experiment is None


def test_the_results_page_finds_what_was_planted_in_the_reliance_template(team, owner_client):
    study = from_template(team, "reliance")
    add_people(study, 45, planted=MISLEADING | {"hoffman-trust": {"after": 0.2}})
    found = runs.summary_up_to_date(study).results
    trials = pd.DataFrame(
        Trial.objects.filter(practice=False).values(
            "response", "response__condition__name", "final", "advice", "correct"
        )
    )
    misled = trials[trials.advice != trials.correct].assign(followed=lambda rows: rows.final == rows.advice)
    people = misled.groupby(["response__condition__name", "response"]).followed.mean()
    expected = stats.f_oneway(*(own for _, own in people.groupby(level=0))).statistic
    assert found["effects"]["over_reliance"]["terms"]["explanation"]["f"] == pytest.approx(expected)
    assert found["decisions"]["measures"]["over_reliance"]["groups"]["feature"]["mean"] == pytest.approx(
        people["feature"].mean()
    )
    assert (found["decisions"]["trials"], found["decisions"]["model"]["reference"]) == (45 * 16, "counterfactual")
    assert found["instruments"]["hoffman-trust"]["effects"]["score"]["terms"]["occasion"]["clear"]
    page = owner_client.get(reverse("admin:results", args=[study.pk])).text
    assert "“feature” is rated clearly higher than “none”, but it also" in page
    assert "raises reliance on wrong advice" in page


def test_trials_alone_have_results_and_a_chosen_measure_leads(team, tmp_path, owner_client):
    study = load(tmp_path, loans(), variables={"tone": ["warm", "cold"]})
    assert runs.up_to_date(study).people == 0
    override(add_people(study, 9)[0], "exclude", "Did not read.", "test")
    run = runs.up_to_date(study)
    assert (run.people, run.results["excluded"], run.results["instruments"]) == (8, 1, {})
    assert run.document.sections[0].title == "Summary: Accuracy"
    assert "Left out: 1 excluded." in to_text(run.document)
    edit_study(study, primary="rair")
    assert "Nobody has the primary outcome, 'rair'" in to_text(runs.summary_up_to_date(study).document)
    edit_study(study, primary="Over_reliance")
    assert runs.summary_up_to_date(study).document.sections[0].title == "Summary: Reliance on wrong advice"
    for page in ("results", "validation", "share", "study_downloads"):
        assert owner_client.get(reverse(f"admin:{page}", args=[study.pk])).status_code == 200
    before = runs.summary_up_to_date(study).fingerprint
    Trial.objects.filter(position=1).update(final=None)
    assert AnalysisInput.of(study).fingerprint != before


def test_trials_outside_the_repeat_are_a_level_and_an_earlier_scale_does_not_lead(team, tmp_path):
    trials = {"trials": {"cases": "cases.csv", "count": 4}}
    steps = [MIXED["steps"][0], trials, {"repeat": "tone", "steps": [trials]}]
    study = load(tmp_path, loans(12), variables={"tone": {"levels": ["warm", "cold"], "within": True}}, steps=steps)
    add_people(study, 8)
    found = runs.summary_up_to_date(study).results
    assert found["primary"] == "accuracy"
    assert list(found["effects"]["accuracy"]["means"]["tone"]) == ["warm", "cold", "(outside the repeat)"]


def test_a_control_a_covariate_and_a_retest_with_trials(team, tmp_path):
    variables = {"model": ["weak", "strong"], "tone": ["warm", "cold"]}
    crossed = [
        {"name": f"{a} {b}", "levels": {"model": a, "tone": b}} for a in ("weak", "strong") for b in ("warm", "cold")
    ]
    steps = [*MIXED["steps"][:2], {"trials": {"cases": "cases.csv"}}, MIXED["steps"][3]]
    keys = {"conditions": [*crossed, {"name": "Unaided"}], "analysis": {"covariates": ["taste"]}}
    study = load(tmp_path, loans(), variables=variables, steps=steps, **keys)
    first = add_people(study, 25)
    before = runs.summary_up_to_date(study).results
    for earlier, later in zip(first, add_people(study, 25, seed=1), strict=True):
        study.responses.filter(pk=later.pk).update(participant=earlier.participant, wave=2)
    after = runs.up_to_date(study).results
    for found in (after["effects"]["accuracy"], after["instruments"]["trust"]["effects"]["score"]):
        assert (found["people"], [each["n"] for each in found["controls"].values()]) == (20, [5])
        assert "taste_score" in found["terms"]
    assert (after["effects"], after["decisions"]) == (before["effects"], before["decisions"])
    assert after["instruments"]["trust"]["retest"]["n"] == 25


def test_a_scale_is_derived_from_one_level(team):
    study = make_experiment(team, steps=MIXED["steps"][2:3])
    add_people(study, 12)
    source, _ = compute(Development(study=study, kind=Development.Kind.DERIVATION, pool="clear", settings={}))
    overall = source.scales[0].results.scores.overall
    assert (overall.n, overall.mean) == (12, pytest.approx(long(study, "clear").query("style == 'plain'").y.mean()))


@pytest.mark.parametrize("more_people", [0, 6])
def test_what_is_no_longer_asked_before_keeps_its_effect_of_occasion(team, more_people):
    asked = {"instrument": scale("trust"), "questions": [{"id": "useful", "text": "How useful?", "kind": "slider"}]}
    steps = [{"ask": asked, "as": "before"}, {"show": {"text": "The assistant."}}, {"ask": asked, "as": "after"}]
    study = make_experiment(team, steps=steps, variables={})
    add_people(study, 12)
    expected = {name: long(study, name).groupby("occasion").y.apply(list) for name in ("trust", "useful")}
    edit_study(study, steps=[{"ask": {"instrument": scale("taste")}, "as": "before"}, *steps[1:]])
    if more_people:
        add_people(study, more_people, seed=1)
    summary = runs.summary_up_to_date(study)
    for name, found in (("trust", score_effects(summary, "trust")), ("useful", summary.results["effects"]["useful"])):
        assert found["terms"]["occasion"]["p"] == pytest.approx(stats.ttest_rel(*expected[name]).pvalue)


def test_another_case_under_an_earlier_ones_id_is_reported_apart(team, tmp_path):
    add_people(load(tmp_path, loans(4)), 3)
    rows = loans(4, explanation_text="Newly explained.")
    rows[0]["text"], rows[1]["correct"] = "Someone else.", "Refuse"
    add_people(study := load(tmp_path, rows, "--update"), 2)
    cases = runs.summary_up_to_date(study).results["decisions"]["cases"]
    people = {"c1": 2, "c1 (revision 1)": 3, "c2": 2, "c2 (revision 1)": 3, "c3": 5, "c4": 5}
    assert {name: each["people"] for name, each in cases.items()} == people
