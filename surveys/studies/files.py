"""The study file, read and written."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from surveys.definitions.study import Condition, StudyDefinition
from surveys.instruments import catalogue
from surveys.models import Study, Team
from surveys.models.studies import stimulus_path
from surveys.records import read_yaml, write_yaml
from surveys.refusal import Refusal
from surveys.studies import library, storage, uploads


def read_study(source: str | bytes, team: Team, folder: Path | None = None) -> StudyDefinition:
    return parse_study(read_yaml(source), team, folder)


def parse_study(data: Any, team: Team, folder: Path | None = None) -> StudyDefinition:
    """Look up the instruments that `data` names, and store the stimulus files that it names within `folder`.

    Without a folder, as for an upload, it can name only files that the team already has.
    """
    if isinstance(data, dict) and isinstance(data.get("questionnaires"), list):
        data = {**data, "questionnaires": [_with_instrument(entry, team) for entry in data["questionnaires"]]}
    definition = StudyDefinition.parse(data)
    if not any(condition.stimulus.files for condition in definition.conditions):
        return definition
    owned = uploads.team_files(team)
    conditions = tuple(_with_stored_files(condition, owned, folder) for condition in definition.conditions)
    return definition.model_copy(update={"conditions": conditions})


def _with_instrument(entry: Any, team: Team) -> Any:
    if isinstance(entry, str) or (isinstance(entry, dict) and "items" in entry):
        entry = {"instrument": entry}
    if isinstance(entry, dict) and isinstance(entry.get("instrument"), str):
        return {**entry, "instrument": library.find(team, entry["instrument"]).definition}
    return entry


def _with_stored_files(condition: Condition, owned: set[str], folder: Path | None) -> Condition:
    stored = {kind: _store(kind, name, folder) for kind, name in condition.stimulus.files.items() if name not in owned}
    return condition.model_copy(update={"stimulus": condition.stimulus.model_copy(update=stored)})


def _store(kind: str, name: str, folder: Path | None) -> str:
    if folder is None:
        raise Refusal(f"The {kind} file '{name}' is not here. Leave it out, and upload it to the condition afterwards.")
    path = folder / name
    if not path.is_file():
        raise Refusal(f"The {kind} file '{name}' was not found beside the study file.")
    with path.open("rb") as content:
        vetted = uploads.vet(kind, File(content))
        return default_storage.save(stimulus_path(None, vetted.name or ""), vetted)


def study_data(study: Study) -> dict[str, Any]:
    """The study file's content. Built-in instruments go by name; a team's own are written out."""
    definition = storage.definition_of(study)
    data = definition.to_data()
    for page, entry in zip(definition.questionnaires, data.get("questionnaires", []), strict=True):
        name = page.instrument.name if page.instrument else ""
        if name in catalogue.names() and entry["instrument"] == catalogue.builtin(name).to_data():
            entry["instrument"] = name
    if pages := data.get("questionnaires"):
        named_only = [list(page) == ["instrument"] and isinstance(page["instrument"], str) for page in pages]
        data["questionnaires"] = [
            page["instrument"] if short else page for page, short in zip(pages, named_only, strict=True)
        ]
    return {"slug": data.pop("slug"), **data}


def write_study(study: Study) -> str:
    """The study file. It names stimulus files by their place in storage, to be written beside it under those names."""
    return write_yaml(study_data(study))
