import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0003_results_as_jobs")]

    operations = [
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source_data", models.TextField(blank=True)),
                ("document_data", models.TextField(blank=True)),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("fingerprint", models.CharField(max_length=64)),
                ("people", models.PositiveIntegerField(default=0)),
                ("versions_data", models.TextField(default="[]")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("run_number", models.PositiveIntegerField(null=True)),
                ("refusal", models.TextField(blank=True)),
                ("checked_against", models.JSONField(default=list)),
                ("published_at", models.DateTimeField(null=True)),
                ("current", models.BooleanField(default=False)),
                ("opened", models.BooleanField(default=False)),
                ("study", models.ForeignKey("surveys.study", models.CASCADE, related_name="publications")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(current=True), fields=("study",), name="one_current_publication"
                    )
                ]
            },
        ),
    ]
