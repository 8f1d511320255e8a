"""A paid study from recruitment to retest, with simulated participants, a real mail server and a moved clock."""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

from surveys.fieldwork.progress import progress
from surveys.models import Response
from tests.factories import make_study
from tests.racing import tallies_match_a_recount
from tests.visitor import Visitor, arrive
from tests.worker import do_jobs

CODES = {"complete": "DONE", "screened_out": "OUT", "retest": "AGAIN"}
PLANTED = {"inattentive": "attention", "hasty": "speed", "straight": "pattern"}
CAST = {"honest": 150, "twice": 20, "quitter": 30, "minor": 10, "inattentive": 10, "hasty": 10, "straight": 10}


def answer(visitor, role, clock):
    clock.shift(timedelta(minutes=1 if role == "hasty" else 7))
    answers = visitor.post().plausible()
    if role == "straight":
        answers = dict.fromkeys(answers, 2)
    return visitor.post(**answers | {visitor.name_of("Pick"): 1 if role == "inattentive" else 4})


def first_wave(study, name, role, group, clock):
    visitor = arrive(study, f"?id={name}").agree().choose(group).post(age=15 if role == "minor" else 30)
    if role == "minor" or (role == "quitter" and "repeats itself" in visitor.text):
        return visitor
    if role == "twice":
        assert arrive(study, f"?id={name}").page.form == visitor.page.form
    answer(visitor, role, clock).post(email=f"{name}@example.org", time_zone="Asia/Tokyo" if role == "twice" else "UTC")
    return arrive(study, f"?id={name}") if role == "twice" else visitor


def test_240_participants_through_both_waves(postgresql, mailbox, time_machine):
    time_machine.move_to(datetime(2027, 3, 1, 8, tzinfo=UTC), tick=False)
    study = make_study(
        minutes=10,
        groups=["Students", "Applicants"],
        screening=[{"id": "age", "text": "Age?", "kind": "number", "minimum": 18}],
        questionnaires=[{"instrument": "xeq", "checks": [{"id": "pick", "text": "Pick 4.", "answer": 4}]}],
        rules={"speed": "exclude", "pattern": "exclude"},
        recruitment={"codes": CODES},
        retest={"waves": 2},
    )
    chance, roles = random.Random(1), list(Counter(CAST).elements())
    # The last forty are honest, and refill the places that others left.
    people = dict(enumerate(chance.sample(roles[40:], 200) + roles[:40]))
    finishers = set()
    for number, role in people.items():
        visitor = first_wave(study, f"p{number}", role, ("Students", "Applicants")[number % 2], time_machine)
        expected = "OUT" if role == "minor" else None if "repeats itself" in visitor.text else "DONE"
        assert visitor.code == expected
        finishers |= {f"p{number}"} if expected == "DONE" else set()
        do_jobs("reservations")

    usable = Counter(study.responses.filter(included=True).values_list("group__name", "condition__name"))
    assert all(abs(usable[group, "Praised"] - usable[group, "Blamed"]) <= 1 for group in ("Students", "Applicants"))
    excluded = dict(study.responses.exclude(exclusion="").values_list("participant__platform_id", "exclusion"))
    assert excluded == {f"p{number}": PLANTED[role] for number, role in people.items() if role in PLANTED}
    total, by_condition = progress(study)
    assert (total.started, total.screened_out, total.analysed) == (240, 10, len(finishers) - 30)
    assert (by_condition["Praised"].dropped_out, by_condition["Blamed"].dropped_out) == (0, 230 - len(finishers))
    assert by_condition["Blamed"].dropped_out > 10

    time_machine.shift(timedelta(days=26))
    read = 0
    for _ in range(24 * 5):
        time_machine.shift(timedelta(hours=1))
        do_jobs("retest mail")
        for message in mailbox.messages[read:]:
            read += 1
            visitor = Visitor(re.search(r"http\S+", message.get_content())[0]).post()
            assert answer(visitor, "honest", time_machine).code == "AGAIN"

    assert Counter(message["To"] for message in mailbox.messages) == {f"{name}@example.org": 1 for name in finishers}
    waves = [
        set(Response.objects.filter(wave=wave, status="complete").values_list("participant", "condition"))
        for wave in (1, 2)
    ]
    assert waves[0] == waves[1]
    assert tallies_match_a_recount(study)
