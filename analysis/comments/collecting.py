"""Keeping the stored comments in step with the answers. Scoring calls this, and so does every erasure."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

from analysis.comments.questions import comment_questions, main_scale, text_questions
from analysis.comments.words import searchable
from analysis.models.comments import Comment
from surveys.definitions.kinds.text import Text
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas
from surveys.models import Block, ImportBatch, Kind, Response, Status, Study
from surveys.models.bulk import delete_rows, prepare_insert
from surveys.models.short_transactions import ROWS
from surveys.models.studies import flow_of
from surveys.studies.revisions import fields_in

Answers = Mapping[str, Any]
_ONLY_AN_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CHANGEABLE = ("score", "rated_low", "written_at")


class _Part(NamedTuple):
    """A block of a response or, at position 0, the answers that were given once."""

    position: int
    levels: dict[str, str]
    answers: Answers


def settings_of(study: Study) -> str:
    """When this changes, the comments of every response must be collected again."""
    questions = comment_questions(study)
    return repr((sorted(questions), _scale_name(study))) if questions else ""


def _scale_name(study: Study) -> str:
    return scale.name if (scale := main_scale(study)) else ""


def collect(study: Study, response_ids: Collection[int]) -> None:
    """Bring the comments of these responses up to date. The caller has locked the responses.

    Only finished responses have any, and no pilot does.
    A comment that is still there keeps its id, its tags and its being quoted, even while its question is set aside.
    """
    if not (asked := text_questions(study)):
        return
    wanted, scale = comment_questions(study), _scale_name(study)
    stored = {
        (each.response_id, each.block, each.question): each
        for each in Comment.objects.filter(response__in=response_ids).only(
            "response", "block", "question", "text", *_CHANGEABLE
        )
    }
    new, changed = [], []
    for response_id, revision_id, finished_at, parts in _parts(study, response_ids):
        for part, key, text in _texts(parts, revision_id, asked):
            facts = _ratings(part, parts, revision_id, scale) | {"written_at": finished_at}
            place = (response_id, part.position, key)
            if place in stored and stored[place].text == text:
                comment = stored.pop(place)
                if any(getattr(comment, name) != value for name, value in facts.items()):
                    vars(comment).update(facts)
                    changed.append(comment)
            elif key in wanted:
                where = {"response_id": response_id, "block": part.position, "question": key, "levels": part.levels}
                new.append(where | facts | {"text": text, "searchable": searchable(text)})
    Comment.objects.filter(pk__in=[each.pk for each in stored.values()]).delete()
    Comment.objects.bulk_update(changed, _CHANGEABLE)
    prepare_insert(Comment(study_id=study.pk), new)()


def _parts(study: Study, response_ids: Collection[int]) -> Iterator[tuple[int, UUID, datetime | None, list[_Part]]]:
    blocks = defaultdict(list)
    rows = Block.objects.filter(response__in=response_ids).order_by("position")
    for response_id, *block in rows.values_list("response_id", *_Part._fields):
        blocks[response_id].append(_Part(*block))
    responses = Response.objects.filter(pk__in=response_ids, kind=study.main_kind, status=Status.COMPLETE).order_by(
        "pk"
    )
    for pk, revision_id, finished_at, answers in responses.values_list("pk", "revision_id", "finished_at", "answers"):
        yield pk, revision_id, finished_at, [_Part(0, {}, answers), *blocks[pk]]


def _texts(parts: list[_Part], revision_id: UUID, keys: Collection[str]) -> Iterator[tuple[_Part, str, str]]:
    fields = fields_in(revision_id)
    # An import can add the answer to a question that the response's own revision lacks.
    keys = [key for key in keys if key not in fields or isinstance(fields[key], Text)]
    for part in parts:
        for key in keys:
            text = _UNSTORABLE.sub("", answer).strip() if isinstance(answer := part.answers.get(key), str) else ""
            if text and not _ONLY_AN_ADDRESS.fullmatch(text):
                yield part, key, text


def _ratings(own: _Part, parts: list[_Part], revision_id: UUID, scale: str) -> dict[str, Any]:
    """A comment in a block is about that block, so the person's other blocks count only if it rates nothing."""
    formula, goodness = _scoring(revision_id, scale)
    rated = [own.answers] if own.position and goodness.keys() & own.answers.keys() else [each.answers for each in parts]
    given = defaultdict(list)
    for answers in rated:
        for key in goodness.keys() & answers.keys():
            middle, direction = goodness[key]
            given[key].append((answers[key] - middle) * direction)
    low = sorted((mean, key) for key, values in given.items() if (mean := fmean(values)) < 0)
    rated_alike = ("".join(f"\n{key}" for _, key in own) + "\n" for _, own in groupby(low, itemgetter(0)))
    return {
        "score": _score(formula, flow_of(revision_id).instruments[scale], rated) if formula else None,
        "rated_low": "".join(rated_alike),
    }


def _score(formula: Formula, instrument: Instrument, rated: list[Answers]) -> float | None:
    """A short form gives no personal score, so the mean of the answers stands in, in the score's units."""
    scores = []
    for answers in rated:
        given = {key: weight for key, weight in formula.coefficients.items() if key in answers and weight}
        if given and (instrument.sample or formula.coefficients.keys() <= answers.keys()):
            above_middle = sum(weight * (answers[key] - instrument.midpoint) for key, weight in given.items())
            answered = sum(map(abs, given.values())) / sum(map(abs, formula.coefficients.values()))
            scores.append((formula.low + formula.high) / 2 + above_middle / answered)
    return round(fmean(scores), 9) if scores else None


@lru_cache(maxsize=256)
def _scoring(revision_id: UUID, scale: str) -> tuple[Formula | None, dict[str, tuple[float, int]]]:
    """The main scale's formula. Then for each item its middle, and 1 if higher answers are better or else -1."""
    instruments = flow_of(revision_id).instruments
    goodness = {
        item.id: (each.midpoint, 1 if item.reverse == each.scoring.lower_is_better else -1)
        for each in instruments.values()
        for item in each.items
    }
    return formulas(instruments[scale]).person if scale in instruments else None, goodness


def erase(study: Study, response_ids: Sequence[int], **_: Any) -> None:
    """Receives `erased`. Responses that are deleted outright take their comments with them.

    An import that is being undone has staged its own responses again, and may have added answers to others that stay.
    """
    if response_ids:
        Comment.objects.filter(response__in=response_ids).delete()
        return
    delete_rows(Comment.objects.filter(study=study, response__kind=Kind.STAGED))
    # A study that is being deleted is not among `Study.objects`, and its design can no longer be read.
    being_undone = Study.objects.filter(pk=study.pk, imports__state=ImportBatch.State.UNDOING)
    ids = [int(pk) for extended in being_undone.values_list("imports__extended", flat=True) for pk in extended]
    for start in range(0, len(ids), ROWS):
        collect(study, ids[start : start + ROWS])
