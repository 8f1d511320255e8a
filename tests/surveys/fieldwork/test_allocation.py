from collections import Counter
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surveys.fieldwork import allocation, exclusions, withdrawal
from surveys.fieldwork.progress import progress
from surveys.models import Response, Tally
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of
from tests.factories import edit_study, editing, make_study
from tests.racing import tallies_match_a_recount
from tests.visitor import arrive, complete

reusing_the_database = settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])


def placed(study, **only):
    return Counter(study.responses.filter(**only).exclude(condition=None).values_list("condition__name", flat=True))


def draws(study, number):
    tallies = [Tally(condition_id=pk) for pk in setup_of(study).conditions]
    for _ in range(number):
        allocation.choose(setup_of(study), tallies, tallies).taken += 1
    return [tally.taken for tally in tallies]


@reusing_the_database
@given(weights=st.lists(st.integers(1, 5), min_size=2, max_size=5), rounds=st.integers(1, 6))
def test_whole_rounds_follow_the_weights_exactly(team, weights, rounds):
    study = make_study(team, conditions=[{"name": f"C{n}", "weight": weight} for n, weight in enumerate(weights)])
    assert draws(study, rounds * sum(weights)) == [rounds * weight for weight in weights]


def test_an_order_that_is_no_longer_used_still_counts_towards_its_condition(study):
    first, second = setup_of(study).conditions
    vacant = [Tally(condition_id=first), Tally(condition_id=second, taken=1)]
    assert (
        allocation.choose(setup_of(study), vacant, [*vacant, Tally(condition_id=first, order=1, taken=2)]) is vacant[1]
    )


def test_ties_are_broken_at_random(study):
    assert 120 < sum(draws(study, 1)[0] for _ in range(400)) < 280


def test_simple_randomisation_does_not_balance(team):
    study = make_study(team, allocation={"method": "simple"})
    assert {tuple(draws(study, 2)) for _ in range(200)} == {(2, 0), (1, 1), (0, 2)}


STEPS = st.sampled_from(["finish", "abandon", "speed through", "wait", "come back", "withdraw", "include", "relax"])


@reusing_the_database
@given(steps=st.lists(STEPS, min_size=4, max_size=14))
def test_tallies_equal_a_recount_and_refilling_levels_the_groups(team, time_machine, steps):
    with transaction.atomic():
        study, waiting = make_study(team, rules={"pattern": "exclude"}), []
        for step in steps:
            finished = study.responses.filter(status="complete").first()
            if step == "finish":
                complete(study)
            elif step == "abandon":
                waiting.append(arrive(study).agree())
            elif step == "speed through":
                complete(study, **{f"xeq_{n}": 3 for n in range(1, 19)})
            elif step == "wait":
                time_machine.move_to(timezone.now() + timedelta(hours=2))
                allocation.expire_reservations()
            elif step == "come back" and waiting:
                waiting.pop().finish()
            elif step == "withdraw" and finished:
                withdrawal.erase(finished.participant, "test")
            elif step == "include" and finished:
                exclusions.override(finished, "include", "Looked fine.", "test")
            elif step == "relax":
                edit_study(study, rules={})
                exclusions.rescreen(study)
            assert tallies_match_a_recount(study)
        time_machine.move_to(timezone.now() + timedelta(hours=2))
        allocation.expire_reservations()
        usable = placed(study, included=True)
        for _ in range(abs(usable["Praised"] - usable["Blamed"])):
            complete(study)
        usable = placed(study, included=True)
        assert usable["Praised"] == usable["Blamed"]
        transaction.set_rollback(True)


def test_a_full_study_says_so_before_consent_and_reopens_when_a_place_lapses(team, time_machine):
    study = make_study(team, allocation={"cap": 2})
    slow, hesitant = arrive(study).agree(), arrive(study)
    complete(study)
    assert arrive(study).heading == hesitant.agree().heading == "This study is full"
    assert study.participants.count() == 2
    time_machine.move_to(timezone.now() + timedelta(minutes=61))
    allocation.expire_reservations()
    total, by_condition = progress(study)
    assert (total.dropped_out, sorted(entry.dropped_out for entry in by_condition.values())) == (1, [0, 1])
    complete(study)
    assert placed(study, included=True) == {"Praised": 1, "Blamed": 1}
    assert slow.finish().code
    assert Response.objects.filter(included=True).count() == 3


@pytest.mark.parametrize(
    ("groups", "conditions", "expected"),
    [
        (["A", "B"], [{"name": "X", "group": "A"}, {"name": "Y", "group": "B"}], {("A", "X"): 4, ("B", "Y"): 4}),
        ([{"name": "A", "cap": 1}, "B"], [{"name": "X"}], {("A", "X"): 1, ("B", "X"): 4}),
        (["A", "B"], [{"name": "X", "cap": 5}], {("A", "X"): 4, ("B", "X"): 1}),
    ],
)
def test_limits_and_caps(team, groups, conditions, expected):
    study = make_study(team, groups=groups, conditions=conditions)
    for group in "AAAABBBB":
        if (visitor := arrive(study)).page.form:
            visitor.agree().choose(group)
    assert Counter(study.responses.exclude(condition=None).values_list("group__name", "condition__name")) == expected


def test_pilots_are_kept_apart(team):
    study = make_study(team, opened=False, allocation={"cap": 1})
    assert arrive(study).response.status_code == arrive(study, "?pilot=wrong").response.status_code == 404
    visitor = complete(study, f"?pilot={study.pilot_key}")
    visitor.open(study.pilot_link).agree().finish()
    assert list(study.responses.values_list("kind", "status")) == [("pilot", "complete")] * 2
    assert progress(study)[0].started == 0
    assert not Tally.objects.filter(kind="real", taken__gt=0).exists()


def test_a_retired_condition_keeps_its_responses_and_gets_no_more(study):
    complete(study), complete(study)
    with editing(study) as data:
        data["conditions"][1]["offered"] = False
    complete(study), complete(study)
    assert placed(study) == {"Praised": 3, "Blamed": 1}
    with pytest.raises(Refusal, match="No condition is offered"), editing(study) as data:
        data["conditions"][0]["offered"] = False
