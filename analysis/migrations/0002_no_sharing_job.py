from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0001_initial"),
    ]

    operations = [
        migrations.RunSQL("DELETE FROM analysis_job WHERE kind = 'sharing'", migrations.RunSQL.noop),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[("scoring", "Scoring"), ("summary", "Summary"), ("validation", "Validation")], max_length=10
            ),
        ),
    ]
