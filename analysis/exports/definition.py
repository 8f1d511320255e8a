"""The study file, with the stimulus files that it names."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from surveys.models import Study
from surveys.records import write_yaml
from surveys.refusal import Refusal
from surveys.studies.files import study_data, write_study
from surveys.studies.setup import setup_of

NAME = "study.yaml"
SHORTEST_CODE = 4
"""Anything shorter would be found in ordinary words."""


def stimuli(study: Study) -> list[str]:
    """Each name is a place in storage, and the path from the study file."""
    conditions = setup_of(study).flow.conditions
    return sorted({name for condition in conditions for name in condition.stimulus.files.values()})


def stimulus_files(study: Study) -> Iterator[tuple[str, Path]]:
    for name in stimuli(study):
        if not default_storage.exists(name):
            raise Refusal(f"The stimulus file '{name}' is missing from the data folder. Upload it again.")
        yield name, Path(default_storage.path(name))


def publishable(study: Study) -> str:
    """The study file without what would let a reader claim pay, and without the team's other studies."""
    data = study_data(study)
    data.pop("excludes", None)
    recruitment = data.get("recruitment", {})
    recruitment.pop("returns", None)
    codes = sorted((code for code in recruitment.pop("codes", {}).values() if len(code) >= SHORTEST_CODE), key=len)
    if codes:
        pattern = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(map(re.escape, reversed(codes)))})(?![A-Za-z0-9])")
        texts = ("consent", "terminology", "debrief", "translations")
        data |= {key: _without(pattern, data[key]) for key in texts if key in data}
        for stimulus in (condition.get("stimulus", {}) for condition in data.get("conditions", ())):
            stimulus |= _without(pattern, stimulus)
    return write_yaml(data)


def _without(codes: re.Pattern[str], data: Any) -> Any:
    """A code is sometimes pasted into the debrief too."""
    if isinstance(data, dict):
        return {_without(codes, key): _without(codes, value) for key, value in data.items()}
    return codes.sub("CODE", data) if isinstance(data, str) else data


def add_to(archive: zipfile.ZipFile, study: Study, text: str) -> None:
    archive.writestr(NAME, text)
    for name, path in stimulus_files(study):
        archive.write(path, name, zipfile.ZIP_STORED)


def write_zip(study: Study, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        add_to(archive, study, write_study(study))
