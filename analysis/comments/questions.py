"""Which of a study's text questions hold comments, and which scale's score stands beside them."""

import uuid
from functools import lru_cache
from typing import NamedTuple

from analysis.models.comments import Comment
from surveys.definitions.inline_markdown import without_marks
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.models.studies import flow_of
from surveys.studies.revisions import fields_in
from surveys.studies.setup import setup_at, setup_of
from surveys.tables.identity import asks_who_they_are


class TextQuestion(NamedTuple):
    text: str
    """Its latest wording."""
    holds_comments: bool


def text_questions(study: Study) -> dict[str, TextQuestion]:
    """By id, from every revision."""
    return _text_questions(study.pk, study.edition)


def comment_questions(study: Study) -> dict[str, str]:
    """The wording of each question that holds comments, by id."""
    return {key: each.text for key, each in text_questions(study).items() if each.holds_comments}


def main_scale(study: Study) -> Instrument | None:
    setup = setup_of(study)
    scales, primary = setup.flow.instruments.values(), (setup.primary or "").casefold()
    return min(scales, key=lambda each: each.name.casefold() != primary, default=None)


def score_name(study: Study) -> str:
    """A short form gives no personal score."""
    return "Mean answer" if (scale := main_scale(study)) and scale.sample else "Score"


def wording_for(comment: Comment) -> str:
    """Its question, as the writer's revision worded it."""
    if field := fields_in(comment.response.revision_id).get(comment.question):
        return field.plain_text
    return text_questions(comment.study)[comment.question].text


@lru_cache(maxsize=256)
def _text_questions(study_id: int, edition: uuid.UUID) -> dict[str, TextQuestion]:
    setup = setup_at(study_id, edition)
    found: dict[str, TextQuestion] = {}
    for flow in map(flow_of, setup.study.revisions.order_by("-number").values_list("pk", flat=True)):
        in_questionnaires = {each.id for page in flow.questionnaires for each in page.questions}
        for each in flow.questions:
            if each.kind == "text" and each.id not in found:
                is_personal = asks_who_they_are(each.id) or asks_who_they_are(each.text)
                usually = each.id in in_questionnaires and each.offered and not is_personal
                found[each.id] = TextQuestion(without_marks(each.text), setup.analysis.comments.get(each.id, usually))
    return found
