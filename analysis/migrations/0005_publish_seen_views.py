"""The shared view that was last seen becomes the study's first published report. One that nobody saw is dropped."""

import json
from typing import Any

from django.db import migrations

LAGGING = "To protect participants, people join and leave this view"


def publish_seen_views(apps: Any, schema_editor: Any) -> None:
    views, reports = apps.get_model("analysis", "SharedView").objects, apps.get_model("analysis", "Publication").objects
    analysed = dict(apps.get_model("analysis", "Summary").objects.values_list("study_id", "people"))
    for pk in dict(views.filter(seen=True).order_by("pk").values_list("study_id", "pk")).values():
        view = views.get(pk=pk)
        source, document = json.loads(view.source_data), json.loads(view.document_data)
        label = _label(view.people, analysed.get(view.study_id, view.people))
        source["cover"]["notices"] = [label, *(text for text in source["cover"]["notices"] if LAGGING not in text)]
        first = document["sections"][0]
        others = [block for block in first["blocks"] if LAGGING not in block.get("text", "")]
        first["blocks"] = [{"kind": "notice", "text": label, "tone": "caution"}, *others]
        reports.create(
            **{name: getattr(view, name) for name in ("study_id", "fingerprint", "people", "versions_data")},
            source_data=json.dumps(source),
            document_data=json.dumps(document),
            created_at=view.created_at,
            published_at=view.created_at,
            current=True,
            opened=True,
        )


def _label(counted: int, analysed: int) -> str:
    if counted > analysed:
        return f"This report counts {counted:,} people, although only {analysed:,} remained in the study's results."
    label = f"This report counts {counted:,} of the {analysed:,} people in the study's results."
    if counted < analysed:
        label += " Whole groups may be missing, so its totals can be far from the true ones."
    return label


class Migration(migrations.Migration):
    dependencies = [("analysis", "0004_publications")]

    operations = [
        migrations.RunPython(publish_seen_views, migrations.RunPython.noop),
        migrations.DeleteModel("SharedView"),
    ]
