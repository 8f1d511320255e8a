"""The awkward files and real experiments, by `analyse`, by `import_responses` and in the admin."""

import json
import re
from io import StringIO
from statistics import mean

import pytest
import yaml
from django.core.management import CommandError, call_command
from pytest import approx

from surveys.importing import batches
from surveys.instruments.scoring import formulas
from surveys.models import Block
from surveys.records import read_yaml
from surveys.refusal import Refusal
from surveys.studies import storage
from tests.analysis.test_analyse_experiments import analyse, assert_meets, results
from tests.factories import add_responses, make_study
from tests.shared import shared_file
from tests.surveys.admin.test_imports import Screen
from tests.surveys.importing.files import as_csv
from tests.worker import do_jobs

pytestmark = pytest.mark.django_db

# The instrument; the people and their score; the options needed; and the same as choices on successive screens.
AWKWARD = {
    "within_long": ("sus", 10, 56.625, "--id UserID --within ConditionID", [{"The same people": "0"}]),
    "within_wide": ("sus", 10, 56.625, "", []),
    "tlx_performance_high_is_good": (
        "rtlx",
        10,
        5.0833,
        "--reverse tlx_performance",
        [{"A high number means Perfect": "0"}],
    ),
    "tlx_1_to_10": ("rtlx", 4, 5.4167, "--range 1:10", [{"People answered on 1–10": "0"}]),
    "tlx_name_and_wording": ("rtlx", 4, 10.8333, "", []),
    "long_foreign_headers": ("sus", 4, 67.5, "--columns 2:11", [{"First column": 2, "Last column": 11}]),
    "jisc_one_column_per_option": (
        "three",
        5,
        3.9333,
        "--values e,d,c,b,a",
        [dict(zip("dcba", range(2, 6), strict=True))],
    ),
    "one_row_per_item": (
        *("three", 5, 3.9333, "--long itemNo,responseNo,checked --columns 0:2"),
        [
            {"Column of items": "itemNo", "Column of answers": "responseNo", "Column that marks": "checked"},
            {"First column": "0", "Last column": "2"},
        ],
    ),
    "anova_drops_ceiling_group": ("three", 12, None, "", []),
}


def awkward(name):
    return shared_file(f"exports/awkward/{name}")


def study_of(team, instrument):
    own = {"instrument": yaml.safe_load(awkward("three.yaml").read_text())} if instrument == "three" else instrument
    return make_study(team, conditions=[], questionnaires=[own])


def people_and_score(study):
    study.refresh_from_db()
    (instrument,) = study.revision.flow.instruments.values()
    score = formulas(instrument).person.apply
    own = (
        [block.answers for block in each.all_blocks()] or [each.answers]
        for each in study.responses.filter(included=True)
    )
    scores = [mean(map(score, answers)) for answers in own]
    return len(scores), mean(scores)


@pytest.mark.parametrize("name", AWKWARD)
def test_every_awkward_file_gives_its_right_result(run, owner_client, team, name):
    instrument, people, score, options, screens = AWKWARD[name]
    path, scale = awkward(f"{name}.csv"), awkward("three.yaml") if instrument == "three" else instrument
    score = score or mean(map(int, re.findall(r",(\d)", path.read_text())))
    expected = (people, approx(score, abs=1e-4))
    if options:
        with pytest.raises(Refusal, match=options.split()[0]):
            results(path, "--instrument", scale, "--scores-only")
    overall = results(path, "--instrument", scale, "--scores-only", *options.split())["scores"]["overall"]
    assert (overall["n"], overall["mean"]) == expected

    run(by_command := study_of(team, instrument), path, *options.split())
    assert people_and_score(by_command) == expected

    screen = Screen(owner_client, in_admin := study_of(team, instrument), path.read_bytes())
    for choices in screens:
        assert not screen.page.select("button[value=import]")
        assert not re.search(r"--\w", screen.page.select_one(".cm-import").get_text())
        headers = [option["value"] for option in screen.page.select("select[name=id] option")]
        screen.press("check", {k: headers[v] if "column" in k and type(v) is int else v for k, v in choices.items()})
    screen.press("import")
    assert people_and_score(in_admin) == expected


def test_a_scale_that_stands_twice_is_compared_as_pairs():
    ours = results(awkward("within_wide.csv"), "--instrument", "sus", "--scores-only")
    assert ours["scores"]["overall"]["ci"] == approx([43.937, 69.313], abs=1e-3)
    assert {name: each["mean"] for name, each in ours["effects"]["score"]["means"]["block"].items()} == approx(
        {"a": 51.25, "b": 62}
    )
    assert ours["effects"]["score"]["pairs"]["block"][0]["p"] == approx(0.000313, abs=1e-6)


@pytest.mark.parametrize(
    "more", [("--instrument", "sus"), ("--outcome", "SUS1"), ("--instrument", "sus", "--outcome", "id")]
)
def test_rows_of_later_waves_are_counted_as_left_out(more):
    text = analyse(awkward("within_long.csv"), "--id", "UserID", "--wave", "ConditionID", "--scores-only", *more)
    assert "Left out: 10 " in text


def test_a_no_break_space_in_yaml_is_named():
    with pytest.raises(Refusal, match="Line 2 has a no-break space"):
        read_yaml("name: Mine\nscale:\xa0{1: No, 2: Yes}\nitems: []")


def test_a_within_person_study_gets_rs_effects_and_undo_takes_its_design_back(run, team, tmp_path):
    study, path = study_of(team, "sus"), shared_file("reference/experiments/roads_sus.csv")
    before = storage.definition_of(study)
    with pytest.raises(CommandError, match="add --id person --within interface,requests"):
        run(study, path)
    assert "Imported 23 responses" in run(study, path, "--within", "interface,requests")
    assert "Imported 0 responses" in run(study, path)
    call_command("export_study", study.slug, "--out", str(tmp_path / "results.json"), stdout=StringIO())
    ours = json.loads((tmp_path / "results.json").read_text())["instruments"]["sus"]
    r = json.loads(path.with_suffix(".json").read_text())
    assert_meets(ours["effects"]["score"], r["score"])
    assert_meets(ours["scores"]["overall"], r["overall"])
    batches.undo(study.imports.get(), "test")
    do_jobs("import removal")
    study.refresh_from_db()
    assert (storage.definition_of(study), Block.objects.count()) == (before, 0)


@pytest.mark.parametrize(("name", "options"), [("within_wide", []), ("tlx_1_to_10", ["--range", "1:10"])])
def test_a_study_with_responses_keeps_its_design(run, team, name, options):
    add_responses(study := study_of(team, AWKWARD[name][0]), 1)
    with pytest.raises(CommandError, match="cannot change, as it has responses"):
        run(study, awkward(f"{name}.csv"), *options)


def test_a_files_levels_are_given_the_studys_names(run, team, tmp_path):
    steps = [{"ask": "sus", "as": "before"}, {"ask": "sus", "as": "after"}]
    study = make_study(team, conditions=[], questionnaires=[], steps=steps)
    with pytest.raises(CommandError, match="under 'a', but the study asks it under 'before', 'after'"):
        run(study, awkward("within_wide.csv"))
    (tmp_path / "once.csv").write_bytes(as_csv([[f"sus_{n}" for n in range(1, 11)], [3] * 10]))
    with pytest.raises(CommandError, match="the file has it once"):
        run(study, tmp_path / "once.csv")
    run(study, awkward("within_wide.csv"), "--levels", "b=before,a=after")
    score = formulas(study.revision.flow.instruments["sus"]).person.apply
    assert mean(score(block.answers) for block in Block.objects.filter(levels__occasion="before")) == approx(62)
