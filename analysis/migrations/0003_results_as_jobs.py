from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


def carry_over(apps: Any, _editor: Any) -> None:
    """Each study's count of changes, how far scoring had got, and the results that were due or had failed."""
    jobs, states = apps.get_model("surveys", "Job").objects, apps.get_model("analysis", "ScoringState").objects
    old = apps.get_model("analysis", "Job").objects
    changes = dict(old.values_list("study_id").annotate(models.Max("changes")))
    for job in old.select_related("study"):
        if job.kind == "scoring":
            swept_to = job.swept_to if job.due_since else None
            states.create(study=job.study, changes=changes[job.study_id], swept_to=swept_to)
        elif job.due_since or job.failure:
            its = {"key": str(job.study_id), "study": job.study, "team_id": job.study.team_id}
            jobs.create(
                kind=job.kind, queue="heavy", due_at=job.due_since and timezone.now(), failure=job.failure, **its
            )


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_no_sharing_job"), ("surveys", "0002_jobs")]

    operations = [
        migrations.CreateModel(
            name="ScoringState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("swept_to", models.BigIntegerField(null=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveys.study"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.RunPython(carry_over),
        migrations.DeleteModel(name="Job"),
    ]
