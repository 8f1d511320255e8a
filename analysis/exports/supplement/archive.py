"""The archive's contents. Importing this loads the scientific stack."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import SystemRandom
from typing import Any

import pandas as pd
from django.template.loader import render_to_string

from analysis.dataset.designs import has_results
from analysis.exports import codebook, definition, results
from analysis.exports.dataset import Choices, Dataset, Progress, Rows, batches, notice, rows_of, variables
from analysis.exports.formats.delimited import stream_csv
from analysis.exports.supplement import experiment, reproduction
from analysis.models.results import Run
from analysis.reports.build import study_report
from analysis.reports.source import Source
from analysis.runs import runs
from analysis.runs.snapshots import in_full
from analysis.runs.sources import AnalysisInput
from surveys import columns
from surveys.fieldwork.exclusions import rescreen
from surveys.models import Study
from surveys.spreadsheets import small_csv

RESULTS = ("results.json", "report.pdf", "tables.xlsx")


def write_supplement(study: Study, path: Path, progress: Progress) -> None:
    progress("Analysing", 0, 1)
    rescreen(study)
    run = runs.up_to_date(study) if has_results(study) else None
    responses = AnalysisInput.of(study)
    if run and (run.fingerprint, [each.instrument for each in run.source.scales]) != (
        responses.fingerprint,
        responses.instruments,
    ):
        run = _analysed(responses, progress)
    order = _shuffled(responses.frame)
    tables = {rows: _deidentified(study, order, responses.frame, progress, rows) for rows in rows_of(study)}
    data = tables["responses"]
    scripts = _scripts(run.source, responses, order, [each.name for each in data.variables]) if run else {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        context: dict[str, Any] = {
            "title": study.title,
            "notice": data.notice,
            "run": run,
            "revised": len(responses.history.past) > 1,
        }
        context |= {"scales": reproduction.SCRIPT.name in scripts, "effects": experiment.SCRIPT.name in scripts}
        context["long_rows"] = list(tables)[1:]
        archive.writestr("README.txt", render_to_string("admin/downloads/supplement.txt", context))
        definition.add_publishable(archive, study)
        if run:
            progress("Drawing the report", 0, 1)
            reports = {name: results.drawn_for_a_paper(run, Path(name).suffix) for name in RESULTS}
            for name, content in (reports | scripts).items():
                archive.writestr(name, content)
        for rows, table in tables.items():
            name, prefix = ("data", "") if rows == "responses" else (rows, f"{rows}-")
            archive.writestr(f"{prefix}codebook.csv", small_csv(codebook.HEADER, codebook.codebook(table.variables)))
            with archive.open(_stamped(archive, f"{name}.csv"), "w") as file:
                file.writelines(stream_csv(table))


def _scripts(source: Source, responses: AnalysisInput, order: pd.Series, header: list[str]) -> dict[str, bytes]:
    """The R scripts, with the tables that they read."""
    first_wave = min(responses.frame[columns.WAVE], default=1)
    found = reproduction.files(source.scales, header, first_wave, responses.history) if source.scales else {}
    if responses.answers:
        found |= experiment.files(source, responses.answers.observations(responses.frame.loc[order.index]))
    return found


def _stamped(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    """Opened by name alone, a member would be dated 1980."""
    member = zipfile.ZipInfo(name, archive.filelist[0].date_time)
    member.compress_type = archive.compression
    return member


def _analysed(responses: AnalysisInput, progress: Progress) -> Run:
    """Someone has finished since the stored run. The results must be of exactly the rows in the archive."""
    source, _ = in_full(responses, lambda step, percent: progress(step, percent, 100))
    return Run(source_data=source.model_dump_json(), document_data=study_report(source).model_dump_json())


def _shuffled(frame: pd.DataFrame) -> pd.Series:
    """By response, a new number for its participant, in an order that says nothing about who came when."""
    people = frame[columns.PARTICIPANT].unique().tolist()
    SystemRandom().shuffle(people)
    numbers = frame[columns.PARTICIPANT].map({person: number for number, person in enumerate(people, 1)})
    return frame[[columns.WAVE]].assign(number=numbers).sort_values(["number", columns.WAVE])["number"]


def _deidentified(study: Study, order: pd.Series, frame: pd.DataFrame, progress: Progress, rows: Rows) -> Dataset:
    """The complete responses, under their new numbers."""
    numbers = order.to_dict()
    included = frame[columns.INCLUDED].map({True: "true", False: "false"}).to_dict()
    readers: dict[str, Callable[[Any], str]] = {
        columns.PARTICIPANT: lambda row: str(numbers[row.pk]),
        columns.INCLUDED: lambda row: included[row.pk],
    }
    kept = [
        replace(variable, read=readers.get(variable.name, variable.read))
        for variable in variables(study, Choices(), rows)
        if variable.publishable
    ]
    return Dataset(
        study.title,
        notice(study, Choices()),
        kept,
        batches(study, Choices(), kept, order.index.tolist(), progress, rows),
    )
