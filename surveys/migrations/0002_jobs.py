from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def carry_over(apps: Any, _editor: Any) -> None:
    """What each study was last screened and scheduled by, and any rescreening that was due."""
    jobs = apps.get_model("surveys", "Job").objects
    for study in apps.get_model("surveys", "Study").objects.all():
        its = {"key": str(study.pk), "study": study, "team_id": study.team_id}
        due_at = django.utils.timezone.now() if study.screening_due else None
        jobs.create(kind="rescreening", queue="heavy", inputs=study.screened_by, due_at=due_at, **its)
        jobs.create(kind="rescheduling", queue="mail", inputs=study.scheduled_by, **its)


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=30)),
                ("key", models.CharField(blank=True, max_length=36)),
                ("queue", models.CharField(max_length=10)),
                ("team_id", models.BigIntegerField(default=0)),
                ("inputs", models.JSONField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                ("urgent", models.BooleanField(default=False)),
                ("requests", models.PositiveBigIntegerField(default=0)),
                ("written_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("lease", models.UUIDField(null=True)),
                ("leased_until", models.DateTimeField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("step", models.CharField(blank=True, max_length=200)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("failure", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveys.study"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["queue", "team_id", "due_at"],
                        name="jobs_in_turn",
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("kind", "key"), name="one_job_per_record")],
            },
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveField(
            model_name="study",
            name="scheduled_by",
        ),
        migrations.RemoveField(
            model_name="study",
            name="screened_by",
        ),
        migrations.RemoveField(
            model_name="study",
            name="screening_due",
        ),
    ]
