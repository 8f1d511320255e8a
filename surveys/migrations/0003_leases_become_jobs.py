from typing import Any

from django.db import migrations
from django.utils import timezone


def carry_over(apps: Any, _editor: Any) -> None:
    """A job for each piece of work that was due or half done. The scheduler finds mail that has not been tried."""
    jobs, now = apps.get_model("surveys", "Job").objects, timezone.now()
    batches = apps.get_model("surveys", "ImportBatch").objects
    for kind, records, team in (
        ("import", batches.filter(state__in=["reading", "queued", "storing"]), "study__team"),
        ("import removal", batches.filter(state="undoing"), "study__team"),
        ("collection", apps.get_model("surveys", "Collection").objects.filter(state="reading"), "team"),
    ):
        for pk, team_id in records.order_by("pk").values_list("pk", team):
            jobs.create(kind=kind, key=str(pk), queue="heavy", team_id=team_id, due_at=now)
    tried = apps.get_model("surveys", "Invitation").objects.filter(state="waiting", attempts__gt=0)
    for pk, team_id, attempts, held_until in tried.values_list(
        "pk", "participant__study__team", "attempts", "held_until"
    ):
        its = {"key": str(pk), "team_id": team_id, "attempts": attempts}
        jobs.create(kind="retest mail", queue="mail", due_at=held_until or now, **its)


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0002_jobs"),
    ]

    operations = [
        migrations.RunPython(carry_over),
        migrations.RemoveField(
            model_name="collection",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="collection",
            name="held_until",
        ),
        migrations.RemoveField(
            model_name="importbatch",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="importbatch",
            name="claim",
        ),
        migrations.RemoveField(
            model_name="importbatch",
            name="held_until",
        ),
        migrations.RemoveField(
            model_name="invitation",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="invitation",
            name="held_until",
        ),
        migrations.RemoveField(
            model_name="teaminvite",
            name="held_until",
        ),
    ]
