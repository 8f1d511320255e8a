"""A study's own questions, each summarised by its kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pandas as pd

from analysis.filters.filter import Filter
from analysis.reports.document import Bar, Bars, Block, Number, Table
from surveys import columns
from surveys.definitions import kinds
from surveys.definitions.kinds.field import Field
from surveys.models import Block as StoredBlock
from surveys.models.studies import flow_of
from surveys.sentences import counted, listed
from surveys.studies.history import History, Past, meanings, span
from surveys.studies.revisions import fields_in

Given = dict[frozenset, dict[int, dict[str, list[Any]]]]
"""By a block's levels, the revision's number and the question's id: the answers. Those given once have no levels."""

MOST_BARS = 11
"""With more different numbers than this, a bar stands for a range."""


@dataclass
class _Asked:
    """A question in one meaning, under one combination of levels."""

    title: str
    forms: list[tuple[Field, list[Any]]] = field(default_factory=list)
    """As each revision asked it, newest first, with the answers given to that."""

    @property
    def takes_several(self) -> bool:
        return isinstance(self.forms[0][0], kinds.MultipleChoice)

    @property
    def answers(self) -> list[Any]:
        return [answer for _, given in self.forms for answer in given]


def ids_of(history: History) -> list[str]:
    """Of every question that the study has ever had."""
    return list(dict.fromkeys(each.id for revision in history.past for each in flow_of(revision.pk).questions))


def given_by(history: History, people: pd.DataFrame, chosen: Filter) -> Given:
    """`people` has a row for each response, indexed by its id, with its revision and its answers given once."""
    keys, given = ids_of(history), Given()
    given[frozenset()] = {
        number: {key: own[key].dropna().tolist() for key in keys} for number, own in people.groupby(columns.REVISION)
    }
    if any(flow_of(revision.pk).within_of.get(key) for revision in history.past for key in keys):
        revisions = people[columns.REVISION].to_dict()
        blocks = StoredBlock.objects.filter(response__study=history.study).values_list(
            "response_id", "levels", "answers"
        )
        for response_id, levels, answers in blocks:
            if response_id in revisions and chosen.keeps(levels):
                own = given.setdefault(frozenset(levels.items()), {}).setdefault(revisions[response_id], {})
                for key in answers.keys() & keys:
                    own.setdefault(key, []).append(answers[key])
    return given


def summaries(history: History, given: Given) -> tuple[Block, ...]:
    """In the order asked, with the text questions last. A question that nobody answered is left out."""
    asked = list(_asked(history, given))
    blocks: list[Block] = [_bars(each) for each in asked if not isinstance(each.forms[0][0], kinds.Text)]
    if texts := [each for each in asked if isinstance(each.forms[0][0], kinds.Text)]:
        counts = tuple((each.title, Number(value=len(each.answers), decimals=0)) for each in texts)
        blocks.append(Table(title="Written answers", columns=("Question", "People who answered"), rows=counts))
    return tuple(blocks)


def _asked(history: History, given: Given) -> Iterator[_Asked]:
    order = [level for revision in history.past for own in flow_of(revision.pk).levels.values() for level in own]
    blocks = sorted(given, key=lambda block: [order.index(level) for _, level in sorted(block) if level in order])
    for key in ids_of(history):
        by_meaning = _by_meaning(history, key)
        answered: dict[tuple[int, frozenset], list[tuple[Past, Field, list[Any]]]] = defaultdict(list)
        for meaning, forms in by_meaning.items():
            for block in blocks:
                for revision, form in forms:
                    if values := given[block].get(revision.number, {}).get(key):
                        answered[meaning, block].append((revision, form, values))
        is_split = len({meaning for meaning, _ in answered}) > 1
        for (_, block), own in answered.items():
            where = [f"{name}: {level}" for name, level in sorted(block)]
            where += [span(revision for revision, _, _ in own)] * is_split
            title = own[0][1].plain_text + (f" ({', '.join(where)})" if where else "")
            yield _Asked(title, [(form, values) for _, form, values in own])


def _by_meaning(history: History, key: str) -> dict[int, list[tuple[Past, Field]]]:
    """Newest first. An import can add an answer to a revision that did not ask for it, which is read by the newest."""
    meant = meanings(history.past)
    newest = next(each for each in history.past if key in fields_in(each.pk))
    found = defaultdict(list)
    for revision in history.past:
        asking = revision if key in fields_in(revision.pk) else newest
        found[meant[asking.pk][key]].append((revision, fields_in(asking.pk)[key]))
    return found


def _bars(asked: _Asked) -> Bars:
    form, answers = asked.forms[0][0], asked.answers
    notes = [f"{counted(len(answers), 'person', 'people')} answered."]
    if isinstance(form, kinds.Number | kinds.Rating):
        values = np.array(answers, float)
        is_short_scale = 0 < len(form.choices) <= MOST_BARS
        counts = _by_point(form, answers) if is_short_scale else by_range(values)
        bars = [Bar(label=label, count=count, share=count / len(answers)) for label, count in counts.items()]
        notes.append(_centre(values))
        if not is_short_scale and form.answer_labels:
            notes.append(f"{form.answer_labels}.")
    else:
        bars = _choices(asked)
        notes += _notes_on_choices(asked)
    if len({each.statement for each, _ in asked.forms}) > 1:
        notes.append("Some saw an earlier wording with the same meaning.")
    return Bars(title=asked.title, bars=tuple(bars), note=" ".join(notes))


def _choices(asked: _Asked) -> list[Bar]:
    """In the order offered. Of several choices, each is a share of the people who were offered it."""
    several, offered = asked.takes_several, _offered(asked)
    counts = Counter(chain.from_iterable(asked.answers) if several else asked.answers)
    everyone = len(asked.answers)
    bases = {option: max(offered[option], counts[option]) if several else everyone for option in (*offered, *counts)}
    return [Bar(label=option, count=counts[option], share=counts[option] / base) for option, base in bases.items()]


def _offered(asked: _Asked) -> Counter[str]:
    """By option, how many of those who answered could choose it."""
    found: Counter[str] = Counter()
    for form, given in asked.forms:
        found.update({option: len(given) for option, _ in form.choices})
    return found


def _notes_on_choices(asked: _Asked) -> Iterator[str]:
    several, everyone = asked.takes_several, len(asked.answers)
    if several:
        yield "Each could choose several."
    if partly := [f"‘{option}’" for option, people in _offered(asked).items() if people < everyone]:
        yield f"Not everyone was offered {listed(partly)}{', and a share is of those who were' * several}."


def _by_point(form: Field, answers: Sequence[int]) -> dict[str, int]:
    counts = Counter(answers)
    return {form.in_words(int(point)): counts[int(point)] for point, _ in form.choices}


def by_range(values: np.ndarray) -> dict[str, int]:
    """Ranges of one round width. The first and last are open, so that one stray number does not flatten the rest."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= MOST_BARS:
        return dict(zip(map(_written, distinct), counts.tolist(), strict=True))
    low, high = np.percentile(values, [5, 95])
    least = ((high - low) or (distinct[-1] - distinct[0])) / 7
    step = next(width for size in (1, 2, 5, 10) if (width := size * 10.0 ** floor(log10(least))) >= least)
    is_whole = not (values % 1).any()
    step = max(step, 1) if is_whole else step
    first = floor(low / step) + 1
    edges = [float(f"{place * step:.12g}") for place in range(first, max(ceil(high / step), first + 1))]
    between = (_range(start, end, is_whole) for start, end in pairwise(edges))
    labels = [f"Under {_written(edges[0])}", *between, f"{_written(edges[-1])} or more"]
    counts = np.bincount(np.searchsorted(edges, values, side="right"), minlength=len(labels))
    return dict(zip(labels, counts.tolist(), strict=True))


def _range(start: float, end: float, is_whole: bool) -> str:
    if not is_whole:
        return f"{_written(start)} to under {_written(end)}"
    return _written(start) if end - start == 1 else f"{_written(start)} to {_written(end - 1)}"


def _centre(values: np.ndarray) -> str:
    spread = f" (SD {Number(value=values.std(ddof=1))})" if len(values) > 1 else ""
    return f"Mean {Number(value=values.mean())}{spread}, median {_written(np.median(values))}."


def _written(number: Any) -> str:
    return f"{number:z,.15g}".replace("-", "−")
