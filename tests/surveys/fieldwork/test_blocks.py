"""Within-person studies, through the pages."""

import csv
import io
from collections import Counter

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.models.results import Score
from analysis.runs import scoring
from surveys.api import submissions
from surveys.api.refusals import Invalid
from surveys.fieldwork import exclusions, withdrawal
from surveys.models import Block, Response
from surveys.refusal import Refusal
from tests.factories import edit_study, editing, make_study
from tests.visitor import arrive

PAIR = {
    "name": "Pair",
    "scale": {1: "No", 5: "Yes"},
    "items": [{"id": "p1", "text": "One"}, {"id": "p2", "text": "Two"}],
}


@pytest.fixture
def study(team):
    asked = {"instrument": PAIR, "checks": [{"id": "pick", "text": "Pick 2.", "answer": 2}]}
    why = {"ask": {"questions": [{"id": "why", "text": "Why?", "kind": "text"}]}, "when": {"p1": {"maximum": 1}}}
    shown = [{"show": {"text": f"Style {level}."}, "when": {"style": level}} for level in ("plain", "rich")]
    return make_study(
        team,
        variables={"tone": ["warm", "dry"], "style": {"levels": ["plain", "rich"], "within": True}},
        conditions=[],
        questionnaires=[],
        steps=[{"repeat": "style", "steps": [*shown, {"ask": asked}, why]}],
    )


def take_part(study, plain=(1, 2), rich=(4, 5), pick=2):
    visitor, order = arrive(study).agree(), []
    for _ in range(2):
        order.append("plain" if "Style plain." in visitor.text else "rich")
        first, second = plain if order[-1] == "plain" else rich
        visitor.post()
        form = visitor.form(p1=first, p2=second, **{visitor.name_of("Pick 2."): pick if order[-1] == "rich" else 2})
        visitor.send(*form).send(*form)
        if "Why?" in visitor.text:
            visitor.post(why="Dull")
    assert visitor.heading == "Thank you"
    return order


def exported(study, tmp_path):
    call_command("export_study", study.slug, "--out", str(tmp_path / "data.csv"), stdout=io.StringIO())
    return list(csv.DictReader(io.StringIO((tmp_path / "data.csv").read_text("utf-8-sig"))))


def test_each_level_is_answered_in_its_own_block_and_a_replay_changes_nothing(study, tmp_path, owner_client):
    order = take_part(study)
    assert [(block.position, block.levels["style"]) for block in Block.objects.order_by("position")] == list(
        enumerate(order, 1)
    )
    [row] = exported(study, tmp_path)
    names = ("p1_plain", "p1_rich", "why_plain", "pair_score_plain", "pair_score_rich", "pair_score", "not_shown")
    assert [row[name] for name in names] == ["1", "4", "Dull", "1.5", "4.5", "3", "why_rich"]
    assert row["tone"] == row["condition"]
    scoring.score_study(study.pk)
    assert Score.objects.get().person == 3
    assert "Dull" in owner_client.get(reverse("admin:response", args=[study.pk, Response.objects.get().pk])).text


def test_allocation_balances_arms(study):
    for _ in range(8):
        take_part(study)
    firsts = Block.objects.filter(position=1).values_list("response__condition__name", "levels__style")
    assert Counter(firsts) == {(tone, style): 2 for tone in ("warm", "dry") for style in ("plain", "rich")}


def test_a_check_failed_in_one_block_excludes_and_a_new_rule_is_applied_to_blocks(study):
    take_part(study, pick=5)
    assert Response.objects.get().exclusion == "attention"
    edit_study(study, rules={"attention": "flag"})
    exclusions.rescreen(study)
    assert list(Response.objects.values_list("included", "flagged")) == [(True, True)]


def test_withdrawal_erases_the_blocks(study):
    take_part(study)
    withdrawal.erase(study.participants.get(), "test")
    assert not Block.objects.exists()


def test_answered_levels_cannot_change(study):
    take_part(study)
    with pytest.raises(Refusal, match="levels and the occasions cannot change"), editing(study) as data:
        data["variables"]["style"]["levels"].append("long")


def test_a_program_submits_blocks_in_the_order_it_showed_them(study):
    def submit(*blocks):
        given = [{"levels": {"style": style}, "answers": answers} for style, answers in blocks]
        return submissions.submit(study, submissions.Submission({}, condition="dry", blocks=given), "test")

    with pytest.raises(Invalid, match="no block with the levels"):
        submit(("rich", {"p1": 4, "p2": 5}))
    with pytest.raises(Invalid, match=r"blocks\.1\.answers\.why"):
        submit(("rich", {"p1": 4, "p2": 5}), ("plain", {"p1": 1, "p2": 2}))
    submit(("rich", {"p1": 4, "p2": 5}), ("plain", {"p1": 2, "p2": 2}))
    assert list(Block.objects.order_by("position").values_list("levels__style", "answers__p1")) == [
        ("rich", 4),
        ("plain", 2),
    ]
