"""Building the view that viewers and share links get, from the people whom `disclosure` lets in."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256

import numpy as np
import pandas as pd
from django.db import transaction

from analysis.dataset import frames, plans
from analysis.models.results import Job, SharedView, VersionScores
from analysis.psychometrics.results.base import Skipped
from analysis.reports import sharing
from analysis.reports.build import study_report
from analysis.reports.source import Flow, Scale, Source, Version
from analysis.runs import disclosure, jobs, reimports, snapshots
from analysis.runs.disclosure import NONE, Batch, Cell, Person
from analysis.runs.sources import AnalysisInput, cover
from analysis.systems.context import in_context
from surveys import columns
from surveys.models import Role, Study
from surveys.studies.setup import setup_of

LAGGING = (
    "To protect participants, people join and leave this view at least five at a time, so it is a little behind the "
    "study."
)
REIMPORTED = "To protect participants, this view leaves out responses that were imported in place of earlier ones."
UNGROUPED = "To protect participants, some people count in the totals here but not under their condition or group."
_WITHHELD = Skipped(reason="Shared views leave this out, as it could single out the few who differ from the rest.")
_TOO_FEW = Skipped(reason="Scores appear here once there are enough answers to keep each person's own hidden.")


def release(job: Job) -> None:
    while True:
        imports, material = reimports.standing(job.study), AnalysisInput.of(job.study)
        seen = SharedView.objects.filter(study=job.study, seen=True).last()
        # An import may have been finished or undone while the responses were being read.
        if imports == reimports.standing(job.study) and _release_after(seen, job, material, imports):
            return


def _release_after(seen: SharedView | None, job: Job, material: AnalysisInput, imports: dict[int, set[int]]) -> bool:
    """Store the view that follows the last one seen. Returns False if another was seen in the meantime."""
    seen_imports, design = seen.imports if seen else [], _design(material, sorted(imports))
    suspects = reimports.suspects(seen_imports, set(imports))
    people = _people(material, without={pk for each in suspects for pk in imports[each]})
    before = disclosure.anonymised(map(Batch.from_data, seen.batches if seen else ()), set(material.frame.index))
    batches = disclosure.advance(before, people, final=job.study.state != Study.State.OPEN)
    if seen and seen.design == design and _still_stands(before, batches, people):
        batches, source, versions = before, seen.source, seen.versions
    else:
        source, versions = _figures(material, disclosure.counted(batches), job)
    notices = _notices(batches, people) + (REIMPORTED,) * bool(suspects)
    source = source.model_copy(update={"cover": cover(job.study, notices)})
    source = sharing.shareable(in_context(source, job.study, versions, Role.VIEWER))
    views, seen_id = SharedView.objects.filter(study=job.study), seen.pk if seen else 0
    latest = views.defer("batches").last()
    jobs.report(job, "Drawing the charts", 70)
    same = latest and snapshots.says_the_same(latest, source, versions)
    values = snapshots.contents(job, source, latest.document if latest and same else study_report(source), versions)
    shown = disclosure.counted(batches).keys()
    values["imports"] = sorted({*seen_imports, *(pk for pk, ids in imports.items() if not shown.isdisjoint(ids))})
    with transaction.atomic():
        snapshots.lock(job)
        rows = list(views.select_for_update().values_list("pk", "seen", "changes"))
        if max((pk for pk, was_seen, _ in rows if was_seen), default=0) != seen_id:
            return False
        if all(changes <= job.changes for *_, changes in rows):
            views.exclude(pk=seen_id).delete()
            views.update(batches=[batch.to_data() for batch in before])
            views.create(study=job.study, batches=[batch.to_data() for batch in batches], design=design, **values)
    return True


def _still_stands(before: Sequence[Batch], after: Sequence[Batch], people: dict[int, Person]) -> bool:
    """Someone excluded takes four others out with them, so the view that was seen may be the truer one.

    It never stands once it counts someone whose answers were erased.
    """
    truer = disclosure.distance(before, people) <= disclosure.distance(after, people)
    return truer and NONE not in disclosure.counted(before)


def _people(material: AnalysisInput, without: set[int]) -> dict[int, Person]:
    frame, setup = material.frame, setup_of(material.study)
    frame = frame[frame[columns.INCLUDED] & (frame[columns.WAVE] == 1) & ~frame.index.isin(without)]
    complete = np.column_stack([frame[list(each.item_ids)].notna().all(axis=1) for each in material.instruments])
    scales = (complete @ 2 ** np.arange(complete.shape[1])).tolist()
    conditions = frame[columns.CONDITION].map({row.name: pk for pk, row in setup.conditions.items()})
    groups = frame[columns.GROUP].map({row.name: pk for pk, row in setup.groups.items()})
    cells = zip(*(ids.fillna(NONE).astype(int).tolist() for ids in (conditions, groups)), strict=True)
    return {pk: Person(cell, bits) for pk, cell, bits in zip(frame.index.tolist(), cells, scales, strict=True) if bits}


def _design(material: AnalysisInput, imports: list[int]) -> str:
    """An import can add answers to people who are counted already, so the imports are part of it."""
    setup = setup_of(material.study)
    conditions = sorted(
        (row.name, row.polarity, row.domain, row.system_version_id) for row in setup.conditions.values()
    )
    groups = sorted((pk, row.name) for pk, row in setup.groups.items())
    scales = [each.model_dump_json() for each in (material.settings, *material.instruments)]
    return sha256(repr([conditions, groups, scales, setup.study.system_version_id, imports]).encode()).hexdigest()[:16]


def _notices(batches: Sequence[Batch], people: dict[int, Person]) -> tuple[str, ...]:
    ungrouped = any(pk in people and people[pk].cell != cell for pk, cell in disclosure.counted(batches).items())
    return (LAGGING,) * bool(disclosure.distance(batches, people)) + (UNGROUPED,) * ungrouped


def _figures(material: AnalysisInput, cells: dict[int, Cell], job: Job) -> tuple[Source, list[VersionScores]]:
    """Every figure must be of whole conditions or of whole groups, never of a crossing or of any other division."""
    study, settings = material.study, material.settings
    division, _ = plans.compared(study, settings)
    if division and division.is_question:
        settings = settings.model_copy(update={"compare": columns.POLARITY, "contrast": ()})
    frame = frames.labelled(study, _masked(material.frame, cells))
    division, _ = plans.compared(study, settings, frame)
    if division and division.column == columns.GROUP:
        frame[columns.DOMAIN] = np.nan
    one_version = material.frame[frames.VERSION].nunique(dropna=False) == 1
    known = frame[columns.CONDITION].notna() | one_version
    frame[frames.VERSION] = material.frame[frames.VERSION].where(known)
    shown = AnalysisInput(study, settings, frame)
    source = shown.source(partial(jobs.report, job))
    excluded = int((~material.frame[columns.INCLUDED] & (material.frame[columns.WAVE] == 1)).sum())
    changes = {"scales": tuple(_scale(scale, excluded) for scale in source.scales), "shared": True}
    source = source.model_copy(update=changes | {"flow": _flow(source.flow, set(frame[columns.CONDITION]))})
    return source, [_version(each, one_version) for each in shown.version_scores()]


def _masked(frame: pd.DataFrame, cells: dict[int, Cell]) -> pd.DataFrame:
    """The rows let in, with the ids that their batches give them. An imported domain would be a third division."""
    rows = frame.loc[sorted(cells)]
    ids = np.array([cells[pk] for pk in rows.index.tolist()]).reshape(-1, 2)
    return rows.assign(**{columns.CONDITION: ids[:, 0], columns.GROUP: ids[:, 1], columns.DOMAIN: ""})


def _scale(scale: Scale, excluded: int) -> Scale:
    counts = scale.results.n
    counts = counts.model_copy(update={"rows": counts.rows + excluded, "excluded": excluded})
    changes = {"n": counts, "retest": _WITHHELD, "order_effects": _WITHHELD}
    if isinstance(scale.results.scores, Skipped):
        changes |= {"scores": _TOO_FEW, "findings": _TOO_FEW}
    return Scale(instrument=scale.instrument, results=scale.results.model_copy(update=changes))


def _flow(flow: Flow, conditions: set[str]) -> Flow:
    """A reason for exclusion says something about a person's answers, so only the number excluded is given."""
    return Flow(stages=flow.stages, drop_out={name: each for name, each in flow.drop_out.items() if name in conditions})


def _version(found: VersionScores, with_groups: bool) -> VersionScores:
    safe = sharing.shareable_version(Version(name="", scores=found.scores, groups=found.groups if with_groups else {}))
    assert safe
    return found.model_copy(update={"scores": safe.scores, "groups": safe.groups})
