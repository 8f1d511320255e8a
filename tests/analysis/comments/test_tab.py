import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.comments import curating
from analysis.comments.words import marked, terms_of
from analysis.runs.scoring import score_study
from surveys.fieldwork import exclusions, withdrawal
from surveys.models import Role
from tests.analysis.comments.writers import CLEAR, NOTE, commented_study, write
from tests.factories import make_member, make_study
from tests.researcher import form_values


@pytest.fixture
def study(team):
    return commented_study(team, groups=["Staff", "Guests"])


class Tab:
    def __init__(self, client, study, query=""):
        self.client, self.address = client, f"/admin/studies/{study.pk}/comments/?{query}"
        self.page = BeautifulSoup(client.get(self.address).text, "html.parser")

    @property
    def texts(self):
        return [each.text for each in self.page.select(".comment blockquote")]

    @property
    def tags(self):
        return [tuple(cell.text for cell in row.select("th, td")) for row in self.page.select(".comment-side tbody tr")]

    def send(self, inside, **values):
        form = self.page.select_one(inside).find_parent("form")
        return self.client.post(self.address, form_values(form) | values, follow=True)


@pytest.fixture
def tab(owner_client, study):
    return lambda query="": Tab(owner_client, study, query)


def test_only_researchers_of_a_study_that_asks_for_text_have_the_tab(team, study, owner_client):
    def has_tab(study):
        return f"/{study.pk}/comments/" in owner_client.get(f"/admin/studies/{study.pk}/downloads/").text

    assert (has_tab(study), has_tab(make_study(team))) == (True, False)
    owner_client.force_login(make_member(team, Role.VIEWER))
    assert not has_tab(study)
    assert owner_client.get(f"/admin/studies/{study.pk}/comments/").status_code == 404


def test_a_search_ignores_case_and_accents_in_any_script(study, tab):
    searches = {
        "ÜBERSICHT strasse": "Die Übersicht zur Straße",
        "ОБЪЯСНЕНИЕ": "Нужно объяснение",
        "ΛΟΓΟΣ": "Ο λόγος;",
        "açiklama": "AÇIKLAMA yok",
        "太慢": "解释太慢了",
        "100%25": "Not 100% sure",
        '"too slow"': "Far too\nslow",
        "don't": "I don’t know",
    }
    for text in (*searches.values(), "100 times slow, too"):
        write(study, text)
    assert {search: tab(f"search={search}").texts for search in searches} == {
        search: [text] for search, text in searches.items()
    }
    assert marked("Die Straße", terms_of("STRASS")) == [("Die ", False), ("Straß", True), ("e", False)]


def test_comments_are_narrowed_by_score_item_people_and_exclusion(study, tab):
    groups = study.revision.flow.group_ids
    write(study, "One", {"group_id": groups["Staff"]}, why=1, next=1, lost=5)
    write(study, "Three", {"group_id": groups["Guests"]}, why=4, next=2, lost=3)
    write(study, "Four")
    exclusions.override(write(study, "Excluded").response, "exclude", "Careless", "test")
    expected = {
        "": ["Four", "Three", "One"],
        "order=lowest": ["One", "Three", "Four"],
        "min_score=3&max_score=3": ["Three"],
        "low=why": ["One"],
        "is.stakeholder_group=Guests": ["Three"],
        "show=excluded": ["Excluded"],
    }
    assert {query: tab(query).texts for query in expected} == expected
    for wrong in ("low=gone", "min_score=nan", "is.condition=Gone", "search=a%00", "search=a+b+c+d+e+f+g+h+i+j+k+l+m"):
        shown = tab(wrong)
        assert (shown.texts, bool(shown.page.select(".errorlist, .cm-problem"))) == ([], True), wrong


def test_on_a_short_form_the_mean_answer_stands_for_the_score(team, owner_client):
    study = commented_study(team, questionnaires=[{"instrument": CLEAR, "sample": 2, "questions": [NOTE]}])
    write(study, "Short", why=2, next=None, lost=1)
    assert Tab(owner_client, study).page.select_one(".comment .cm-badge").text == "Mean answer 3.50"


def test_two_tabs_and_a_second_click_lose_nothing(study, tab):
    comment, other = write(study, "Too slow", why=1), write(study, "Slow and vague")
    old, inside = tab(), f"#comment-{comment.pk} input"
    tab().send(inside, tags="Speed, UI/UX")
    for _ in range(2):
        old.send(inside, tags="detail", quoted="yes")
    old.send(f"#comment-{other.pk} input", tags=" SPEED ")
    old.send(inside, untag="UI/UX")
    assert tab().tags == [("Speed", "2", "3.50"), ("detail", "1", "3.00")]
    assert (tab("show=quoted").texts, tab("tag=DETAIL").texts, tab("show=untagged").texts) == (["Too slow"],) * 2 + (
        [],
    )

    refused = old.send(inside, tags="fine, " + "x" * 41)
    assert "from 1 to 40 characters" in refused.text and "fine" not in comment.tag_names
    withdrawal.erase(comment.response.participant, "test")
    assert "That comment is gone" in old.send(inside, quoted="yes").text
    assert "slow" not in " ".join(study.audit_entries.values_list("what", flat=True))


def test_a_search_is_tagged_as_it_was_seen_and_tags_are_merged_and_removed(study, tab):
    first = write(study, "Too slow")
    write(study, "Slow to load")
    write(study, "Vague")
    seen = tab("search=slow")
    write(study, "Not slow at all")
    assert "Tagged 2 comments" in seen.send("#tag-all", tag_all="slow").text
    curating.change(first, "test", add_tags=["Speed"])
    tab("tag=slow").send("#new-name", new_name="speed")
    assert tab().tags == [("Speed", "2", "4.00")]
    tab("tag=Speed").send("#new-name", remove_tag="Speed")
    assert tab().tags == []


def test_a_researcher_says_which_questions_hold_comments(team, owner_client):
    study = commented_study(team, NOTE, NOTE | {"id": "name", "text": "What would you call it?"})
    write(study, "A note", name="Clearview")
    shown = Tab(owner_client, study)
    assert shown.texts == ["A note"]
    shown.send("[name=among]", holds_comments="name")
    score_study(study.pk)
    assert Tab(owner_client, study).texts == ["Clearview"]


def test_a_page_takes_as_many_queries_for_three_comments_as_for_one(study, tab):
    def queries(more):
        for _ in range(more):
            comment = write(study, "Slow", {"group_id": study.revision.flow.group_ids["Staff"]})
            curating.change(comment, "test", add_tags=["speed"])
        tab()
        with CaptureQueriesContext(connection) as made:
            tab()
        return len(made)

    assert queries(1) == queries(2)
