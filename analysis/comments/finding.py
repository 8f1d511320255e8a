"""Reading a study's comments. These are for researchers: a viewer sees only the quotes of a publication."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from django.db.models import Avg, Count, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Length, StrIndex
from django.db.models.lookups import In, IsNull

from analysis.comments.curating import spelled
from analysis.comments.questions import comment_questions
from analysis.comments.words import terms_of
from analysis.filters.filter import Filter
from analysis.filters.stored_answers import TextOf
from analysis.models.comments import Comment, CommentTag
from surveys.models import Study
from surveys.models.participants import LOOKED_AT
from surveys.refusal import Refusal
from surveys.studies import revisions
from surveys.studies.history import History
from surveys.tables.words import folded

LONGEST_SEARCH, MOST_TERMS = 200, 12
ORDERS: dict[str, tuple[Any, str]] = {
    "newest": ("-written_at", "-pk"),
    "lowest": (F("score").asc(nulls_last=True), "-pk"),
    "highest": (F("score").desc(nulls_last=True), "-pk"),
}
_CANDIDATES = 200
_SENTENCE, _PHRASE = 20, 8
"""Lengths in bytes, which suits Chinese as well as English. "No" and "Nothing" are shorter than a phrase."""


def comments_of(study: Study, chosen: Filter | None = None, *, included: bool | None = True) -> QuerySet[Comment]:
    """With `included` None, excluded people's are there too."""
    found = Comment.objects.filter(study=study, question__in=comment_questions(study))
    # An index finds the few who are excluded, which spares reading every response.
    excluded = Q(response__in=study.responses.filter(LOOKED_AT, included=False))
    if included is not None:
        found = found.filter(~excluded if included else excluded)
    if not chosen:
        return found
    for name, levels in chosen.levels.items():
        level = TextOf("levels", name)
        found = found.filter(Q(In(level, levels)) | Q(IsNull(level, True)))
    return found.filter(response__in=chosen.narrow(study.responses.all()))


@dataclass(frozen=True)
class Search:
    """What a researcher looks for, beside the filter of people. The page and the API use these names."""

    search: str = ""
    min_score: float | None = None
    max_score: float | None = None
    low: str = ""
    """The id of an item that the writer rated low."""
    question: str = ""
    tag: str = ""
    show: Literal["", "quoted", "untagged", "excluded"] = ""

    def among(self, study: Study, chosen: Filter | None = None) -> QuerySet[Comment]:
        # A quote stays in the published report when its writer is excluded, so it must stay within reach.
        found = comments_of(study, chosen, included={"excluded": False, "quoted": None}.get(self.show, True))
        if len(terms := terms_of(self.search)) > MOST_TERMS:
            raise Refusal(f"A search can have {MOST_TERMS} words. Put a phrase in quotation marks, or leave some out.")
        tags = CommentTag.objects.filter(comment=OuterRef("pk"))
        conditions = [
            *(Q(searchable__contains=term) for term in terms),
            self.min_score is not None and Q(score__gte=self.min_score),
            self.max_score is not None and Q(score__lte=self.max_score),
            self.question and Q(question=self.question),
            self.tag and Exists(tags.filter(name=spelled(study, self.tag))),
            self.show == "quoted" and Q(quoted=True),
            self.show == "untagged" and ~Exists(tags),
        ]
        found = found.filter(*filter(None, conditions))
        return rating_low(found, study, self.low) if self.low else found


class TagCount(NamedTuple):
    name: str
    comments: int
    score: float | None
    """The mean over those comments."""


def count_tags(study: Study, comments: QuerySet[Comment]) -> list[TagCount]:
    """The commonest first."""
    # Naming the study lets the database start from the tags, which most comments lack.
    tagged = comments.filter(tags__study=study).values_list("tags__name").annotate(Count("pk"), Avg("score"))
    return sorted(map(TagCount._make, tagged), key=lambda each: (-each.comments, folded(each.name)))


def in_full(comments: QuerySet[Comment]) -> QuerySet[Comment]:
    """With all that is shown beside each, in a fixed number of queries."""
    related = ("participant", "group", "condition", "system_version")
    return comments.prefetch_related("tags", *(f"response__{name}" for name in related))


def items_of(study: Study) -> dict[str, str]:
    """What a writer can have rated low: by id, the latest wording of every item that the study has scored."""
    found: dict[str, str] = {}
    for flow in revisions.flows(study):
        for item in (item for instrument in flow.instruments.values() for item in instrument.items):
            found.setdefault(item.id, item.text)
    return found


def rating_low(comments: QuerySet[Comment], study: Study, item_id: str) -> QuerySet[Comment]:
    """Those whose writers rated the item low, in its latest meaning."""
    found = comments.alias(place=StrIndex("rated_low", Value(f"\n{item_id}\n"))).filter(place__gt=0)
    history = History(study)
    if all(each.same_meaning for each in history.past) or item_id not in history.fields:
        return found
    return found.filter(response__revision__in=[each.pk for each in history.with_latest_meaning(item_id)])


def about_items(
    study: Study, among: Mapping[str, QuerySet[Comment]], most: int, first: Collection[str] = ()
) -> dict[str, list[Comment]]:
    """For each item's id, the most telling of its comments whose writers rated it low. No text is given twice.

    Quotes come first. Then come people who rated few other items as low, since they are likeliest to mean this one.
    The items in `first` choose before the others.
    """
    ranked = []
    for key, comments in among.items():
        low = rating_low(comments, study, key).order_by("-quoted", Length("rated_low"), "-pk")
        for each in low[:_CANDIDATES]:
            if each.quoted or len(each.text.encode()) >= _PHRASE:
                rank = (
                    key not in first,
                    not each.quoted,
                    len(each.text.encode()) < _SENTENCE,
                    each.rated_as_low_as(key),
                )
                ranked.append((rank, key, each))
    found: dict[str, list[Comment]] = {key: [] for key in among}
    seen = set()
    for _, key, each in sorted(ranked, key=itemgetter(0)):
        if len(found[key]) < most and each.searchable not in seen:
            found[key].append(each)
            seen.add(each.searchable)
    return found
