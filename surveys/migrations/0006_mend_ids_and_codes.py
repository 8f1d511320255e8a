"""Mend the ids and codes that would keep someone from being paid."""

import re
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

MAIL_DOMAIN = "@email.prolific.com"


def mend(apps: Any, schema_editor: Any) -> None:
    people, responses = (apps.get_model("surveys", name).objects for name in ("Participant", "Response"))

    # An old link filed a later wave under an earlier one's submission.
    earlier = responses.filter(
        participant=OuterRef("participant"), wave__lt=OuterRef("wave"), submission_id=OuterRef("submission_id")
    )
    responses.filter(Exists(earlier), wave__gt=1).exclude(submission_id="").update(submission_id="")

    pasted = people.filter(platform_id__endswith=MAIL_DOMAIN, study__document__recruitment__platform="prolific")
    for person in pasted:
        plain = person.platform_id.removesuffix(MAIL_DOMAIN)
        if not people.filter(study=person.study_id, kind=person.kind, platform_id=plain).exists():
            people.filter(pk=person.pk).update(platform_id=plain)

    for address in set(responses.filter(code__contains="/submissions/complete").values_list("code", flat=True)):
        if found := re.search(r"\?cc=([\w-]+)", address):
            responses.filter(code=address).update(code=found[1])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0005_submissions_and_mail")]

    operations = [migrations.RunPython(mend)]
