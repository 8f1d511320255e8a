"""A translated study, from its stored responses to its report and its R script."""

import pytest

from analysis.admin.comparison_form import ComparisonForm
from analysis.reports.build import study_report
from analysis.runs import runs
from analysis.runs.sources import AnalysisInput
from surveys.fieldwork.recording import Entry, record
from surveys.models import Response
from tests.analysis.exports.test_supplement import reproduced, rscript, unpacked  # noqa: F401  (rscript is a fixture)
from tests.analysis.psychometrics.languages import GERMAN, LANGUAGE, XEQ, two_languages
from tests.analysis.reports.reading import points
from tests.factories import add_responses, edit_study, make_study

ENGLISH = {item.id: item.text for item in XEQ.items}
TRANSLATION = {ENGLISH[key]: text for key, text in GERMAN.items()}
GROUPS = ["=Sales", "NA"]


def translated_study(team, biased=GERMAN, people=(200, 200), **analysis):
    study = make_study(
        team, translations={"de": TRANSLATION}, groups=[{"name": name} for name in GROUPS], analysis=analysis
    )
    ids = list(study.revision.flow.group_ids.values())
    for language, rows in two_languages(4, dict.fromkeys(biased, -0.8), people).groupby(LANGUAGE):
        answers = rows[list(XEQ.item_ids)].astype(int).to_dict("records")
        entries = [Entry(each, group_id=ids[place % 2]) for place, each in enumerate(answers)]
        record(study, entries, Response.Source.API, language=language)
    return study


def test_validation_checks_language_and_group_unasked_and_quotes_what_people_read(team, undrawn):
    study = translated_study(team)
    edit_study(study, translations={"de": TRANSLATION | {ENGLISH["xeq_16"]: "Die Erfahrung war zufriedenstellend."}})
    run = runs.up_to_date(study)
    found = run.results["instruments"]["xeq"]
    assert (found["invariance"]["column"], set(found["invariance"]["differing"])) == (LANGUAGE, set(GERMAN))
    assert [(each["column"], each["level"]) for each in found["other_invariance"]] == [("stakeholder_group", "scalar")]
    assert found["comparison"]["column"] == "stakeholder_group"
    assert found["cfa"]["one_factor"]["ordinal"]["status"] == found["reliability"]["ordinal"]["status"] == "ok"
    for source in (run.source, AnalysisInput.of(study).source()):
        said = points(study_report(source, ["summary"]))["Comparable?"]
        assert "“Die Erfahrung war beglückend” (de) and “The experience was satisfying” (en)" in said


def test_language_can_be_compared_but_is_never_the_default(team, undrawn):
    study = make_study(team, slug="one-condition", conditions=[{"name": "Only"}], translations={"de": TRANSLATION})
    assert ComparisonForm(study).fields["compare"].choices == [("", "Nothing"), (LANGUAGE, "Language")]
    study = translated_study(team, people=(30, 20), compare=LANGUAGE, contrast=["en", "de"])
    found = runs.up_to_date(study).results["instruments"]["xeq"]
    assert [found["comparison"][key] for key in ("column", "a", "b")] == [LANGUAGE, "en", "de"]
    assert "at least 100 people" in found["invariance"]["reason"]


def test_a_scale_of_many_points_is_not_taken_as_ordinal(team, undrawn):
    study = make_study(team, questionnaires=["sse", "rtlx"])
    add_responses(study, 60)
    found = runs.up_to_date(study).results["instruments"]
    assert [found[name]["plan"]["ordinal"] for name in ("sse", "rtlx")] == [True, False]


def test_r_reproduces_invariance_and_the_ordinal_figures(team, tmp_path, rscript):  # noqa: F811
    study = translated_study(team, ["xeq_1"], (150, 120), polychoric_efa=True)
    found = reproduced(rscript, unpacked(study, tmp_path), "C")
    assert found["xeq", "invariance.differing"] == 1
    assert found["xeq", "invariance.items.xeq_1.groups.en.shift"] == pytest.approx(0.8, abs=0.25)
    covered = {
        *("invariance.partial.chi2", "invariance.groups.en.latent.General.se", "other_invariance.0.scalar.chi2"),
        *("cfa.one_factor.ordinal.chi2", "cfa.other_keys.xeq-3d.model.admissible", "reliability.ordinal.omega"),
        "efa.communalities.xeq_1",
    }
    assert covered <= {statistic for _, statistic in found}
