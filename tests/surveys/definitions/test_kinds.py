import pytest
from django.core.management import call_command

from analysis.exports import dataset
from surveys.definitions.questions import Question
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal
from surveys.studies import library
from tests.factories import make_study
from tests.visitor import arrive

QUESTIONS = [
    {"id": "ease", "text": "Was it **easy**? <b>", "kind": "rating", "options": ["No", "Partly", "Yes"], "minimum": 0},
    {"id": "tone", "text": "It felt", "kind": "differential", "options": ["cold", "warm"], "no_response": True},
    {"id": "sure", "text": "How sure?", "kind": "slider", "options": ["Guess", "Certain"], "no_response": True},
]
NONE = "(no response)"


@pytest.fixture
def asking(team):
    why = {"ask": {"questions": [{"id": "why", "text": "Why?", "kind": "text"}]}, "when": {"ease": ["0"]}}
    return make_study(team, conditions=[], questionnaires=[], steps=[{"ask": {"questions": QUESTIONS}}, why])


def test_scales_start_unanswered_and_store_their_points(asking):
    person = arrive(asking).agree()
    assert person.page.legend.decode_contents() == "Was it <strong>easy</strong>? &lt;b&gt;"
    assert not person.page.select("[checked]") and person.page.select_one("[name=sure]")["value"] == ""
    assert [link.text for link in person.post().page.select(".alert a")] == [
        "1. Was it easy? <b>",
        "2. It felt",
        "3. How sure?",
    ]
    assert "from 0 to 100" in person.post(ease=0, tone=7, sure=101).text
    assert person.post(ease=0, tone=7, sure=0).names == ["why"]
    assert asking.responses.get().answers == {"ease": 0, "tone": 7, "sure": 0}


def test_no_response_stores_nothing_and_only_where_it_is_offered(asking):
    person = arrive(asking).agree()
    assert len(person.post(ease=NONE, tone=NONE, sure=["", NONE]).page.select(".wrong")) == 1
    assert len(person.page.select(".no-response [checked]")) == 2
    assert "not both" in person.post(ease=2, tone=NONE, sure=["40", NONE]).text
    assert person.post(ease=2, tone=NONE, sure=["", NONE]).code
    assert asking.responses.get().answers == {"ease": 2}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "rating"}, "a label for every point"),
        ({"kind": "rating", "options": list("abc"), "maximum": 7}, "a label for every point"),
        ({"kind": "differential", "options": list("abc")}, "two opposite words"),
        ({"kind": "slider", "maximum": 500}, "from 2 to 101 points"),
        ({"kind": "slider", "maximum": 1.5}, "whole numbers"),
        ({"kind": "slider", "minimum": 5, "maximum": 1}, "from 2 to 101 points"),
        ({"kind": "rating", "options": list("ab"), "accept": ["a"]}, "no right answer"),
    ],
)
def test_a_faulty_scale_is_refused(keys, cause):
    with pytest.raises(Refusal, match=cause):
        Question.parse({"id": "q", "text": "?"} | keys)


def test_subscales_are_scored_alone_and_one_without_an_answer_spares_the_rest(team):
    study = make_study(team, conditions=[], questionnaires=["tia", "ueq-s", "umux-lite"])
    person = arrive(study).agree().post(**{f"tia_{n}": 4 for n in range(1, 20)} | {"tia_3": NONE})
    person.post(**{f"ueq_{n}": point for n, point in enumerate([3, 2, 2, 1, -3, 0, 0, 1], 1)}).post(umux_1=7, umux_2=4)
    data = dataset.dataset(study, dataset.Choices())
    row = dict(zip([each.name for each in data.variables], next(iter(data.batches))[0], strict=True))
    assert {name: value for name, value in row.items() if name.endswith("_score")} == pytest.approx(
        {
            "tia_reliability_competence_score": (4 * 4 + 2 * 2) / 6,
            "tia_understanding_predictability_score": 3,
            "tia_familiarity_score": None,
            "tia_intention_of_developers_score": 4,
            "tia_propensity_to_trust_score": (2 + 4 + 4) / 3,
            "tia_trust_in_automation_score": 4,
            "ueq_s_pragmatic_score": 2,
            "ueq_s_hedonic_score": -0.5,
            "umux_lite_score": (7 + 4 - 2) * 100 / 12,
        }
    )


def test_a_report_on_sus_gives_its_grade(tmp_path, capsys):
    # Each person scores (3 × 5 + 3 × 5) × 2.5 = 75, which is a B.
    rows = [",".join(f"sus_{n}" for n in range(1, 11)), *["4,2,4,2,4,2,4,2,4,2"] * 3]
    (file := tmp_path / "sus.csv").write_text("\n".join(rows))
    call_command("analyse", str(file), "--instrument", "sus", "--scores-only")
    assert "That is grade B on" in capsys.readouterr().out


def test_a_teams_instrument_outlasts_a_built_in_one_that_takes_its_name(team):
    own = {"name": "ati", "scale": {"1": "No", "2": "Yes"}, "items": [{"id": "own", "text": "?"}]}
    team.instruments.create(name="ati", version=1, data=own)
    assert make_study(team, questionnaires=["ati"]).revision.flow.instruments["ati"].item_ids == ("own",)
    assert library.save(team, Instrument.parse(own | {"title": "Ours"})).version == 2
