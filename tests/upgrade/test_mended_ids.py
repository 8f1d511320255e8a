"""The release could store ids and codes by which nobody can be paid."""

from importlib import import_module

from django.apps import apps

from surveys.models import Participant, Response
from tests.factories import make_study
from tests.prolific import PROLIFIC, link, pid
from tests.visitor import complete

MAIL = "@email.prolific.com"


def test_ids_and_codes_are_mended(team):
    study = make_study(team, recruitment=PROLIFIC)
    for name in "abc":
        complete(study, link(name))
    complete(make_study(team), f"?id=other{MAIL}")
    again = Response.objects.get(submission_id="sub-a")
    again.pk, again.wave, again.code = None, 2, "https://app.prolific.com/submissions/complete?cc=AGAIN"
    again.save()
    Participant.objects.filter(platform_id=pid("b")).update(platform_id=pid("b") + MAIL)
    Participant.objects.filter(platform_id=pid("c")).update(platform_id=pid("a") + MAIL)

    import_module("surveys.migrations.0006_mend_ids_and_codes").mend(apps, None)

    assert list(study.responses.order_by("pk").values_list("participant__platform_id", "submission_id", "code")) == [
        (pid("a"), "sub-a", "DONE"),
        (pid("b"), "sub-b", "DONE"),
        (pid("a") + MAIL, "sub-c", "DONE"),
        (pid("a"), "", "AGAIN"),
    ]
    assert Participant.objects.filter(platform_id=f"other{MAIL}").exists()
