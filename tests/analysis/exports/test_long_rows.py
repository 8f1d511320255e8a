"""The data with a row per block or per trial, and the supplement of a study that has them."""

import io
import json

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.runs import runs
from surveys.fieldwork.recording import Entry, record
from surveys.models import Block, Trial
from surveys.records import write_yaml
from surveys.refusal import Refusal
from tests.analysis.experiments import MIXED, add_people, make_experiment, scale
from tests.analysis.exports import test_experiment, test_supplement
from tests.analysis.exports.test_experiment import rscript  # noqa: F401
from tests.analysis.exports.test_export_study import export
from tests.analysis.exports.test_fieldwork import READERS
from tests.analysis.runs.conftest import undrawn  # noqa: F401
from tests.surveys.fieldwork.cases import load, loans
from tests.visitor import arrive


@pytest.fixture
def study(team, tmp_path):
    repeat = MIXED["steps"][2] | {
        "steps": [{"trials": {"cases": "cases.csv", "count": 4}}, MIXED["steps"][2]["steps"][1]]
    }
    steps = [*MIXED["steps"][:2], repeat, *MIXED["steps"][3:]]
    return load(tmp_path, loans(12), variables=MIXED["variables"], steps=steps)


def analysed(path, *options):
    call_command("analyse", str(path), *options, "--out", str(out := path.with_suffix(".json")), stdout=io.StringIO())
    return json.loads(out.read_text())


def test_blocks_and_trials_in_every_format_with_their_codebooks(study, tmp_path):
    add_people(study, 2)
    record(study, [Entry({"taste_1": 2}, status="started")], "api")
    for extension, read in READERS.items():
        blocks = read(export(study, tmp_path / f"blocks{extension}", "--rows", "blocks"))
        assert list(blocks)[:6] == ["participant", "wave", "position", "model", "style", "occasion"]
        assert blocks.position.fillna(0).tolist() == [1, 2, 3, 4, 5] * 2 + [0]
        stored = [each.answers.get("clear_2", 0) for each in Block.objects.order_by("response", "position")]
        assert blocks.clear_2.fillna(0).tolist() == [*stored, 0]
        assert blocks.trust_score.count() == 4
        assert blocks.trust_score.mean() == pytest.approx(blocks[["trust_1", "trust_2", "trust_3"]].stack().mean())
        assert (blocks.taste_1.count(), blocks.taste_1.iloc[-1]) == (11, 2)
        trials = read(export(study, tmp_path / f"trials{extension}", "--rows", "trials"))
        own = ["position", "model", "style", "case", "correct", "advice", "first", "final", "confidence", "seconds"]
        assert list(trials)[:12] == ["participant", "wave", *own]
        stored = Trial.objects.values_list("position", "levels__style", "case", "final", "seconds")
        assert list(trials[["position", "style", "case", "final", "seconds"]].itertuples(False, None)) == list(stored)
    for rows, table in (("blocks", blocks), ("trials", trials)):
        assert pd.read_csv(
            export(study, tmp_path / "book.csv", "--rows", rows, "--codebook")
        ).spss_name.tolist() == list(table)


@pytest.mark.usefixtures("undrawn")
def test_analysing_the_exports_gives_the_study_s_own_effects(study, tmp_path):
    def tests(effects):
        return [*(term["f"] for term in effects["terms"].values()), effects["order"]["p"]]

    add_people(study, 18)
    own, design = runs.summary_up_to_date(study).results, ("--between", "model", "--within", "style")
    (tmp_path / "clear.yaml").write_text(write_yaml(scale("clear", 4)))
    blocks = export(study, tmp_path / "blocks.csv", "--rows", "blocks")
    found = analysed(blocks, "--instrument", str(tmp_path / "clear.yaml"), "--scores-only", *design)
    assert tests(found["effects"]["score"]) == pytest.approx(tests(own["instruments"]["clear"]["effects"]["score"]))
    found = analysed(export(study, tmp_path / "trials.csv", "--rows", "trials"), "--trials", *design)
    assert tests(found["effects"]["accuracy"]) == pytest.approx(tests(own["effects"]["accuracy"]))
    assert found["decisions"]["model"]["loglik"] == pytest.approx(own["decisions"]["model"]["loglik"], abs=1e-4)


def test_only_a_study_that_has_them_offers_them_in_the_tab_and_the_api(study, team, owner_client, program, tmp_path):
    add_people(study, 2)
    plain = make_experiment(team, variables={"model": ["weak", "strong"]}, steps=MIXED["steps"][:1])
    for each, offered in ((study, True), (plain, False)):
        page = owner_client.get(reverse("admin:study_downloads", args=[each.pk])).text
        assert ("blocks.sav" in page, "trials-codebook.csv" in page) == (offered, offered)
        assert program.get(f"studies/{each.slug}/downloads/trials.csv").status_code == (200 if offered else 404)
    sent = owner_client.get(reverse("admin:study_download", args=[study.pk, "trials.csv"]))
    assert len(pd.read_csv(io.BytesIO(b"".join(sent.streaming_content)))) == 24
    with pytest.raises(Refusal, match="has no trials"):
        export(plain, tmp_path / "trials.csv", "--rows", "trials")
    with pytest.raises(Refusal, match="--rows applies only"):
        export(study, tmp_path / "report.pdf", "--rows", "blocks")


def test_both_scripts_of_the_supplement_agree_with_a_study_of_blocks_and_trials(study, tmp_path, rscript):  # noqa: F811
    people = add_people(study, 30)
    Block.objects.filter(response=people[0], levels__style="plain").delete()
    folder = test_supplement.unpacked(study, tmp_path)
    found = test_supplement.reproduced(rscript, folder, "C.UTF-8")
    assert (found["clear", "n.complete"], ("trust", "reliability.alpha") in found) == (30, True)
    status, agreed, differed = test_experiment.reproduced(rscript, folder)
    assert (status, differed) == (0, set())
    assert {
        "clear.effects.score.order.p",
        "trust.effects.score.terms.model:occasion.f",
        "decisions.model.chi2",
    } <= agreed
    assert not [name for name in agreed if "age" in name.split(".")]
    data, blocks, trials = (pd.read_csv(folder / f"{name}.csv") for name in ("data", "blocks", "trials"))
    assert trials.groupby("participant").model.first().tolist() == data.model.tolist()
    assert (len(blocks), "age" in blocks, "server_seconds" in trials) == (149, False, False)
    assert "effects.R" in (folder / "README.txt").read_text()


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("choices", [0, 1])
def test_decisions_that_are_numbers_alone_or_among_choices(team, tmp_path, choices):
    amount = {"case": "price", "text": "How much?", "correct": "-10", "advice": "20"}
    study = load(tmp_path, [amount, *loans(choices)], trials={"first_decision": True, "order": "fixed"})
    for final in ("15", "-2.5"):
        visitor = arrive(study).agree().post(decision=0).post(decision=final)
        for _ in range(2 * choices):
            visitor.post(decision="Lend")
    measures = runs.summary_up_to_date(study).results["decisions"]["measures"]
    means = [measures[name]["overall"]["mean"] for name in ("error", "weight_of_advice")]
    assert means == pytest.approx([(25 + 7.5) / 2, (15 - 2.5) / 20 / 2])
    for extension, read in READERS.items():
        rows = read(export(study, tmp_path / f"trials{extension}", "--rows", "trials")).query("case == 'price'")
        assert rows[["first", "final", "correct"]].astype(float).values.tolist() == [[0, 15, -10], [0, -2.5, -10]]
