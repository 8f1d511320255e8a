"""From a file and a study to the responses that the study should gain."""

import hashlib
from collections import defaultdict
from typing import Any

from django.utils.crypto import salted_hmac

from surveys import columns
from surveys.fieldwork import recruitment
from surveys.importing import decisions, design, extras, later_exports, redesign, roles
from surveys.importing.batches import instruments_of
from surveys.importing.options import Options
from surveys.importing.placing import Responses
from surveys.importing.plan import Plan, Row
from surveys.importing.reader import Reading, preview_responses
from surveys.importing.summary import Problem, Summary
from surveys.models import Block, Kind, Response, Status, Study, Trial
from surveys.models.imports import ImportBatch
from surveys.sentences import counted
from surveys.studies.setup import setup_of
from surveys.tables.files import Source
from surveys.tables.table import Table
from surveys.tables.words import quoted

MAX_EXTENSIONS = 2_000
"""Responses that gain answers are all rewritten in the last transaction, which must stay short."""


def plan_import(study: Study, source: Source, options: Options) -> Plan:
    """Work out what a file would add, and write nothing. The plan can be stored if its summary has no problems."""
    instruments, review = instruments_of(study)
    options = options.model_copy(update={"content_validity": review})
    flow, others = setup_of(study).flow, extras.wanted_by(study)
    chosen = {key: header for key, header in options.items.items() if key in others}
    for_items = options.model_copy(update={"items": {k: v for k, v in options.items.items() if k not in chosen}})
    variables = flow.in_order({name for leaf in flow.leaves for name in leaf.within})
    trial_headers = [chosen.get(key, key) for key in decisions.REQUIRED if flow.trials]
    reading = preview_responses(
        source, instruments, for_items, for_study=True, variables=variables, trial_headers=trial_headers
    )
    plan = Plan(reading.summary, _fingerprint(reading.table))
    found = extras.find_columns(plan, flow, reading, others, chosen, options.keep)
    if not instruments and not reading.trials:
        cause = "This study has only trials, so the file needs a column of cases and one of final decisions."
        fix, on_screen = "Name them with --item case=COLUMN and --item final=COLUMN.", "Choose them below."
        plan.summary.problems.insert(0, Problem(cause=cause, fix=fix, on_screen=on_screen))
    if plan.summary.problems:
        return plan
    responses = Responses(plan, reading, _identities(study, reading))
    responses.flow = redesign.fitted(study, responses, instruments, found)
    if not plan.summary.problems:
        responses.add_scales("_relevance" if review else "")
        extras.add_to(responses, study, found, options)
        responses.put_blocks_in_order()
    if reading.trials and not plan.summary.problems:
        decisions.add_to(responses, study, flow, found)
    if not plan.summary.problems:
        _leave_out_known_file(study, plan)
        later_exports.leave_out_known_rows(study, plan, reading)
        _leave_out_known_people(study, plan)
        design.fit(plan, study, reading)
    if not (reading.trials or plan.summary.problems):
        _refuse_if_none_scores(plan, reading)
    return plan


def _refuse_if_none_scores(plan: Plan, reading: Reading) -> None:
    """One unfinished row may wait for a later export. A whole file of them was matched wrongly."""
    if (
        len(plan.rows) > 1
        and not plan.summary.own_export
        and not any(each.complete for each in plan.summary.instruments)
    ):
        answered = reading.frame[[key for each in reading.instruments for key in each.item_ids]].count()
        fewest = counted(int(answered.min()), "answer")
        cause = f"No row answers every item, so none could be scored. {answered.idxmin()} has {fewest}."
        fix = "Check that item's column, and what its values mean. If it is a short form, give the study its sample."
        plan.summary.problems.append(Problem(cause=cause, fix=fix))


def _fingerprint(table: Table) -> str:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update("\0".join(column.texts).casefold().encode(errors="replace"))
        digest.update(column.codes.tobytes())
    return digest.hexdigest()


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
            plan.summary.leave_out(
                [n for row in plan.rows for n in row.numbers], f"already imported from {quoted(earlier.name)}"
            )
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
        self.blocks: dict[int, dict[frozenset, Any]] = defaultdict(dict)
        stored = Block.objects.filter(response__study=study).values_list("response_id", "levels", "answers")
        for pk, levels, answers in stored.iterator() if people else ():
            self.blocks[pk][frozenset(levels.items())] = answers

        self.trials: dict[int, dict[str, Any]] = defaultdict(dict)
        decided = Trial.objects.filter(response__study=study, practice=False).values_list(
            "response_id", "case", "final"
        )
        for pk, case, final in decided.iterator() if people else ():
            self.trials[pk][case] = final

    def contradicts(self, response_id: int, row: Row) -> bool:
        """Whether the row disagrees with what is stored for this person.

        A block or a person's trials are added whole, so those stored must already say all that the row does.
        """
        blocks, trials = self.blocks[response_id], self.trials[response_id]
        pairs = ((blocks[frozenset(levels)], own) for levels, own in row.blocks.items() if frozenset(levels) in blocks)
        if any(_differ(stored, own) or not own.keys() <= stored.keys() for stored, own in pairs):
            return True
        return bool(trials) and not {each["case"]: each["final"] for each in row.trials}.items() <= trials.items()

    def drop_stored_parts(self, response_id: int, row: Row) -> None:
        row.blocks = {key: own for key, own in row.blocks.items() if frozenset(key) not in self.blocks[response_id]}
        row.trials = [] if self.trials[response_id] else row.trials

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
            continue
        clashes = _differ(stored.answers, answers) or known.contradicts(stored.pk, row)
        known.drop_stored_parts(stored.pk, row)
        if clashes:
            clashing.append(row)
        elif stored.status == Status.WITHDRAWN or (
            answers.keys() <= stored.answers.keys() and not row.blocks and not row.trials
        ):
            repeated += row.numbers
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
            f"file, such as {quoted(row.platform_id or row.label)} in row {row.numbers[0]}. They may be other people "
            "with the same ids, a later wave, or corrections to an import that should be undone first."
        )
        fix = 'For other people give --id "", and for a later wave --as-wave 2.'
        on_screen = "For other people choose no participant column. For a later wave give its number."
        return [Problem(cause=cause, fix=fix, on_screen=on_screen)]
    if len(plan.extensions) > MAX_EXTENSIONS:
        cause = f"The file adds answers to over {MAX_EXTENSIONS:,} responses. Undo their import, and join the files."
        return [Problem(cause=cause)]
    if "id" not in plan.summary.roles and any(row.fields["wave"] > 1 for row in plan.rows):
        cause = "A later wave needs a participant column, to link each row to the same person's first."
        return [Problem(cause=cause, fix="Name it with --id.", on_screen="Choose it as the participant.")]
    return []
