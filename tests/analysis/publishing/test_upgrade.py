"""The migration in which the shared view that was last seen becomes the first published report."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from analysis.reports.document import Notice
from analysis.runs import links, runs
from tests.factories import add_responses, make_study
from tests.publishing import preview

BEHIND = "To protect participants, people join and leave this view at least five at a time."


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("undrawn")
def test_the_view_last_seen_is_published_with_how_many_it_counts(team):
    study, unseen = make_study(team), make_study(team)
    add_responses(study, 9)
    link, run = links.share(study, "Board", 1, "test"), runs.up_to_date(study)
    add_responses(study, 3, seed=1)
    runs.up_to_date(study)
    first, *rest = run.document.sections
    first = first.model_copy(update={"blocks": (Notice(text=BEHIND), *first.blocks)})
    document = run.document.model_copy(update={"sections": (first, *rest)})
    stored = {"source_data": run.source_data, "document_data": document.model_dump_json(), "fingerprint": "f"}

    view = MigrationLoader(None).project_state(("analysis", "0001_initial")).apps.get_model("analysis", "SharedView")

    class Before:
        def get_model(self, app, name):
            return view if name == "SharedView" else apps.get_model(app, name)

    with connection.schema_editor() as editor:
        editor.create_model(view)
    try:
        for owner, people, seen in ((study, 9, True), (study, 12, False), (unseen, 5, False)):
            view.objects.create(study_id=owner.pk, people=people, seen=seen, **stored)
        import_module("analysis.migrations.0005_publish_seen_views").publish_seen_views(Before(), None)
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(view)

    page = Client().get(link.address).text
    assert "This report counts 9 of the 12 people" in page and BEHIND not in page
    assert not unseen.publications.exists()
    assert "only 3 people" in preview(study).refusal
