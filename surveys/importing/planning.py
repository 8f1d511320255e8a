"""From a file and a study to the responses that the study should gain."""

import hashlib
import math
from collections import defaultdict
from typing import Any

import pandas as pd
from django.utils.crypto import salted_hmac

from surveys import columns
from surveys.fieldwork import recruitment
from surveys.importing import design, extras, roles
from surveys.importing.batches import instruments_of
from surveys.importing.options import Options
from surveys.importing.plan import Plan, Row
from surveys.importing.reader import Reading, preview_responses
from surveys.importing.summary import Problem, Summary
from surveys.models import Kind, Response, Status, Study
from surveys.models.imports import ImportBatch
from surveys.sentences import counted
from surveys.studies.setup import setup_of
from surveys.tables.files import Source
from surveys.tables.table import Table
from surveys.tables.words import quoted

MAX_EXTENSIONS = 2_000
"""Responses that gain answers are all rewritten in the last transaction, which must stay short."""


def plan_import(study: Study, source: Source, options: Options) -> Plan:
    """Writes nothing. If `plan.summary.problems` is empty, the plan can be stored."""
    instruments, review = instruments_of(study)
    options = options.model_copy(update={"content_validity": review})
    reading = preview_responses(source, instruments, options, for_study=True)
    plan = Plan(reading.summary, _fingerprint(reading.table))
    if not plan.summary.problems:
        plan.rows = _rows(study, reading, "_relevance" if review else "")
        extras.add_to(plan, study, reading, options)
    if not plan.summary.problems:
        _leave_out_known_file(study, plan)
        _leave_out_known_people(study, plan)
        design.fit(plan, study, reading)
    return plan


def _fingerprint(table: Table) -> str:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update("\0".join(column.texts).casefold().encode(errors="replace"))
        digest.update(column.codes.tobytes())
    return digest.hexdigest()


def _rows(study: Study, reading: Reading, suffix: str) -> list[Row]:
    frame = reading.frame
    ids = [item_id for instrument in reading.instruments for item_id in instrument.item_ids]
    keys = [item_id + suffix for item_id in ids]
    complete = pd.concat([frame[list(each.item_ids)].notna().all(axis=1) for each in reading.instruments], axis=1)
    cells = zip(
        frame.index.tolist(),
        _identities(study, reading),
        *(_optional(frame, name) for name in (columns.GROUP, columns.CONDITION, columns.DOMAIN, columns.SECONDS)),
        frame[columns.WAVE].tolist(),
        complete.any(axis=1).tolist(),
        frame[ids].to_numpy(),
        strict=True,
    )
    rows = []
    for number, (label, platform_id), group, condition, domain, seconds, wave, finished, points in cells:
        fields = {
            "wave": wave,
            "status": Status.COMPLETE.value if finished else Status.STARTED.value,
            "answers": {key: int(p) for key, p in zip(keys, points.tolist(), strict=True) if not math.isnan(p)},
            "domain": domain or "",
            "seconds": seconds,
        }
        rows.append(Row(number, label, group, condition, fields, platform_id))
    return rows


def _optional(frame: pd.DataFrame, name: str) -> list[Any]:
    if name not in frame:
        return [None] * len(frame)
    return frame[name].astype(object).where(frame[name].notna(), None).tolist()


def _identities(study: Study, reading: Reading) -> list[tuple[str, str]]:
    """Each row's label and platform id.

    Exports show the label, so a name, an address or a platform's id becomes a code. It is the same in every file of
    this study, so that waves still link.
    """
    summary, given = reading.summary, reading.frame[columns.PARTICIPANT].tolist()
    header = summary.roles.get("id", "")
    personal = any(entry.personal and entry.name == header for entry in summary.headers)
    recruited, settings = roles.holds_platform_ids(header, given), setup_of(study).recruitment

    def identity(label: str) -> tuple[str, str]:
        private = personal or len(label) > roles.MAX_NAME_LENGTH or roles.PERSONAL_VALUE.search(label)
        if not label or not (private or recruited):
            return label, ""
        digest = salted_hmac("import", label.casefold(), study.secret, algorithm="sha256").hexdigest()
        return "P" + digest[:15].upper(), "" if private else recruitment.spelled(settings, label)

    identities = list(map(identity, given))
    if any(label != own for label, (own, _) in zip(given, identities, strict=True)):
        what = "Platform ids" if recruited else "Names and addresses"
        summary.notes.append(f"{what} in {quoted(header)} are replaced by codes in exports.")
    return identities


def _item_headers(summary: Summary) -> set[str]:
    return {item.header.name.casefold() for entry in summary.instruments for item in entry.items if item.header}


def _leave_out_known_file(study: Study, plan: Plan) -> None:
    """The same file may come again for other columns, such as its second copy of a scale."""
    for earlier in study.imports.filter(state=ImportBatch.State.DONE, fingerprint=plan.fingerprint):
        if _item_headers(Summary.model_validate(earlier.summary)) & _item_headers(plan.summary):
            plan.summary.leave_out([row.number for row in plan.rows], f"already imported from {quoted(earlier.name)}")
            plan.rows = []


class _Known:
    """The study's participants, by label or platform id, with their responses."""

    def __init__(self, study: Study, labels: set[str]) -> None:
        wanted = {label.casefold() for label in labels}
        self.exact: dict[str, int] = {}
        self.loose: dict[str, int] = {}
        for pk, label, platform_id, kind in study.participants.values_list("pk", "label", "platform_id", "kind"):
            for name in filter(None, (label, platform_id if kind == study.main_kind else "")):
                if kind != Kind.STAGED and name.casefold() in wanted:
                    self.exact[name] = self.loose[name.casefold()] = pk
        # Where the file itself tells ids apart by case alone, case must count.
        if len(wanted) < len(labels):
            self.loose = {}
        self.responses: dict[int, dict[int, Any]] = defaultdict(dict)
        if people := set(self.exact.values()):
            fields = ("pk", "participant_id", "wave", "status", "source", "answers", "group__name", "condition__name")
            for response in study.responses.values_list(*fields, named=True).iterator():
                if response.participant_id in people:
                    self.responses[response.participant_id][response.wave] = response

    def find(self, label: str) -> int | None:
        return self.exact.get(label) or self.loose.get(label.casefold())


def _leave_out_known_people(study: Study, plan: Plan) -> None:
    known = _Known(study, {name for row in plan.rows for name in (row.label, row.platform_id)} - {""})
    new, repeated, clashing = [], [], []
    for row in plan.rows:
        row.participant_id = known.find(row.label) or known.find(row.platform_id)
        waves, answers = known.responses.get(row.participant_id or 0, {}), row.fields["answers"]
        if not (stored := waves.get(row.fields["wave"])):
            if first := waves.get(1):
                row.group, row.condition = row.group or first.group__name, row.condition or first.condition__name
            new.append(row)
        elif _differ(stored.answers, answers):
            clashing.append(row)
        elif stored.status == Status.WITHDRAWN or answers.keys() <= stored.answers.keys():
            repeated.append(row.number)
        elif stored.source == Response.Source.IMPORT:
            plan.extensions[stored.pk] = row
        else:
            clashing.append(row)
    plan.rows = new
    plan.summary.leave_out(repeated, "the participant's answers in this wave are already in the study")
    plan.summary.problems += _problems(plan, clashing)
    if plan.extensions:
        plan.summary.notes.append(f"Adds answers to {counted(len(plan.extensions), 'response')} imported earlier.")


def _differ(stored: dict[str, Any], given: dict[str, Any]) -> bool:
    """Typed text does not count, since saving a spreadsheet may change its spaces and line ends."""
    return any(stored.get(key, answer) != answer for key, answer in given.items() if not isinstance(answer, str))


def _problems(plan: Plan, clashing: list[Row]) -> list[Problem]:
    if clashing:
        row = clashing[0]
        cause = (
            f"The study already has other answers in this wave from {counted(len(clashing), 'participant')} of this "
            f"file, such as {quoted(row.platform_id or row.label)} in row {row.number}. They may be other people "
            "with the same ids, a later wave, or corrections to an import that should be undone first."
        )
        return [Problem(cause=cause, fix='For other people give --id "", and for a later wave --as-wave 2.')]
    if len(plan.extensions) > MAX_EXTENSIONS:
        cause = f"The file adds answers to over {MAX_EXTENSIONS:,} responses. Undo their import, and join the files."
        return [Problem(cause=cause)]
    if "id" not in plan.summary.roles and any(row.fields["wave"] > 1 for row in plan.rows):
        cause = "A later wave needs a participant column, to link each row to the same person's first."
        return [Problem(cause=cause, fix="Name it with --id.")]
    return []
