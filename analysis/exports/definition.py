"""The study file, with the stimulus files that it names."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from surveys.definitions.steps import all_steps
from surveys.models import Study
from surveys.records import write_yaml
from surveys.refusal import Refusal
from surveys.studies import uploads
from surveys.studies.files import revision_data, study_data, write_study
from surveys.studies.setup import setup_of

NAME = "study.yaml"
SHORTEST_CODE = 4
"""Anything shorter would be found in ordinary words."""


def stimuli(study: Study) -> list[str]:
    """The study's stimulus files. Each name is both a place in storage and the path from the study file."""
    return sorted(uploads.with_images(setup_of(study).flow.files))


def stimulus_files(names: Iterable[str]) -> Iterator[tuple[str, Path]]:
    for name in names:
        if not default_storage.exists(name):
            raise Refusal(f"The stimulus file '{name}' is missing from the data folder. Upload it again.")
        yield name, Path(default_storage.path(name))


def add_publishable(archive: zipfile.ZipFile, study: Study) -> None:
    """Add the study file and earlier revisions, without what would let a reader claim pay or find other studies."""
    data, earlier = study_data(study), list(study.revisions.all())[:-1]
    data.pop("excludes", None)
    recruitment = data.get("recruitment", {})
    recruitment.pop("returns", None)
    codes = sorted((code for code in recruitment.pop("codes", {}).values() if len(code) >= SHORTEST_CODE), key=len)
    pattern = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(map(re.escape, reversed(codes)))})(?![A-Za-z0-9])")
    for name, content in ((NAME, data), *((f"revision-{each.number}.yaml", revision_data(each)) for each in earlier)):
        if codes:
            texts = ("consent", "terminology", "debrief", "translations")
            content |= {key: _without(pattern, content[key]) for key in texts if key in content}
            shown = [each.get("stimulus") for each in content.get("conditions", ())]
            for stimulus in filter(None, [*shown, *(step.get("show") for step in all_steps(content.get("steps")))]):
                stimulus |= _without(pattern, stimulus)
        archive.writestr(name, write_yaml(content))
    _add_files(archive, sorted({*stimuli(study), *uploads.files_of(earlier)}))


def _without(codes: re.Pattern[str], data: Any) -> Any:
    """A code is sometimes pasted into the debrief too."""
    if isinstance(data, dict):
        return {_without(codes, key): _without(codes, value) for key, value in data.items()}
    return codes.sub("CODE", data) if isinstance(data, str) else data


def _add_files(archive: zipfile.ZipFile, names: list[str]) -> None:
    for name, path in stimulus_files(names):
        archive.write(path, name, zipfile.ZIP_STORED)


def write_zip(study: Study, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(NAME, write_study(study))
        _add_files(archive, stimuli(study))
