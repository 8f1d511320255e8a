from typing import Any

from django.db import migrations
from django.db.models import F, Q, Value
from django.utils import timezone


def carry_over(apps: Any, _editor: Any) -> None:
    """A job for each piece of work that was due or half done."""
    jobs = apps.get_model("surveys", "Job").objects
    for kind, queue, model, due, team in (
        ("download", "heavy", "Download", Q(state="due"), F("study__team")),
        ("scale building", "heavy", "Development", Q(done__lt=F("asked")), F("study__team")),
        ("trend", "quick", "Trend", Q(due_at__isnull=False), F("system__team")),
        ("benchmark upload", "heavy", "BenchmarkUpload", Q(outcome=""), Value(0)),
    ):
        for pk, team_id in apps.get_model("analysis", model).objects.filter(due).values_list("pk", team):
            jobs.create(kind=kind, key=str(pk), queue=queue, team_id=team_id, due_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0005_publish_seen_views"),
    ]

    operations = [
        migrations.RunPython(carry_over),
        migrations.RemoveField(
            model_name="development",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="development",
            name="held_until",
        ),
        migrations.RemoveField(
            model_name="download",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="download",
            name="claimed_until",
        ),
        migrations.RemoveField(
            model_name="download",
            name="percent",
        ),
        migrations.RemoveField(
            model_name="download",
            name="step",
        ),
        migrations.RemoveField(
            model_name="trend",
            name="due_at",
        ),
    ]
