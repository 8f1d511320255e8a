"""What the report says about a scale that does, or does not, work alike in its groups."""

import io
import json

import pandas as pd
import pypdf
import pytest
from pytest import approx

from analysis.psychometrics.plan import Plan
from analysis.reports.build import study_report
from analysis.reports.formats.pdf import to_pdf
from analysis.reports.formats.text import to_text
from analysis.reports.sharing import shareable
from analysis.reports.subtraction import Reader
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal
from tests.analysis.psychometrics.languages import BILINGUAL, GERMAN, LANGUAGE, XEQ, two_languages
from tests.analysis.reports import simulated
from tests.analysis.reports.reading import fixes, headline, points, table
from tests.analysis.test_analyse import analyse

BIAS = dict.fromkeys(GERMAN, -0.6)


def validated(frame, instrument=BILINGUAL, **plan):
    return simulated.source(frame, validate=True, instrument=instrument, plan=Plan(group=LANGUAGE, draws=20, **plan))


def text_of(document, key):
    return " ".join(
        to_text(document.model_copy(update={"sections": [s for s in document.sections if s.key == key]})).split()
    )


@pytest.fixture(scope="module")
def mistranslated():
    """Equal true scores, and four German items that draw lower answers."""
    return validated(two_languages(4, BIAS), ordinal=True)


@pytest.fixture(scope="module")
def document(mistranslated):
    return study_report(mistranslated)


def test_page_one_doubts_the_gap_quotes_both_wordings_and_gives_the_gap_without_them(document):
    said = points(document)
    assert said["By language"].startswith("The score is clearly lower for de")
    assert list(said)[:2] == ["By language", "Comparable?"]
    assert said["Comparable?"].startswith("4 items work differently")
    assert "Without them, en and de are not clearly different (en minus de: " in said["Comparable?"]
    english = {item.id: item.text for item in XEQ.items}
    for key, german in GERMAN.items():
        assert f"{key}, “{german[:-1]}” (de) and “{english[key][:-1]}” (en): answered 0." in said["Comparable?"]
    assert said["Comparable?"].count("lower for de than for en") == 4
    assert all("works differently between groups" in each.detail for each in fixes(document))
    assert "clearly" not in headline(document)
    assert "Enough people?" in pypdf.PdfReader(io.BytesIO(to_pdf(document.only(["summary"])))).pages[-1].extract_text()


def test_a_biased_translation_is_never_evidence_for_the_scale(document):
    checks = table(document, "Main checks")
    verdict = checks["Measurement invariance by language: last step that holds"]["Verdict"]
    assert (verdict.text, verdict.tone) == ("4 items work differently in these groups", "caution")
    assert "tells them apart" not in text_of(document, "checks")
    for key in ("scores", "comparison"):
        assert "may come from the scale and not from the system" in text_of(document, key)


def test_the_tables_and_the_methods_paragraph_hold_the_figures(mistranslated, document):
    results = mistranslated.scales[0].results
    models = table(document, "Invariance models by language")
    assert [str(row["Verdict"]) for row in models.values()] == ["Fits well", "Holds", "Fails", "Holds"]
    assert models["Scalar: equal intercepts too"]["χ²"].value == results.invariance.scalar.chi2
    assert table(document, "How the items differ by language")["xeq_8"]["Against de"].value == approx(0.6, abs=0.15)
    assert table(document, "The scale in each group, by language")["en"]["People"].value == 450
    assert table(document, "Latent mean differences by language")["en − de"]["Difference"].value == approx(0, abs=0.15)
    fits = table(document, "Ordinal fit")
    assert [fits[f"One-factor, {name}"]["χ²"].value for name in ("ML", "WLSMV")] == [
        results.cfa.one_factor.chi2,
        results.cfa.one_factor.ordinal.chi2,
    ]
    assert table(document, "Ordinal alpha and omega")["Whole scale"]["Ordinal alpha"].value > results.reliability.alpha
    methods = text_of(document, "methods")
    assert "Across language (2 groups, one-factor model), metric invariance held, and 4 items differed." in methods
    assert "(WLSMV)" in methods and "Cheung, G. W." in methods


def test_a_sound_translation_leaves_page_one_alone():
    document = study_report(validated(two_languages(0, level=-0.5)))
    assert "Comparable?" not in points(document)
    assert "Dimensions" in [table.title for table in document.sections[0].tables()]
    assert "By language: The scale works alike in these groups." in text_of(document, "invariance")


def test_small_groups_are_said_not_to_have_been_checked():
    document = study_report(validated(two_languages(0, people=(300, 99), level=-0.8)))
    assert points(document)["By language"].endswith("Whether the scale works alike in these groups was not checked.")
    assert "Not checked. The check needs two groups of at least 100 people" in text_of(document, "invariance")
    assert "invariance across language was not checked" in text_of(document, "methods")


def test_a_reversed_item_and_a_weak_one_are_described_as_people_answered_them():
    data = XEQ.to_data()
    data["items"][2]["reverse"] = True
    frame = two_languages(1, {"xeq_3": -0.8}, loadings={"xeq_5": 0.1})
    said = points(study_report(validated(frame.assign(xeq_3=6 - frame.xeq_3), Instrument.parse(data)), ["summary"]))
    weak, turned = sorted(said["Comparable?"].split(" xeq_")[1:], reverse=True)
    assert turned.endswith("lower for en than for de, all else equal.")
    assert weak.endswith("follows the other items less for de than for en.")


def test_the_two_keys_of_xeq_are_ranked():
    document = study_report(
        simulated.source(simulated.answers(600), validate=True, plan=Plan(draws=20)), ["validation"]
    )
    assert list(table(document, "Keys compared")) == ["This report's key, ML", "xeq-3d, 3 dimensions, ML"]
    assert "This report's key fits clearly better" in text_of(document, "cfa")


def test_a_published_report_keeps_the_doubt_unless_it_would_give_a_few_people_away(mistranslated):
    assert points(study_report(shareable(mistranslated, Reader()), ["summary"]))["Comparable?"].startswith("4 items")
    frame = two_languages(4, BIAS)
    with_two_more = validated(pd.concat([frame, frame[:2].assign(**{LANGUAGE: "rumantsch"})]))
    assert with_two_more.scales[0].results.invariance.left_out == ("rumantsch",)
    shown = shareable(with_two_more, Reader())
    assert shown.scales[0].results.invariance.status == "skipped"
    assert "rumantsch" not in shown.model_dump_json()


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("UserLanguage", []),
        ("Team", ["--group", "team"]),
        ("Team", ["--invariance", "team", "--ordinal", "--polychoric"]),
    ],
)
def test_the_command_checks_languages_groups_and_any_column_it_is_given(tmp_path, header, options):
    frame = two_languages(4, BIAS).rename(columns={LANGUAGE: header})
    frame.loc[0, list(XEQ.item_ids)] = None
    frame.to_csv(path := tmp_path / "answers.csv", index=False)
    printed = analyse(path, *options, "--out", tmp_path / "results.json")
    found = json.loads((tmp_path / "results.json").read_text())
    assert (found["invariance"]["column"], set(found["invariance"]["differing"])) == (header, set(GERMAN))
    assert [group["n"] for group in found["invariance"]["groups"].values()] == [450, 449]
    assert "Comparable? 4 items work differently" in printed
    assert bool(found["cfa"]["one_factor"]["ordinal"]) == found["efa"]["polychoric"] == ("--ordinal" in options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--invariance", "tongue"], "no column 'tongue' for --invariance"),
        (["--invariance", "mail"], "holds mail or IP addresses"),
        (["--ordinal", "--scores-only"], "Leave out --scores-only"),
    ],
)
def test_the_command_refuses_what_it_cannot_check(tmp_path, options, message):
    two_languages(people=(5, 5)).assign(mail="ann@example.org").to_csv(path := tmp_path / "answers.csv", index=False)
    with pytest.raises(Refusal, match=message):
        analyse(path, *options)
