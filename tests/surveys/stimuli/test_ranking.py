import itertools
import math
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.models.interaction import Document
from surveys.stimuli import collections, ranking, results

WORDS = st.sampled_from(["oak", "elm", "yew", "fir", "ash", "pine"])


def searched(texts, query):
    index = ranking.build(Document(title="", text=text) for text in texts)
    with mock.patch.object(ranking, "_index", return_value=index):
        return ranking.search(collections.Corpus([]), query, 0, 100)


def textbook(documents, term, document):
    """BM25 as in Kamphuis et al. (2020), Lucene's variant."""
    having, often = sum(term in each for each in documents), document.count(term)
    length = len(document) * len(documents) / sum(map(len, documents))
    return (
        math.log(1 + (len(documents) - having + 0.5) / (having + 0.5)) * often / (often + 1.2 * (0.25 + 0.75 * length))
    )


@given(st.lists(st.lists(WORDS, min_size=1, max_size=12), min_size=1, max_size=12), st.lists(WORDS, min_size=1))
def test_scores_shares_and_order_are_those_of_the_formula(documents, query):
    terms = list(dict.fromkeys(query))
    parts = {number: [textbook(documents, term, each) for term in terms] for number, each in enumerate(documents, 1)}
    scores = {number: sum(own) for number, own in parts.items() if sum(own)}
    found = searched(map(" ".join, documents), " ".join(query))
    assert (found.words, found.matches) == (terms, len(scores))
    assert [scores[hit.position] for hit in found.hits] == pytest.approx(sorted(scores.values(), reverse=True))
    for hit in found.hits:
        assert hit.parts == pytest.approx(parts[hit.position], rel=1e-6)
        assert hit.shares == pytest.approx([part / scores[hit.position] for part in parts[hit.position]], rel=1e-6)
        assert hit.relevance == pytest.approx(scores[hit.position] / max(scores.values()), rel=1e-6)


@given(st.lists(st.floats(0.01, 10), min_size=1, max_size=6))
def test_confidence_is_what_leaving_out_words_in_every_way_gives(parts):
    outcomes = [
        (math.prod(0.8 if stays else 0.2 for stays in kept), sum(itertools.compress(parts, kept)))
        for kept in itertools.product([True, False], repeat=len(parts))
    ]
    mean = sum(chance * score for chance, score in outcomes)
    spread = math.sqrt(sum(chance * (score - mean) ** 2 for chance, score in outcomes))
    assert ranking.Hit(1, tuple(parts), 1).confidence == pytest.approx(1 - spread / mean)


@pytest.mark.parametrize(
    ("query", "positions"),
    [("FERRY", [1]), ("cafe", [2]), ("town", [2]), ("boxes bus", [3]), ("हिन्दी", [4]), ("the of", []), ("?! zz", [])],
)
def test_case_accents_plurals_and_common_words_do_not_matter(query, positions):
    texts = ["The ferries", "The town’s café", "A box of glass", "हिन्दी भाषा", "हिन"]
    assert [hit.position for hit in searched(texts, query).hits] == positions


@pytest.mark.parametrize("pair", ["movie movies", "calorie calories", "bus buses", "city cities", "search searching"])
def test_the_forms_of_a_word_find_each_other(pair):
    for word in pair.split():
        assert searched([*pair.split(), "other"], word).matches == 2


@pytest.mark.parametrize("topic", collections.find(0, "harbour-news-quiz").topics, ids=lambda topic: topic.id)
def test_a_built_in_question_finds_its_answer_but_only_inside_a_story(topic):
    answer = {
        "ferry": "silt",
        "oysters": "copper",
        "library": "£1.7 million",
        "flooding": "restore the salt marsh",
        "turbines": "dusk",
        "meals": "playtime",
        "bridge": "water main",
        "bees": "soil bare",
        "wreck": "slates",
        "clinic": "timetable",
    }[topic.id]
    corpus = collections.find(0, "harbour-news")
    shown = results.listing(corpus, topic.question, 1).results
    assert any(answer in document.text.lower() for document in corpus.documents([each.position for each in shown]))
    assert not any(answer in f"{each.title} {each.snippet}".lower() for each in shown)


def test_a_collection_without_an_index_of_stems_gets_one_at_its_first_search(team):
    collection = team.collections.create(name="Old", state="ready")
    collection.folder.mkdir(parents=True)
    for position, text in ((2, "Two movies"), (1, "A bus")):
        collection.documents.create(position=position, title="", text=text)
    found = ranking.search(collections.Corpus([], collection), "movie", 0, 10)
    assert [hit.position for hit in found.hits] == [2]
