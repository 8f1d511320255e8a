"""Reading a study's comments. These are for researchers: a viewer sees only the quotes of a publication."""

from collections.abc import Sequence

from django.db.models import QuerySet, Value
from django.db.models.functions import Length, StrIndex

from analysis.comments.questions import comment_questions
from analysis.models.comments import Comment
from surveys.models import Response, Status, Study
from surveys.studies.history import History

_CANDIDATES = 200
_SENTENCE, _PHRASE = 20, 8
"""Lengths in bytes, which suits Chinese as well as English. "No" and "Nothing" are shorter than a phrase."""


def comments_of(study: Study, responses: QuerySet[Response] | None = None) -> QuerySet[Comment]:
    """Those of `responses`, or else of every finished response that is not excluded. Pilots are always left out."""
    found = Comment.objects.filter(
        study=study,
        question__in=comment_questions(study),
        response__kind=study.main_kind,
        response__status=Status.COMPLETE,
    )
    return found.filter(response__included=True) if responses is None else found.filter(response__in=responses)


def rating_low(comments: QuerySet[Comment], study: Study, item_id: str) -> QuerySet[Comment]:
    """Those whose writers rated the item low, in its latest meaning."""
    found = comments.alias(place=StrIndex("rated_low", Value(f"\n{item_id}\n"))).filter(place__gt=0)
    history = History(study)
    if all(each.same_meaning for each in history.past) or item_id not in history.fields:
        return found
    return found.filter(response__revision__in=[each.pk for each in history.with_latest_meaning(item_id)])


def about_items(
    study: Study, item_ids: Sequence[str], responses: QuerySet[Response] | None = None, most: int = 2
) -> dict[str, list[Comment]]:
    """For each item, the most telling comments of people who rated it low. No text is given twice.

    Quotes come first. Then come people who rated few other items low, since they are likeliest to mean this one.
    """
    found: dict[str, list[Comment]] = {key: [] for key in item_ids}
    comments, seen = comments_of(study, responses), set()
    for key in item_ids if comment_questions(study) else ():
        ranked = rating_low(comments, study, key).order_by("-quoted", Length("rated_low"), "place", "-pk")
        candidates = [each for each in ranked[:_CANDIDATES] if each.quoted or len(each.text.encode()) >= _PHRASE]
        for each in sorted(candidates, key=lambda each: (not each.quoted, len(each.text.encode()) < _SENTENCE)):
            if len(found[key]) < most and each.searchable not in seen:
                found[key].append(each)
                seen.add(each.searchable)
    return found
