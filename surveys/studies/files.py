"""The study file: reading it, writing it, and applying it to a study that exists."""

import filecmp
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from surveys.definitions.shorthand import shorten
from surveys.definitions.steps import all_steps
from surveys.definitions.study import Flow, StudyDefinition
from surveys.definitions.translation import texts
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.models import Revision, Study, Team
from surveys.models.studies import stimulus_path
from surveys.records import read_yaml, write_yaml
from surveys.refusal import Refusal
from surveys.sentences import listed
from surveys.studies import case_tables, library, lifecycle, storage, uploads

_RENAMEABLE = ("groups", "conditions")


def read_upload(source: str | bytes, team: Team) -> tuple[StudyDefinition, int]:
    """A study file that came alone, and how many of its images, videos and captions the team does not have.

    A line of text takes the place of each, which keeps the study from opening until it is dealt with.
    """
    data, owned, missing = read_yaml(source), uploads.team_files(team), 0
    if isinstance(data, dict):
        holders = [*_entries(data, "conditions"), *all_steps(data.get("steps"))]
        shown = [each[key] for each in holders for key in ("stimulus", "show") if isinstance(each.get(key), dict)]
        for stimulus in shown:
            for kind in uploads.MAX_MEGABYTES:
                if stimulus.get(kind) and str(stimulus[kind]) not in owned:
                    del stimulus[kind]
                    stimulus["text"] = f"{stimulus.get('text', '')}\n\n{uploads.TO_ADD.format(kind)}"
                    missing += 1
    return parse_study(data, team), missing


def parse_study(data: Any, team: Team, folder: Path | None = None) -> StudyDefinition:
    """Look up the instruments that `data` names, and store the stimulus files that it names within `folder`.

    Without a folder, as for an upload, it can name only files that the team already has.
    """
    image_places = []
    if isinstance(data, dict):
        data, named = deepcopy(data), cache(lambda name: library.find(team, name).definition)
        if isinstance(data.get("questionnaires"), list):
            data["questionnaires"] = [_with_instrument(entry, named) for entry in data["questionnaires"]]
        for step in all_steps(data.get("steps")):
            if "ask" in step:
                step["ask"] = _with_instrument(step["ask"], named)
            if isinstance(step.get("trials"), dict):
                image_places.append(str(step["trials"].pop("images", "")))
        for entry in (entry for kind in _RENAMEABLE for entry in _entries(data, kind)):
            entry.pop("was", None)
    definition = StudyDefinition.parse(data)
    if not definition.files:
        return definition
    owned, data = uploads.team_files(team), definition.to_data()
    if definition.trials:
        _stage_tables(definition, data, image_places, team, folder, owned)
    for stimulus in (step["show"] for step in all_steps(data["steps"]) if "show" in step):
        for kind in stimulus.keys() & uploads.MAX_MEGABYTES.keys():
            if stimulus[kind] not in owned:
                stimulus[kind] = _store(kind, stimulus[kind], folder, owned)
    return StudyDefinition.parse(data)


def _stage_tables(
    definition: StudyDefinition,
    data: dict[str, Any],
    image_places: list[str],
    team: Team,
    folder: Path | None,
    owned: set[str],
) -> None:
    """Check and stage the tables of cases that lie in `folder`, and put their stored names into `data`."""
    sheets = {}
    for name in dict.fromkeys(step.cases for step in definition.trials.values()):
        if folder and (folder / name).is_file():
            with (folder / name).open("rb") as file, _naming(name):
                sheets[name] = case_tables.Sheet(file)
        elif name not in owned:
            advice = (
                "Leave the step out, and add it under Design." if folder is None else "Put it beside the study file."
            )
            raise Refusal(f"The table of cases '{name}' is not here. {advice}")
    if not (folder and sheets):
        return
    with _naming(listed(list(sheets))):
        case_tables.check_new(definition, sheets)
    written = [step["trials"] for step in all_steps(data["steps"]) if "trials" in step]
    stored: dict[tuple[str, str], str] = {}
    for step, place in zip(written, image_places, strict=True):
        if (name := step["cases"]) in sheets:
            if (name, place) not in stored:
                with _naming(name), _images(folder / place if place else (folder / name).parent) as images:
                    stored[name, place] = sheets[name].stage(team, images)
            step["cases"] = stored[name, place]


def _images(place: Path) -> AbstractContextManager[case_tables.Images]:
    return case_tables.images_in_zip(place) if place.is_file() else nullcontext(case_tables.images_in_folder(place))


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{file}: {refusal}") from None


def _entries(data: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    entries = data.get(kind)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _with_instrument(entry: Any, named: Callable[[str], Instrument]) -> Any:
    if isinstance(entry, str) or (isinstance(entry, dict) and "items" in entry):
        entry = {"instrument": entry}
    if isinstance(entry, dict) and isinstance(entry.get("instrument"), str):
        return {**entry, "instrument": named(entry["instrument"])}
    return entry


def _store(kind: str, name: str, folder: Path | None, owned: set[str]) -> str:
    """A file that the team has already keeps its name, so that reading a study file again changes nothing."""
    if folder is None:
        raise Refusal(f"The {kind} file '{name}' is not here. Leave it out, and upload it to the step afterwards.")
    path = folder / name
    if not path.is_file():
        raise Refusal(f"The {kind} file '{name}' was not found beside the study file.")
    with path.open("rb") as content:
        vetted = uploads.vet(kind, File(content))
        stored = default_storage.save(stimulus_path(None, vetted.name or ""), vetted)
    for twin in filter(default_storage.exists, sorted(owned)):
        if filecmp.cmp(default_storage.path(twin), default_storage.path(stored), shallow=False):
            default_storage.delete(stored)
            return twin
    return stored


@transaction.atomic
def update_study(
    study: Study,
    data: dict[str, Any],
    definition: StudyDefinition,
    actor: Any,
    *,
    same_meaning: bool,
    checked: list[str],
) -> bool:
    """Make the study what its file says. `definition` is `data` parsed. Returns whether anything changed.

    `checked` names the languages whose outdated translations are confirmed.
    """
    before = lifecycle.begin_edit(study).data
    renamed = {kind: _renamed(data, kind, {entry["name"] for entry in before.get(kind, ())}) for kind in _RENAMEABLE}
    confirmed = {code: list(texts(definition)) for code in checked}
    edit = lifecycle.Edit(definition.to_data() | {"slug": study.slug}, renamed, confirmed, same_meaning)
    lifecycle.revise(study, edit, actor, "Applied a study file.")
    changed = storage.definition_of(study).to_data() != before
    transaction.set_rollback(not changed)
    return changed


def _renamed(data: dict[str, Any], kind: str, stored: set[str]) -> dict[str, str]:
    """`was` counts only while the study has the old name and not the new, so a file can be applied twice."""
    names = {str(entry["was"]).strip(): str(entry["name"]).strip() for entry in _entries(data, kind) if "was" in entry}
    return {old: new for old, new in names.items() if old in stored and new not in stored}


def study_data(study: Study) -> dict[str, Any]:
    return file_data(storage.definition_of(study).to_data())


def file_data(data: dict[str, Any]) -> dict[str, Any]:
    """A document as its file gives it. Built-in instruments go by name; a team's own are written out."""
    for step in all_steps(data.get("steps")):
        instrument = step.get("ask", {}).get("instrument", {})
        name = instrument.get("name")
        if name in catalogue.names() and _asks(instrument) == _asks(catalogue.builtin(name).to_data()):
            step["ask"] = name if len(step["ask"]) == 1 else step["ask"] | {"instrument": name}
    return {"slug": data.pop("slug"), **shorten(data)}


def _asks(instrument: dict[str, Any]) -> dict[str, Any]:
    """Without its credit, which a later release may correct."""
    return {key: value for key, value in instrument.items() if key not in ("citation", "licence", "note")}


def write_study(study: Study) -> str:
    """The study file. It names stimulus files by their place in storage, to be written beside it under those names."""
    return write_yaml(study_data(study))


def revision_data(revision: Revision) -> dict[str, Any]:
    """What participants saw in one revision, as a study file without the settings."""
    visible = {key: value for key, value in revision.flow.to_data().items() if key in Flow.model_fields}
    return file_data(visible | {"slug": revision.study.slug})
