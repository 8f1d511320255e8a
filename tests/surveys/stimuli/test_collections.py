import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from surveys.models import Role
from surveys.models.interaction import Collection
from surveys.refusal import Refusal
from surveys.stimuli import collections, reading, results
from surveys.studies import lifecycle, storage
from tests.factories import make_member, make_team
from tests.surveys.stimuli.tasks import address, arrive, searching, study_with
from tests.worker import do_jobs

DOCUMENTS = 'title,text\nTides,"The moon pulls the sea.\n\nSo does the <b>sun</b>."\n,Café owners like the sun.\n'
TOPICS = "id,question,option 1,option 2\ntides,What pulls the sea?,The moon,The wind\nopen,Why?,,\n"


def upload(client, team, name="Science", documents=DOCUMENTS, topics=TOPICS):
    files = {"documents": documents, "topics": topics}
    form = {part: SimpleUploadedFile(f"{part}.csv", text.encode()) for part, text in files.items()}
    reply = client.post("/admin/collections/", form | {"team": team.pk, "name": name})
    do_jobs("collection")
    return reply


def test_an_upload_is_searched_by_its_teams_participants(owner_client, client, team):
    upload(owner_client, team)
    assert Collection.names_for(team) == ["harbour-news", "harbour-news-quiz", "Science"]
    assert "2 documents, 2 topics (1 closed)" in owner_client.get("/admin/collections/").text
    listed = results.listing(collections.find(team.pk, "Science"), "sun", 1).results
    assert [result.title for result in listed] == ["Document 2", "Tides"]
    page = client.get(address(arrive(study_with(team, searching(collection="Science")))) + "?q=sun&document=1").text
    assert "<p>So does the &lt;b&gt;sun&lt;/b&gt;.</p>" in page


def test_other_teams_and_viewers_neither_see_use_nor_delete_it(owner_client, team):
    upload(owner_client, team)
    other, pk = make_team("Other"), team.collections.get().pk
    for user in (make_member(other), make_member(team, Role.VIEWER)):
        owner_client.force_login(user)
        assert "Science" not in owner_client.get("/admin/collections/", follow=True).text
        assert owner_client.post(f"/admin/collections/{pk}/delete/").status_code == 404
        upload(owner_client, team, "Intruding")
    assert team.collections.count() == 1
    with pytest.raises(Refusal, match="missing"):
        collections.find(other.pk, "Science")
    flow = storage.definition_of(study_with(team, searching(collection="Science")))
    assert lifecycle.obstacles(team, flow) == []
    assert "no search collection 'Science'" in lifecycle.obstacles(other, flow)[0]


def test_a_collection_in_use_stays_and_an_unused_one_goes_with_its_files(
    owner_client, team, django_capture_on_commit_callbacks
):
    for name in ("Used", "Unused"):
        upload(owner_client, team, name)
    study_with(team, searching(collection="Used"))
    rows = list(team.collections.all())
    with django_capture_on_commit_callbacks(execute=True):
        for row in rows:
            owner_client.post(f"/admin/collections/{row.pk}/delete/")
    assert {row.name: row.folder.exists() for row in rows} == {"Used": True, "Unused": False}
    assert Collection.names_for(team)[2:] == ["Used"]
    assert "already a collection" in upload(owner_client, team, "used").text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"documents": TOPICS, "topics": DOCUMENTS}, "In the topics file: The file has no column"),
        ({"documents": "title,text\nA,b\nC,\n"}, "In the documents file: Row 3 has no text"),
        ({"documents": "title,text\n"}, "has 0 documents"),
        ({"documents": "title,text\nThe,of the\n"}, "no words"),
        ({"topics": "id,question\na,Why?\nA,How?\n"}, "is used twice"),
        ({"topics": "question,option 1\nWhy?,Because\n"}, "Row 2: a closed question needs at least two options"),
        ({"topics": "question,choices\nWhy?,a|b\n"}, "one for each option"),
    ],
)
def test_a_faulty_upload_names_its_cause_and_can_be_replaced(owner_client, team, files, cause):
    upload(owner_client, team, **files)
    assert cause in team.collections.get().problem
    assert "Science" not in Collection.names_for(team)
    upload(owner_client, team)
    assert "Science" in Collection.names_for(team)


def test_headers_may_be_spelled_as_people_do():
    source = b"My topics\n\nQuestion;OPTION_B;Option A;Notes\nWhy?;No;Yes;ignore\n;;;\nHow?;;;\n"
    assert [tuple(dict(topic).values()) for topic in reading.read_topics(source)] == [
        ("1", "Why?", ("Yes", "No")),
        ("2", "How?", ()),
    ]


TEXT = st.text('abé ,;"\n', min_size=1, max_size=30).map(lambda text: f"x{text}y")


@given(st.lists(TEXT, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_comes_back_as_written(texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["title", "text"], *(["Story", text] for text in texts)])
    assert [document.text for document in reading.read_documents(file.getvalue().encode())] == texts
