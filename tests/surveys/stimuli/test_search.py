from collections import Counter
from unittest.mock import Mock

import pytest
from bs4 import BeautifulSoup
from django.db import OperationalError
from django.test import Client

from surveys.fieldwork import withdrawal
from surveys.models import Event, Response
from surveys.stimuli import collections, engagement, search_answer
from surveys.views import search
from tests.surveys.stimuli.tasks import address, arrive, is_done, searching, stored, study_with
from tests.visitor import Visitor


class Searcher:
    """Posts the page's form as a browser would."""

    def __init__(self, response):
        self.client, self.address = Client(enforce_csrf_checks=True), address(response)
        self.read(self.client.get(self.address))

    def read(self, reply):
        self.status, self.page = reply.status_code, BeautifulSoup(reply.content, "html.parser")

    def form(self):
        return {tag["name"]: tag.get("value", "") for tag in self.page.select("input")}

    def do(self, action, **typed):
        self.read(self.client.post(self.address, self.form() | typed | {"do": action}, follow=True))
        return self

    def texts(self, selector):
        return [" ".join(tag.text.split()) for tag in self.page.select(selector)]


def around_the_frame(response):
    return Visitor(f"/p/{response.participant.key}/")


@pytest.fixture
def response(team):
    return arrive(study_with(team, searching(minimum_events=3)))


def test_a_query_survives_a_database_outage(response, monkeypatch):
    person = Searcher(response)
    with monkeypatch.context() as patch:
        patch.setattr(search.events, "record", Mock(side_effect=OperationalError))
        assert person.do("search", words="ferry").status == 503
    person.read(person.client.post(person.address, person.form(), follow=True))
    assert stored(response) == [("query", "ferry")]


def test_the_answer_on_the_screen_is_the_answer(response):
    person, page = Searcher(response).do("search", words="  winter   ferry "), around_the_frame(response)
    assert "Please answer this question" in page.post(task_answer="").text
    assert "read a little more" in page.post(task_answer="A guess").text
    assert page.page.textarea.text == around_the_frame(response).page.textarea.text == "A guess"
    assert "Silt has made the channel" in person.do("open-11").texts("article")[0]
    assert "Please answer this question" in page.post(task_answer=" ").text
    assert person.texts("h1 span")[1] in page.page.legend.text
    assert page.post(task_answer="Silt,\r\nI think").heading == "Your views"
    assert stored(response) == [("query", "winter ferry"), ("done", "Silt,\nI think"), ("view", "11")]
    assert Response.objects.get().answers == {}
    task = engagement.by_response(response.study)[response.pk]
    topics = {topic.id: topic.question for topic in collections.find(0, "harbour-news").topics}
    assert person.texts("h1 span")[1] == topics[task.task_topic]
    assert (task.task_queries, task.task_views, round(task.task_seconds, -1)) == (1, 1, 60)


def test_a_minimum_of_views_counts_different_documents(team):
    response = arrive(study_with(team, searching(minimum_views=2)))
    person, page = Searcher(response).do("open-11").do("open-11"), around_the_frame(response)
    assert "open a result that you have not read" in page.post(task_answer="Silt").text
    person.do("open-12")
    assert page.post(task_answer="Silt").heading == "Your views"


def test_a_reload_keeps_the_query(response):
    person = Searcher(response).do("search", words="ferry").do("search", words="bees")
    assert Searcher(response).texts(".hit") == person.texts(".hit") != []
    assert not person.do("search", words="").texts(".hit")


def test_opening_addresses_stores_nothing_and_keeps_the_topic(response, client):
    pages = [client.get(address(response) + query) for query in ("", "?q=ferry", "?q=ferry&document=3")]
    assert len({BeautifulSoup(page.content, "html.parser").h1.text for page in pages}) == 1
    assert not Event.objects.exists()


def test_topics_are_drawn_evenly():
    corpus = collections.find(0, "harbour-news")
    counts = Counter(search_answer.draw_topic(corpus, person).id for person in range(5000))
    assert len(counts) == 10
    assert all(380 < count < 620 for count in counts.values())


def test_a_double_click_is_one_event(response):
    person = Searcher(response)
    for words in ("bees", "bees", "wild bees"):
        person.client.post(person.address, person.form() | {"do": "search", "words": words})
    assert stored(response) == [("query", "bees"), ("query", "wild bees")]


def test_a_closed_question_takes_only_its_options(team):
    response = arrive(study_with(team, searching(collection="harbour-news-quiz")))
    page = around_the_frame(response)
    options = [label.text for label in page.page.select(".options label")]
    assert page.post().page.select(".why") and page.post(task_answer="Other").page.select(".why")
    assert not is_done(response)
    page.choose(options[2])
    assert (is_done(response), stored(response)) == (True, [("done", options[2])])


def test_the_interfaces_differ_only_in_their_reasons(team):
    plain, bars, confidence = (
        Searcher(arrive(study_with(team, searching(name)))).do("search", words="island ferry winter harbour")
        for name in ("plain", "bars", "confidence")
    )
    assert plain.texts(".hit") == bars.texts(".hit") == confidence.texts(".hit")
    assert (len(plain.texts(".hit")), plain.texts(".reasons, .method")) == (10, [])
    lengths = [sum(float(part["width"][:-1]) for part in bar.select("rect")) for bar in bars.page.select("svg")]
    assert [f"{length:.0f}%" for length in lengths] == confidence.texts(".reasons div:first-child dd")
    assert lengths[0] == pytest.approx(100, abs=0.01)
    assert not set(plain.texts(".hit")) & set(plain.do("page-2").texts(".hit"))
    assert "Hidden name" not in str(bars.page)


@pytest.mark.parametrize("odd", ["<script>x</script>", "\0", "9" * 400, "²", "-1", "0"])
def test_odd_input_stays_text_and_breaks_nothing(response, odd):
    person = Searcher(response)
    for action in ("search", f"open-{odd}", f"page-{odd}", odd):
        assert person.do(action, words=odd, answer=odd, page=odd, document=odd, nonce=odd).status == 200
        assert not person.page.select("script")


def test_a_preview_searches_and_stores_nothing(response):
    unsaved = Response(study=response.study, revision=response.revision, condition=response.condition)
    person = Searcher(unsaved).do("search", words="bees")
    assert person.texts(".hit")
    assert not Event.objects.exists()


def test_after_withdrawal_the_page_shows_and_stores_nothing(response):
    person = Searcher(response).do("search", words="Private")
    withdrawal.erase(response.participant, "test")
    assert person.do("search", words="bees").status == 410
    assert "Private" not in str(person.page)
    assert not Event.objects.exists()


def test_the_task_speaks_the_participants_language(response):
    Response.objects.update(language="de")
    person = Searcher(response).do("search", words="ferry")
    assert (person.page.html["lang"], person.texts(".search button")) == ("de", ["Suchen"])
    assert person.texts(".count")[0].startswith("Ergebnisse 1 bis ")
