"""The archive's contents. Importing this loads the scientific stack."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import SystemRandom
from typing import Any

import pandas as pd
from django.template.loader import render_to_string

from analysis.exports import codebook, definition, results
from analysis.exports.dataset import Choices, Dataset, Progress, batches, notice, variables
from analysis.exports.formats.delimited import stream_csv
from analysis.exports.supplement import reproduction
from analysis.models.results import Run
from analysis.reports.build import study_report
from analysis.runs import runs
from analysis.runs.sources import AnalysisInput
from analysis.systems.context import in_context
from surveys import columns
from surveys.fieldwork.screening import rescreen
from surveys.models import Study
from surveys.spreadsheets import small_csv
from surveys.studies import history

RESULTS = ("results.json", "report.pdf", "tables.xlsx")


def write_supplement(study: Study, path: Path, progress: Progress) -> None:
    progress("Analysing", 0, 1)
    rescreen(study)
    run = runs.up_to_date(study) if history.instruments(study) else None
    responses = AnalysisInput.of(study)
    if run and (run.fingerprint, [each.instrument for each in run.source.scales]) != (
        responses.fingerprint,
        responses.instruments,
    ):
        run = _analysed(responses, progress)
    data = _deidentified(study, responses.frame, progress)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        context = {"title": study.title, "notice": data.notice, "run": run, "revised": len(responses.history.past) > 1}
        archive.writestr("README.txt", render_to_string("admin/downloads/supplement.txt", context))
        archive.writestr("codebook.csv", small_csv(codebook.HEADER, codebook.codebook(data.variables)))
        definition.add_publishable(archive, study)
        if run:
            progress("Drawing the report", 0, 1)
            header, first_wave = [each.name for each in data.variables], min(responses.frame[columns.WAVE], default=1)
            contents = {name: results.drawn(run, Path(name).suffix) for name in RESULTS}
            for name, content in (
                contents | reproduction.files(run.source.scales, header, first_wave, responses.history)
            ).items():
                archive.writestr(name, content)
        with archive.open(_stamped(archive, "data.csv"), "w") as file:
            file.writelines(stream_csv(data))


def _stamped(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    """Opened by name alone, a member would be dated 1980."""
    member = zipfile.ZipInfo(name, archive.filelist[0].date_time)
    member.compress_type = archive.compression
    return member


def _analysed(responses: AnalysisInput, progress: Progress) -> Run:
    """Someone has finished since the stored run. The results must be of exactly the rows in the archive."""
    source = responses.source(lambda step, percent: progress(step, percent, 100)).model_copy(
        update={"engagement": responses.engagement()}
    )
    source = in_context(source, responses.study, list(responses.version_scores()))
    return Run(source_data=source.model_dump_json(), document_data=study_report(source).model_dump_json())


def _deidentified(study: Study, frame: pd.DataFrame, progress: Progress) -> Dataset:
    """The complete responses, under new numbers and in an order that says nothing about who came when."""
    people = frame[columns.PARTICIPANT].unique().tolist()
    SystemRandom().shuffle(people)
    numbers = {person: number for number, person in enumerate(people, 1)}
    order = frame.assign(number=frame[columns.PARTICIPANT].map(numbers)).sort_values(["number", columns.WAVE]).index
    included = frame[columns.INCLUDED].map({True: "true", False: "false"}).to_dict()
    readers: dict[str, Callable[[Any], str]] = {
        columns.PARTICIPANT: lambda row: str(numbers[row.participant_id]),
        columns.INCLUDED: lambda row: included[row.pk],
    }
    kept = [
        replace(variable, read=readers.get(variable.name, variable.read))
        for variable in variables(study, Choices())
        if variable.publishable
    ]
    return Dataset(
        study.title, notice(study, Choices()), kept, batches(study, Choices(), kept, order.tolist(), progress)
    )
