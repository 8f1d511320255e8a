"""A study's rows become one document, and each response records the system version that it rated.

The document is written in the study file's short form, which is turned into steps when it is read. Stored revisions
are in that form already, and stay as they are.
"""

import uuid
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

TEXTS = ("consent", "terminology", "debrief", "language", "minutes", "time_limit_minutes", "quiz_mistakes_allowed")
SETTINGS = ("translations", "allocation", "recruitment", "rules", "retest", "analysis")
GROUP = ("description", "offered", "cap")
CONDITION = ("polarity", "domain", "offered", "weight", "cap")
FILES = ("image", "video", "captions")
STIMULUS = (
    *("text", "image_description", "link", "embed", "track"),
    *("search_interface", "search_collection", "minimum_seconds", "minimum_events"),
)
QUESTION = ("text", "kind", "options", "optional", "accept", "minimum", "maximum")


def values(row: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def name_of(row: Any) -> str | None:
    return row.name.strip() if row else None


def document(study: Any) -> dict[str, Any]:
    asked = list(study.questions.select_related("group", "condition").order_by("position", "pk"))
    pages = list(study.questionnaires.select_related("instrument").order_by("position", "pk"))
    first = next((page.pk for page in pages if page.instrument_id), None)

    def questions(stage: str, page: Any = None) -> list[dict[str, Any]]:
        return [
            {"id": row.key, **values(row, QUESTION), "group": name_of(row.group), "condition": name_of(row.condition)}
            for row in asked
            if row.stage == stage and (stage != "questionnaire" or row.questionnaire_id == page)
        ]

    questionnaires = [
        {
            **values(page, ("title", "order", "review")),
            "instrument": page.instrument.data if page.instrument else None,
            "checks": [
                {"id": row.key, "text": row.text, "answer": row.answer}
                for row in asked
                if row.stage == "check" and (row.questionnaire_id or first) == page.pk
            ],
            "questions": questions("questionnaire", page.pk),
        }
        for page in pages
    ]
    questionnaires.append({"instrument": None, "questions": questions("questionnaire")})
    return {
        **values(study, TEXTS + SETTINGS),
        "groups": [{"name": name_of(row), **values(row, GROUP)} for row in study.groups.order_by("pk")],
        "conditions": [
            {
                "name": name_of(row),
                "group": name_of(row.group),
                "stimulus": values(row, STIMULUS) | {kind: getattr(row, kind).name or "" for kind in FILES},
                **values(row, CONDITION),
            }
            for row in study.conditions.order_by("pk")
        ],
        "screening": questions("screening"),
        "quiz": questions("quiz"),
        "questionnaires": [page for page in questionnaires if page["instrument"] or page["questions"]],
    }


def mark_outdated_consent(study: Any) -> None:
    """A translation that stayed as it was when the consent text last changed gives the old terms."""
    revisions = list(study.revisions.order_by("number"))

    def translated(data: dict[str, Any], code: str) -> str | None:
        return data.get("translations", {}).get(code, {}).get("consent")

    outdated = {}
    for code in study.translations:
        if text := translated(study.document, code):
            written_for = next((each for each in revisions if translated(each.data, code) == text), revisions[-1])
            if written_for.data.get("consent") != revisions[-1].data.get("consent"):
                outdated[code] = ["consent"]
    if outdated:
        marks = {"outdated_translations": outdated}
        study.document |= marks
        study.revision = study.revisions.create(number=revisions[-1].number + 1, data=revisions[-1].data | marks)


def settle_quiz(study: Any) -> None:
    """A quiz had one try and no stimulus to read again. It stays so, except on Prolific, which forbids that."""
    if not study.document["quiz"]:
        return
    recall = {"quiz_recall": study.recruitment.get("platform") != "prolific"}
    study.document |= recall
    if not recall["quiz_recall"]:
        last = study.revisions.order_by("number").last()
        study.revision = study.revisions.create(number=last.number + 1, data=last.data | recall)


def to_documents(apps: Any, schema_editor: Any) -> None:
    for study in apps.get_model("surveys", "Study").objects.all():
        study.document, study.edition = document(study), uuid.uuid4()
        mark_outdated_consent(study)
        settle_quiz(study)
        study.save()
        for row in (*study.groups.all(), *study.conditions.all()):
            row.name = name_of(row)
            row.save(update_fields=["name"])
        kept = study.responses.exclude(status="withdrawn")
        if study.system_version_id:
            kept.update(system_version=study.system_version_id)
        for condition in study.conditions.exclude(system_version=None):
            kept.filter(condition=condition).update(system_version=condition.system_version_id)
        # Earlier answers may have been scored by a later key.
        apps.get_model("surveys", "PendingWork").objects.create(study=study)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # It alters no table while checks on its rows are pending.


class Migration(migrations.Migration):
    dependencies = [("surveys", "0003_leases_become_jobs")]

    operations = [
        migrations.AddField("study", "document", models.JSONField(default=dict)),
        migrations.AddField("revision", "same_meaning", models.BooleanField(default=True)),
        migrations.AddField("tally", "order", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("response", "order", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField(
            "response",
            "system_version",
            models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="surveys.systemversion",
            ),
        ),
        migrations.AlterField(
            "response",
            "revision",
            models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="responses", to="surveys.revision"
            ),
        ),
        migrations.AddIndex(
            "response",
            models.Index(
                condition=models.Q(("system_version__isnull", False)),
                fields=["system_version", "study"],
                name="responses_by_version",
            ),
        ),
        migrations.CreateModel(
            name="Block",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                ("levels", models.JSONField(default=dict)),
                ("answers", models.JSONField(default=dict)),
                ("shown", models.JSONField(default=dict)),
                ("seconds", models.FloatField(null=True)),
                (
                    "response",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="surveys.response",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("response", "position"), name="one_block_per_position")]
            },
        ),
        migrations.RunPython(to_documents),
        migrations.DeleteModel("Question"),
        migrations.DeleteModel("Questionnaire"),
        *(migrations.RemoveField("study", name) for name in TEXTS + SETTINGS),
        *(migrations.RemoveField("stakeholdergroup", name) for name in GROUP),
        *(migrations.RemoveField("condition", name) for name in ("group", *CONDITION, *FILES, *STIMULUS)),
    ]
