import csv
import json
import statistics

import pytest
from scipy import stats

from analysis.models.results import Run
from analysis.runs import runs, snapshots
from surveys.fieldwork.exclusions import override
from surveys.fieldwork.recording import Entry, record
from surveys.fieldwork.withdrawal import erase
from surveys.models import Role
from surveys.models.interaction import Event
from surveys.refusal import Refusal
from tests.factories import add_responses, edit_study, make_study
from tests.shared import shared_file

pytestmark = pytest.mark.usefixtures("undrawn")
LANGUAGE = {"id": "native", "text": "Your first language?", "options": ["English", "Welsh", "Polish", "Other"]}


def xeq(snapshot):
    return snapshot.results["instruments"]["xeq"]


def test_the_real_sse_data_give_the_published_figures(team):
    with shared_file("reference/sse/study.csv").open() as file:
        rows = list(csv.DictReader(file))
    study = make_study(team, questionnaires=["sse"], conditions=[{"name": "BASELINE"}, {"name": "BARS"}])
    ids = study.revision.flow.condition_ids
    answers = [{key: int(value) for key, value in row.items() if key.startswith("sse_")} for row in rows]
    record(study, [Entry(a, condition_id=ids[row["condition"]]) for a, row in zip(answers, rows, strict=True)], "api")

    found = runs.up_to_date(study).results["instruments"]["sse"]
    for name, mean, n in (("BARS", 0.665782, 44), ("BASELINE", 0.437124, 56)):
        stored = study.scores.filter(response__condition__name=name).values_list("person", flat=True)
        overall = found["scores"]["groups"][name]["overall"]
        assert (overall["mean"], overall["n"], statistics.mean(stored)) == pytest.approx((mean, n, mean), abs=1e-6)
    comparison = found["comparison"]
    figures = (found["reliability"]["alpha"], comparison["cohen_d"], comparison["welch"]["t"])
    assert figures == pytest.approx((0.9601, 1.1258, 5.6459), abs=1e-4)
    assert comparison["mann_whitney"]["u"] == 1964
    assert next(iter(found["scores"]["aspect_differences"].items())) == ("sse_24", pytest.approx(-1.8226, abs=1e-4))


def test_only_complete_main_responses_are_analysed(study):
    answers = add_responses(study, 6)[0].answers
    record(study, [Entry(answers)], "api", kind="pilot")
    record(study, [Entry(answers, status="started"), Entry({}, status="withdrawn")], "api")
    summary = runs.summary_up_to_date(study)
    assert xeq(summary)["n"] == {"rows": 6, "complete": 6, "later_waves": 0, "excluded": 0, "incomplete": 0}
    assert summary.source.flow.stages == {"Started": 8, "Not finished": 1, "Withdrew": 1, "Finished": 6}


def test_changed_rules_are_applied_before_the_analysis(study):
    add_responses(study, 5)
    record(study, [Entry({f"xeq_{number}": 5 for number in range(1, 19)})], "api")
    assert runs.summary_up_to_date(study).source.flow.flags == {"Answered in a pattern": 1}
    edit_study(study, rules={"pattern": "exclude"})
    run = runs.up_to_date(study)
    assert (run.people, run.source.flow.exclusions) == (5, {"Answered in a pattern": 1})
    assert runs.is_current(run)


def test_the_same_inputs_give_the_same_numbers(team):
    found = []
    for _ in range(2):
        study = make_study(team, analysis={"seed": 7})
        add_responses(study, 30, condition="Praised", level=0.6)
        add_responses(study, 30, condition="Blamed", level=0.4, seed=1)
        found.append(runs.up_to_date(study))
    first, second = found
    assert xeq(first) == xeq(second)
    assert xeq(first)["comparison"]["lda"]["status"] == xeq(first)["efa"]["status"] == "ok"
    assert (first.fingerprint, first.seed, first.settings) == (second.fingerprint, 7, {"seed": 7})
    assert {"pandas", "pingouin", "semopy"} <= set(first.libraries)
    json.dumps(first.results, allow_nan=False)


def test_a_pinned_run_keeps_its_figures_and_others_are_pruned(study, monkeypatch):
    monkeypatch.setattr(snapshots, "RUNS_KEPT", 2)
    responses = add_responses(study, 8)
    cited = runs.up_to_date(study)
    runs.pin(cited, True, "test")
    edit_study(study, consent="Reworded.")
    assert runs.up_to_date(study) == cited
    assert not runs.data_changed(Run.objects.get())

    for response in responses[:3]:
        override(response, "exclude", "A colleague.", "test")
        runs.up_to_date(study)
    assert [(run.number, run.people) for run in runs.listed(study)] == [(4, 5), (3, 6), (1, 8)]
    kept = Run.objects.get(number=1)
    assert kept.results == cited.results
    assert runs.document_of(kept).sections[0].blocks[0].text == runs.CHANGED


def test_no_unpinned_run_outlives_a_withdrawal(study):
    responses = add_responses(study, 3)
    runs.up_to_date(study)
    erase(responses[0].participant, "test")
    runs.up_to_date(study)
    assert [(run.number, run.people) for run in runs.listed(study)] == [(2, 2)]


@pytest.mark.parametrize("contrast", [["Welsh", "English"], ["English", "Welsh", "Polish"]])
def test_groups_can_be_answers_to_a_question_and_companions_follow(team, contrast):
    pages = [{"instrument": "xeq", "questions": [LANGUAGE]}, "sus"]
    study = make_study(team, questionnaires=pages, analysis={"compare": "native", "contrast": contrast})
    responses = add_responses(study, 24)
    for place, response in enumerate(responses):
        response.answers["native"] = LANGUAGE["options"][place % 4]
        response.save()
    found = runs.up_to_date(study).results["instruments"]

    def own(name, language=None):
        chosen = [each.answers for each in responses if language in (None, each.answers["native"])]
        if name == "xeq":
            return [statistics.mean(each[f"xeq_{n}"] for n in range(1, 19)) for each in chosen]
        return [
            2.5 * sum(each[f"sus_{n}"] - 1 if n % 2 else 5 - each[f"sus_{n}"] for n in range(1, 11)) for each in chosen
        ]

    for name in ("xeq", "sus"):
        groups, comparison = [own(name, language) for language in contrast], found[name]["comparison"]
        if len(contrast) == 2:
            assert comparison["welch"]["t"] == pytest.approx(stats.ttest_ind(*groups, equal_var=False).statistic)
        else:
            assert comparison["anova"]["f"] == pytest.approx(stats.f_oneway(*groups, equal_var=False).statistic)
    r = pytest.approx(statistics.correlation(own("xeq"), own("sus")))
    assert found["xeq"]["companions"]["sus"]["r"] == xeq(runs.stored(study, Role.OWNER))["companions"]["sus"]["r"] == r


def test_retests_and_the_order_shown_reach_the_analysis(team):
    study = make_study(team, questionnaires=[{"instrument": "xeq", "order": "random"}])
    responses, ids = add_responses(study, 12), [f"xeq_{number}" for number in range(1, 19)]
    for place, response in enumerate(responses):
        response.shown = {"questionnaire-1": ids[place:] + ids[:place]}
        response.save()
    record(study, [Entry(each.answers, each.participant.label, wave=2) for each in responses[:9]], "api")
    found = xeq(runs.up_to_date(study))
    assert (found["retest"]["n"], found["retest"]["pearson"]["r"]) == (9, pytest.approx(1))
    expected = statistics.correlation(range(18, 6, -1), [each.answers["xeq_18"] for each in responses])
    assert found["order_effects"]["items"]["xeq_18"]["r"] == pytest.approx(expected)


def test_a_version_is_the_conditions_or_else_the_studys_and_ignores_weights(team):
    conditions = [{"name": "Old"}, {"name": "New", "system": {"name": "Loans", "version": "2"}}]
    system, weights = {"name": "Loans", "version": "1"}, {"factor_weights": {"Utility": 9}}
    study = make_study(team, conditions=conditions, groups=["Sales", "Customers"], system=system, analysis=weights)
    add_responses(study, 3, condition="Old", group="Sales")
    add_responses(study, 4, condition="New", group="Customers", seed=1)
    found = {each.version_id: each for each in runs.summary_up_to_date(study).versions}
    old, new = found[study.system_version_id], found[study.conditions.get(name="New").system_version_id]
    assert (old.groups["Sales"].overall.n, new.groups["Customers"].overall.n) == (3, 4)
    assert old.scores.overall.mean == pytest.approx(statistics.mean(each.mean for each in old.scores.factors.values()))


def test_task_engagement_is_summarised_by_condition(team):
    study = make_study(team, conditions=[{"name": "Live", "stimulus": {"link": "https://example.org", "track": True}}])
    for response, queries in zip(add_responses(study, 3, condition="Live"), (0, 1, 2), strict=True):
        events = [("query", "")] * queries + [("view", "a"), ("view", "b")]
        Event.objects.bulk_create(Event(response=response, type=kind, detail=detail) for kind, detail in events)
    found = runs.summary_up_to_date(study).source.engagement["Live"]
    assert (found.queries.mean, found.queries.n) == (1, 3)
    assert (found.documents_per_query.mean, found.documents_per_query.n) == (1.5, 2)


def test_a_study_without_a_scale_is_refused(team):
    with pytest.raises(Refusal, match="no scale that is scored"):
        runs.up_to_date(make_study(team, questionnaires=[{"questions": [LANGUAGE]}]))


def test_scores_go_by_condition_and_groups_are_compared_where_nobody_has_one(team):
    study = make_study(team, groups=["Staff", "Customers"])
    for seed, group in enumerate(("Staff", "Customers")):
        add_responses(study, 6, group=group, seed=seed)
    found = runs.up_to_date(study).results["instruments"]["xeq"]
    assert (set(found["scores"]["groups"]), found["comparison"]["status"]) == ({"Staff", "Customers"}, "ok")
    for seed, condition in enumerate(("Praised", "Blamed")):
        add_responses(study, 6, condition=condition, seed=seed)
    found = runs.up_to_date(study).results["instruments"]["xeq"]
    assert (set(found["scores"]["groups"]), found["comparison"]["a"]) == ({"Praised", "Blamed"}, "positive")
