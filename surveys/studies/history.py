"""Reading a study across its revisions, so that each response is understood as it was answered."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveys.definitions.kinds.field import Field
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import key_of
from surveys.models import Response, Status, Study
from surveys.models.studies import flow_of
from surveys.refusal import Refusal
from surveys.sentences import listed
from surveys.studies import uploads
from surveys.studies.revisions import fields_in, has_added_answers, wording
from surveys.studies.setup import setup_of


class Past(NamedTuple):
    """A revision, without its content."""

    pk: UUID
    number: int
    same_meaning: bool


@dataclass(frozen=True)
class ScaleVersion:
    """An instrument over the revisions in which it scores alike and its items mean the same."""

    instrument: Instrument
    """In `History`, its `sample` is the smallest that anyone answered: full and short forms are scored together."""
    asked_in: tuple[Past, ...]
    """Newest first."""
    revisions: frozenset[UUID]
    """Those whose responses it scores. One that asks none of its items is here too, as an import can add answers."""
    numbers: frozenset[int]
    """Of the same revisions."""


@dataclass(frozen=True)
class Wording:
    field: Field
    revisions: tuple[Past, ...]
    """Newest first."""
    meaning: int
    """The number of the revision in which the id took on this meaning."""
    people: int | None = None
    """How many answered it. They are counted only for an id that was reworded."""


class History:
    """What a study has asked of these responses: by default, the complete ones that it analyses."""

    def __init__(self, study: Study, responses: QuerySet[Response] | None = None) -> None:
        self.study = study
        usual = Response.objects.filter(kind=study.main_kind, status=Status.COMPLETE)
        self.responses = usual if responses is None else responses
        self.past = tuple(map(Past._make, study.revisions.order_by("-number").values_list(*Past._fields)))

    @cached_property
    def answered(self) -> tuple[Past, ...]:
        """The revisions that have responses, newest first, and then the current one if it has none."""
        if len(self.past) == 1:
            return self.past
        used = self.study.revisions.filter(Exists(self.responses.filter(revision=OuterRef("pk"))))
        ids = set(used.values_list("pk", flat=True))
        return (
            *(each for each in self.past if each.pk in ids),
            *(each for each in self.past[:1] if each.pk not in ids),
        )

    @cached_property
    def versions(self) -> list[ScaleVersion]:
        """The scale versions that people answered, in the words last answered, and any that nobody has answered yet."""
        every = scale_versions(self.past)
        current = [version for version in every if version.asked_in[0] == self.past[0]]
        used = [
            version
            for version in every
            if len(self.past) == 1 or self._any_answer(version.instrument.item_ids, version.revisions)
        ]
        names = {version.instrument.name for version in used}
        waiting = [version for version in current if version.instrument.name not in names]
        primary = (setup_of(self.study).primary or "").casefold()
        found = sorted(used + waiting, key=lambda version: version.instrument.name.casefold() != primary)
        return [self._as_answered(version) for version in found]

    def _as_answered(self, version: ScaleVersion) -> ScaleVersion:
        asking = [each for each in self.answered if each in version.asked_in] or version.asked_in[:1]
        forms = {each.pk: flow_of(each.pk).instruments[version.instrument.name] for each in asking}
        last = forms[asking[0].pk]
        if len({form.sample for form in forms.values()}) > 1:
            samples = [form.sample for pk, form in forms.items() if self.responses.filter(revision=pk).exists()]
            last = last.shortened(min(filter(None, samples), default=None))
        return replace(version, instrument=last)

    @cached_property
    def scales(self) -> dict[str, ScaleVersion]:
        """The versions by the names that results give them. The first is the main one.

        An instrument's newest version keeps its name, and an earlier one is named after its first revision.
        """
        found: dict[str, ScaleVersion] = {}
        for version in self.versions:
            instrument, first = version.instrument, version.asked_in[-1].number
            if instrument.name in found:
                names = {
                    "name": f"{instrument.name[:80]} (revision {first})",
                    "title": f"{instrument.display_name[:900]}, as in revision {first}",
                }
                instrument = instrument.model_copy(update=names)
            found[instrument.name] = replace(version, instrument=instrument)
        return found

    @cached_property
    def item_ids(self) -> list[str]:
        return list(dict.fromkeys(key for version in self.versions for key in version.instrument.item_ids))

    @cached_property
    def fields(self) -> dict[str, list[tuple[Past, Field]]]:
        """Each item and question by id, with its form in each revision. One that was removed unanswered is left out."""
        revisions = dict.fromkeys([*self.answered, *(version.asked_in[0] for version in self.versions)])
        found: dict[str, list[tuple[Past, Field]]] = {}
        for revision in revisions:
            for key, field in fields_in(revision.pk).items():
                found.setdefault(key, []).append((revision, field))
        if len(self.past) > 1 and has_added_answers(self.study):
            for revision in self.past:
                found |= {key: [(revision, field)] for key, field in fields_in(revision.pk).items() if key not in found}
        kept = {*fields_in(self.past[0].pk), *self.item_ids}
        ids = [revision.pk for revision in self.answered]
        return {key: forms for key, forms in found.items() if key in kept or self._any_answer([key], ids)}

    @cached_property
    def wordings(self) -> dict[str, list[Wording]]:
        """Each id's wordings, newest first. One that nobody answered is left out, unless there is no other."""
        grouped: dict[str, dict[tuple[str, str], list[tuple[Past, Field]]]] = {key: {} for key in self.fields}
        for key, forms in self.fields.items():
            for revision, field in forms:
                grouped[key].setdefault(wording(field), []).append((revision, field))
        counts = self._count([key for key, by_words in grouped.items() if len(by_words) > 1])
        found = {}
        for key, by_words in grouped.items():
            every = [
                Wording(
                    forms[0][1],
                    tuple(revision for revision, _ in forms if counts[key, revision.pk] or len(by_words) == 1),
                    meanings(self.past)[forms[0][0].pk][key],
                    sum(counts[key, revision.pk] for revision, _ in forms) if len(by_words) > 1 else None,
                )
                for forms in by_words.values()
            ]
            found[key] = [each for each in every if each.people] or every[:1]
        return found

    def blocks_of(self, key: str, version: ScaleVersion | None = None) -> list[Mapping[str, str]]:
        """The levels of each block that an id is asked in. One with no levels stands for asking once."""
        found: dict[frozenset, Mapping[str, str]] = {}
        wanted: set[frozenset] = set()
        for revision, _ in self.fields[key]:
            flow = flow_of(revision.pk)
            leaves = (leaf for leaf, page in flow.asks.items() if key in page.answer_ids)
            own = {frozenset(each.items()): each for leaf in leaves for each in flow.block_levels(leaf)}
            # Columns are named after the levels in order, so every version takes the same order.
            found |= own
            if not version or revision in version.asked_in:
                wanted |= own.keys()
        return [levels for block, levels in found.items() if block in wanted]

    @cached_property
    def earlier_cases(self) -> dict[tuple[int, str], str]:
        """New names for cases whose id a later table gave to another case, by revision number and id."""
        tables = {each: {step.cases for step in flow_of(each.pk).trials.values()} for each in self.answered}
        if len({frozenset(names) for names in tables.values() if names}) < 2:
            return {}
        forms: dict[str, dict[frozenset, list[int]]] = {}
        for revision, names in tables.items():
            for key, form in _case_forms(names).items():
                forms.setdefault(key, {}).setdefault(frozenset(form), []).append(revision.number)
        return {
            (number, key): f"{key} (revision {min(numbers)})"
            for key, own in forms.items()
            for numbers in list(own.values())[1:]
            for number in numbers
        }

    def with_latest_meaning(self, key: str) -> list[Past]:
        """The revisions in which this id means what it did when it was last answered."""
        by_revision = meanings(self.past)
        latest = by_revision[self.fields[key][0][0].pk][key]
        return [each for each in self.past if by_revision[each.pk].get(key, latest) == latest]

    def options_of(self, key: str) -> tuple[str, ...]:
        """Of a choice, in its latest meaning. A reworded option stays, since people chose it in those words."""
        meant = self.with_latest_meaning(key)
        fields = (field for revision, field in self.fields[key] if revision in meant)
        return tuple(dict.fromkeys(option for field in fields for option, _ in field.choices))

    def _any_answer(self, keys: Iterable[str], revisions: Iterable[UUID]) -> bool:
        keys, revisions = list(keys), list(revisions)
        asking = [pk for pk in revisions if keys[0] in fields_in(pk)]
        # Where a revision did not ask it, only a later import can have answered it.
        imported = Q(revision__in=set(revisions) - set(asking), source=Response.Source.IMPORT)
        places = {"blocks__answers" if flow_of(pk).within_of[keys[0]] else "answers" for pk in asking} or {"answers"}
        return any(
            self.responses.filter(rows, **{f"{place}__has_any_keys": keys}).exists()
            for rows in (Q(revision__in=asking), imported)
            for place in places
        )

    def _count(self, keys: list[str]) -> Counter[tuple[str, UUID]]:
        """By id and revision: how many people answered."""
        found: Counter[tuple[str, UUID]] = Counter()
        rows = self.responses.filter(revision__in=[revision.pk for revision in self.answered])
        for start in range(0, len(keys), 200):
            for in_blocks in (False, True):
                some = [key for key in keys[start : start + 200] if self._is_repeated(key) == in_blocks]
                lookup = "blocks__answers__has_key" if in_blocks else "answers__has_key"
                counts = [Count("participant", filter=Q(**{lookup: key}), distinct=True) for key in some]
                named = {f"n{place}": count for place, count in enumerate(counts)}
                for revision, *numbers in rows.values_list("revision").annotate(**named) if some else ():
                    found.update({(key, revision): number for key, number in zip(some, numbers, strict=True)})
        return found

    def _is_repeated(self, key: str) -> bool:
        return bool(flow_of(self.fields[key][0][0].pk).within_of[key])


def _case_forms(tables: Iterable[str]) -> dict[str, set[tuple[Any, ...]]]:
    """By id, what makes a case the one that it is. Its advice and explanation can vary even within one table."""
    found: dict[str, set[tuple[Any, ...]]] = {}
    for name in tables:
        with suppress(Refusal):  # The decisions outlive a table that has been lost.
            for case in uploads.cases_in(name).rows:
                found.setdefault(case.id, set()).add((case.cells.get("text"), case.cells.get("image"), case.correct))
    return found


def span(revisions: Iterable[Past]) -> str:
    numbers = [str(number) for number in sorted(revision.number for revision in revisions)]
    return f"revision{'s' * (len(numbers) > 1)} {listed(numbers, 20)}"


def instruments(study: Study) -> dict[str, Instrument]:
    """What the study's results report on, by name. The first is the main one."""
    return {name: version.instrument for name, version in History(study).scales.items()}


@lru_cache(maxsize=256)
def meanings(past: tuple[Past, ...]) -> dict[UUID, dict[str, int]]:
    """Which meaning each item or question has in each revision.

    By revision and id: the number of the revision that gave it its meaning. Old words bring their meaning back.
    """
    found: dict[UUID, dict[str, int]] = {}
    by_wording: dict[tuple[str, tuple[str, str]], int] = {}
    last: dict[str, int] = {}
    for revision in reversed(past):
        for key, field in fields_in(revision.pk).items():
            usual = last.get(key, revision.number) if revision.same_meaning else revision.number
            last[key] = by_wording.setdefault((key, wording(field)), usual)
        found[revision.pk] = dict(last)
    return found


@lru_cache(maxsize=256)
def scale_versions(past: tuple[Past, ...]) -> list[ScaleVersion]:
    """Every version that any revision has asked, newest first, each in its newest words."""
    asking: dict[Any, list[tuple[Past, Instrument]]] = {}
    for revision in past:
        for instrument in flow_of(revision.pk).instruments.values():
            meant = frozenset((key, meanings(past)[revision.pk][key]) for key in instrument.item_ids)
            asking.setdefault((instrument.name, key_of(instrument), meant), []).append((revision, instrument))
    versions = [(forms[0][1], tuple(revision for revision, _ in forms)) for forms in asking.values()]

    def scores(revision: Past, instrument: Instrument, asked_in: tuple[Past, ...]) -> bool:
        if revision in asked_in or not fields_in(revision.pk).keys().isdisjoint(instrument.item_ids):
            return revision in asked_in
        rivals = [own for other, own in versions if not set(other.item_ids).isdisjoint(instrument.item_ids)]
        return asked_in is rivals[0]

    scored = [(*version, [each for each in past if scores(each, *version)]) for version in versions]
    return [
        ScaleVersion(instrument, asked_in, frozenset(each.pk for each in own), frozenset(each.number for each in own))
        for instrument, asked_in, own in scored
    ]
