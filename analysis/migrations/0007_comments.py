from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def collect_comments(apps: Any, _editor: Any) -> None:
    """Have the workers go over the answers that are already stored."""
    pending = apps.get_model("surveys", "PendingWork").objects
    for study_id in apps.get_model("surveys", "Response").objects.values_list("study_id", flat=True).distinct():
        pending.create(study_id=study_id)


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0006_leases_become_jobs"),
        ("surveys", "0010_one_visitor"),
    ]

    operations = [
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("question", models.CharField(max_length=100)),
                ("block", models.PositiveSmallIntegerField(default=0)),
                ("quoted", models.BooleanField(default=False)),
                ("score", models.FloatField(null=True)),
                ("rated_low", models.TextField(blank=True)),
                ("levels", models.JSONField(default=dict)),
                ("searchable", models.TextField()),
                ("text", models.TextField()),
                (
                    "response",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="surveys.response",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="surveys.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="publication",
            name="quotes",
            field=models.ManyToManyField(related_name="publications", to="analysis.comment"),
        ),
        migrations.CreateModel(
            name="CommentTag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=40)),
                (
                    "comment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tags",
                        to="analysis.comment",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(condition=models.Q(("quoted", True)), fields=["study"], name="quotes"),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(fields=("response", "block", "question"), name="one_comment_per_answer"),
        ),
        migrations.AddConstraint(
            model_name="commenttag",
            constraint=models.UniqueConstraint(fields=("comment", "name"), name="one_tag_per_name"),
        ),
        migrations.RunPython(collect_comments, migrations.RunPython.noop),
    ]
