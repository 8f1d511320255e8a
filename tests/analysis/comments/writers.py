"""A study with a short scale and a text question, and simulated people who comment in it."""

from analysis.runs.scoring import score_study
from surveys.fieldwork.recording import Entry, record
from tests.factories import make_study

CLEAR = {
    "name": "clear",
    "scale": {1: "Strongly disagree", 2: "Disagree", 3: "Neutral", 4: "Agree", 5: "Strongly agree"},
    "items": [
        {"id": "why", "text": "I know why it decided so."},
        {"id": "next", "text": "I know what to do next."},
        {"id": "lost", "text": "I felt lost.", "reverse": True},
    ],
}
NOTE = {"id": "note", "text": "Anything **else**?", "kind": "text", "optional": True}
CONTENT = {"why": 4, "next": 5, "lost": 3}
"""Scores 4, and rates nothing low."""


def commented_study(team, *questions, **keys):
    page = {"instrument": CLEAR, "questions": list(questions or [NOTE])}
    return make_study(team, **{"conditions": [], "questionnaires": [page]} | keys)


def write(study, text, fields=None, **answers):
    """One person's comment, once the workers have collected it. None if they made none of it."""
    study.refresh_from_db()
    given = {key: answer for key, answer in (CONTENT | {"note": text} | answers).items() if answer is not None}
    (response,) = record(study, [Entry(given, **fields or {})], "api")
    score_study(study.pk)
    return response.comments.first()


def texts(comments):
    return [each.text for each in comments]
