from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Subquery


def copy_from_owners(apps: Any, _editor: Any) -> None:
    responses = apps.get_model("surveys", "Response").objects.filter(pk=OuterRef("response"))
    comments = apps.get_model("analysis", "Comment").objects
    comments.update(written_at=Subquery(responses.values("finished_at")))
    owner = comments.filter(pk=OuterRef("comment"))
    apps.get_model("analysis", "CommentTag").objects.update(study=Subquery(owner.values("study")))


def study(**more: Any) -> models.ForeignKey:
    return models.ForeignKey("surveys.study", models.CASCADE, related_name="comment_tags", db_index=False, **more)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0010_trend_figures")]

    operations = [
        migrations.AddField("comment", "written_at", models.DateTimeField(null=True)),
        migrations.AddField("commenttag", "study", study(null=True)),
        migrations.RunPython(copy_from_owners, migrations.RunPython.noop),
        migrations.AlterField("commenttag", "study", study()),
        migrations.AddIndex("comment", models.Index(fields=["study", "written_at", "id"], name="comments_by_date")),
        migrations.AddIndex("commenttag", models.Index(fields=["study", "name", "comment"], name="tags_by_study")),
    ]
