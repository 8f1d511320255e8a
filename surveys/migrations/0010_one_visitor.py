from typing import Any

from django.db import migrations, models


def keep_verdicts(apps: Any, _editor: Any) -> None:
    """Only new studies exclude impossibly fast responses by default, so no stored result changes."""
    for study in apps.get_model("surveys", "Study").objects.all():
        if study.document.get("minutes"):
            study.document.setdefault("rules", {})["exclude_instant"] = False
            study.save(update_fields=["document"])


class Migration(migrations.Migration):
    dependencies = [("surveys", "0009_row_digests")]

    operations = [
        migrations.AddField(model_name="response", name="network", field=models.PositiveIntegerField(null=True)),
        migrations.RunPython(keep_verdicts),
    ]
