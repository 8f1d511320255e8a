"""A study's responses as the data frame that `analysis.psychometrics` takes."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.dataset.latest import latest_ratings
from analysis.filters.filter import Filter
from surveys import columns
from surveys.definitions.design import Condition
from surveys.models import Block, Response, Status, Study
from surveys.studies import revisions
from surveys.studies.history import History, ScaleVersion
from surveys.studies.setup import setup_of
from surveys.studies.trial_rows import NUMERIC, RESPONSE, trial_rows

BLOCK, PLACE = " block", " position"
"""Columns of a block's id and position. No id of an item or question begins with a space."""

_CHUNK = 5000
_FIELDS = {
    "participant_id": columns.PARTICIPANT,
    "wave": columns.WAVE,
    "rating": columns.RATING,
    "status": columns.STATUS,
    "included": columns.INCLUDED,
    "condition_id": columns.CONDITION,
    "group_id": columns.GROUP,
    "domain": columns.DOMAIN,
    "system_version_id": columns.VERSION,
    "revision__number": columns.REVISION,
    "language": columns.LANGUAGE,
}


def study_frame(
    history: History, extra: Sequence[str] = (), *, complete_only: bool = False, chosen: Filter | None = None
) -> pd.DataFrame:
    """One row per response of `study.main_kind` that is not withdrawn, indexed by its id, oldest first.

    There is a float column for each item of each scored instrument, and a column of stored answers for each id in
    `extra`. Beside them stand `participant` (a number), `wave`, `status`, `included`, `condition`, each between-person
    variable, `polarity`, `domain`, `stakeholder_group`, `page_language`, `revision`, `system_version` (an id)
    and `rating_number`. Someone who rated again has a row for each rating.
    It holds the answers given once, in every version of a scale: score only the rows that `of_version` gives.

    Analyse with `complete_only`: someone who never finished is not `included`, and would be counted as excluded.
    """
    study, items = history.study, history.item_ids
    wanted = _responses(study).filter(status=Status.COMPLETE) if complete_only else _responses(study)
    wanted = chosen.narrow(wanted) if chosen else wanted
    rows = list(wanted.values_list("pk", *_FIELDS, Cast("answers", TextField())))
    frame = pd.DataFrame(rows, columns=["id", *_FIELDS.values(), "text"]).drop(columns="text").set_index("id")
    answers = _answers(rows, items, extra)
    # A question from before these columns existed may have one of their names, and keeps it.
    frame = pd.concat([frame.drop(columns=answers.columns, errors="ignore"), answers], axis=1)
    return labelled(study, frame.astype({columns.INCLUDED: bool}).sort_index())


def one_row_each(frame: pd.DataFrame) -> pd.DataFrame:
    """With one row for someone who rated again: their latest included rating or, with none, their latest."""
    people, first_wave = frame[columns.PARTICIPANT].to_numpy(), (frame[columns.WAVE] == 1).to_numpy()
    if len(pd.unique(people[first_wave])) == first_wave.sum():
        return frame
    counted = latest_ratings(people, first_wave & frame[columns.INCLUDED].to_numpy())
    excluded = latest_ratings(people, first_wave & ~np.isin(people, people[counted]))
    return frame[counted | excluded | ~first_wave]


def block_frame(history: History, extra: Sequence[str] = ()) -> pd.DataFrame:
    """One row per block of the complete responses, in the order met and indexed by the response's id.

    Beside the answers stand `BLOCK`, `PLACE` and each within-person variable.
    """
    blocks = Block.objects.filter(response__in=_responses(history.study).filter(status=Status.COMPLETE))
    texts = (Cast(name, TextField()) for name in ("levels", "answers"))
    rows = list(blocks.order_by("response_id", "position").values_list("response_id", "pk", "position", *texts))
    answers = _answers(rows, history.item_ids, extra)
    levels = {text: from_json(text) for text in {row[3] for row in rows}}
    places = pd.DataFrame([row[1:3] for row in rows], answers.index, [BLOCK, PLACE])
    return pd.concat([places, pd.DataFrame([levels[row[3]] for row in rows], answers.index), answers], axis=1)


def trial_frame(study: Study, within: Sequence[str]) -> pd.DataFrame:
    """One row per scored trial of the complete responses, in the order met and indexed by the response's id."""
    own = [RESPONSE, columns.POSITION, *within, *columns.TRIAL, NUMERIC]
    rows = [list(map(row.get, own)) for row in trial_rows(study, _responses(study).filter(status=Status.COMPLETE))]
    table = pd.DataFrame(rows, columns=own, dtype=object).astype({RESPONSE: int, "confidence": float, "seconds": float})
    return table.set_index(RESPONSE).rename(columns={columns.POSITION: PLACE})


def _answers(rows: Sequence[tuple[Any, ...]], items: Sequence[str], extra: Sequence[str]) -> pd.DataFrame:
    """From rows that begin with a response's id, which becomes the index, and end with answers as JSON."""
    answers, index = np.empty((len(rows), len(items))), pd.Index([row[0] for row in rows], name="id")
    others: dict[str, list[Any]] = {key: [] for key in extra if key not in items}
    for span, parsed in _parsed(rows):
        answers[span] = [list(map(each.get, items)) for each in parsed]
        for key, cells in others.items():
            cells += [each.get(key) for each in parsed]
    return pd.concat([pd.DataFrame(answers, index, list(items)), pd.DataFrame(others, index)], axis=1)


def of_version(frame: pd.DataFrame, version: ScaleVersion) -> pd.DataFrame:
    own = frame[columns.REVISION].isin(version.numbers)
    return frame if own.all() else frame[own]


def asked(frame: pd.DataFrame, version: ScaleVersion, blocks: pd.DataFrame | None = None) -> pd.DataFrame:
    """The rows of `of_version` without people who never met the scale, so that they do not count as incomplete."""
    rows, items = of_version(frame, version), list(version.instrument.item_ids)
    met = rows[items].notna().any(axis=1)
    if blocks is not None:
        met |= rows.index.isin(blocks.index[blocks[items].notna().any(axis=1)])
    if version.instrument.no_response:  # Someone may have met it and declined every item.
        met |= rows[columns.REVISION].isin([revision.number for revision in version.asked_in])
    return rows if met.all() else rows[met]


def labelled(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """Turn the ids in the condition and group columns into names, and add what follows from the condition."""
    setup, ids = setup_of(study), frame[columns.CONDITION].astype(float)

    def of_condition(read: Callable[[Condition], Any]) -> pd.Series:
        return ids.map({pk: value for pk, condition in setup.conditions.items() if (value := read(condition))})

    own_domain, between = frame[columns.DOMAIN].astype(object), setup.flow.between_levels
    named = {
        columns.CONDITION: of_condition(attrgetter("name")),
        columns.POLARITY: of_condition(attrgetter("polarity")),
        columns.DOMAIN: own_domain.where(own_domain != "", of_condition(attrgetter("domain")).astype(object)),
        columns.GROUP: frame[columns.GROUP].astype(float).map({pk: row.name for pk, row in setup.groups.items()}),
        columns.VERSION: frame[columns.VERSION].astype(float),
        columns.LANGUAGE: frame[columns.LANGUAGE].replace("", None),
    }
    levels = {
        name: ids.map({pk: between(each)[name] for pk, each in setup.conditions.items()}) for name in between(None)
    }
    return frame.assign(**named, **levels)


def positions(study: Study, *, in_blocks: bool = False) -> pd.DataFrame | None:
    """By response or block id, the place on its page at which each item was shown. None if no page was shuffled."""
    pages = [page for flow in revisions.flows(study) for page in flow.questionnaires if page.order == "random"]
    items = list(dict.fromkeys(item_id for page in pages if page.instrument for item_id in page.instrument.item_ids))
    if not items:
        return None
    first_wave = _responses(study).filter(wave=1)
    holders = Block.objects.filter(response__in=first_wave) if in_blocks else first_wave
    rows = list(holders.values_list("pk", Cast("shown", TextField())))
    places = np.empty((len(rows), len(items)))
    for span, parsed in _parsed(rows):
        orders = ({key: place for page in shown.values() for place, key in enumerate(page, 1)} for shown in parsed)
        places[span] = [list(map(order.get, items)) for order in orders]
    return pd.DataFrame(places, [row[0] for row in rows], items)


def fingerprint(frame: pd.DataFrame, items: Sequence[str], others: Sequence[pd.DataFrame] = ()) -> str:
    """A digest of the answers and of who counts where. It does not depend on the database's ids.

    `others` are further tables of answers, such as blocks, indexed by response.
    """
    digest = sha256(np.nan_to_num(frame[list(items)].to_numpy(float), nan=np.inf).tobytes())
    digest.update(pd.factorize(frame[columns.PARTICIPANT])[0].astype("<i8").tobytes())
    for column in (columns.WAVE, columns.INCLUDED, columns.CONDITION, columns.POLARITY, columns.DOMAIN, columns.GROUP):
        codes, values = pd.factorize(frame[column])
        digest.update(codes.astype("<i8").tobytes() + repr(values.tolist()).encode())
    for table in others:
        cells = table.drop(columns=BLOCK, errors="ignore").set_axis(frame.index.get_indexer(table.index))
        digest.update(
            pd.util.hash_pandas_object(cells.sort_index(axis=1)).to_numpy("<u8").tobytes() if cells.size else b""
        )
    return digest.hexdigest()


def _responses(study: Study) -> QuerySet[Response]:
    return Response.objects.filter(study=study, kind=study.main_kind).exclude(status=Status.WITHDRAWN)


def _parsed(rows: Sequence[tuple[Any, ...]]) -> Iterator[tuple[slice, list[dict[str, Any]]]]:
    """The JSON text that ends each row. One call for thousands of rows is several times faster than one for each."""
    for start in range(0, len(rows), _CHUNK):
        span = slice(start, start + _CHUNK)
        yield span, from_json(f"[{','.join(row[-1] for row in rows[span])}]")
