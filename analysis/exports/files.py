"""The files that a study offers, and writing one up to date. A command or a worker can write any of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Literal

from analysis.dataset.designs import has_results
from analysis.exports import codebook, definition, results
from analysis.exports.dataset import Choices, Progress, Rows, dataset, rows_of, unwatched, variables
from analysis.exports.formats.delimited import stream_csv
from analysis.exports.formats.sav import write_sav
from analysis.exports.formats.workbook import write_xlsx
from analysis.filters.filter import Filter
from analysis.reports.formats.files import REPORT_FORMATS
from surveys.models import Role, Study
from surveys.spreadsheets import small_csv
from surveys.studies.files import write_study

CONTENT_TYPES = {extension: content_type for extension, (_, content_type) in REPORT_FORMATS.items()} | {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".sav": "application/x-spss-sav",
    ".yaml": "application/yaml",
    ".zip": "application/zip",
}


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    """Completes "Downloaded …"."""
    holds: Literal["results", "data", "codebook", "definition", "supplement"]
    role: Role = Role.RESEARCHER
    rows: Rows = "responses"

    @property
    def extension(self) -> str:
        return PurePath(self.name).suffix

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.extension]

    def heeded(self, choices: Choices) -> Choices:
        """The choices that make a difference to this file."""
        if self.holds == "results":
            return Choices(filter=choices.filter)
        return {"data": choices, "codebook": replace(choices, filter="")}.get(self.holds, Choices())

    def file_name(self, study: Study, choices: Choices) -> str:
        labels = ["simulated"] * study.simulated + ["pilot"] * choices.pilots + ["filtered"] * bool(choices.filter)
        return "-".join([study.slug, *labels, self.name])

    def described(self, choices: Choices) -> str:
        parts = {"of the pilots": choices.pilots, "with platform ids": choices.platform_ids, "filtered": choices.filter}
        return ", ".join([self.title, *(part for part, chosen in parts.items() if chosen)])


def _long(rows: Rows) -> Iterator[Offer]:
    for extension, use in ((".csv", "as CSV"), (".xlsx", "for Excel"), (".sav", "for SPSS")):
        yield Offer(rows + extension, f"the {rows} {use}", "data", rows=rows)
    yield Offer(f"{rows}-codebook.csv", f"the codebook of the {rows}", "codebook", rows=rows)


OFFERS = {
    offer.name: offer
    for offer in (
        Offer("report.pdf", "the report as PDF", "results", Role.VIEWER),
        Offer("report.html", "the report as a web page", "results", Role.VIEWER),
        Offer("tables.xlsx", "the result tables", "results", Role.VIEWER),
        Offer("results.json", "the results as JSON", "results"),
        Offer("data.csv", "the data as CSV", "data"),
        Offer("data.xlsx", "the data for Excel", "data"),
        Offer("data.sav", "the data for SPSS", "data"),
        Offer("codebook.csv", "the codebook", "codebook"),
        *_long("blocks"),
        *_long("trials"),
        Offer("study.yaml", "the study file", "definition"),
        Offer("study.zip", "the study file with its stimuli", "definition"),
        Offer("supplement.zip", "the supplement for a paper", "supplement"),
    )
}


def offered(study: Study, role: Role) -> dict[str, Offer]:
    scored, rows = has_results(study), rows_of(study)
    return {
        name: each
        for name, each in OFFERS.items()
        if each.role <= role and each.rows in rows and (scored or each.holds != "results")
    }


def write(study: Study, offer: Offer, choices: Choices, path: Path, progress: Progress = unwatched) -> None:
    """Write the file as a researcher may see it. Scratch files go beside `path`, so give it a folder of its own."""
    match offer.holds, offer.extension:
        case "results", extension:
            progress("Analysing", 0, 1)
            if chosen := Filter.read(study, choices.filter):
                path.write_bytes(results.drawn_filtered(study, chosen, extension))
            else:
                path.write_bytes(results.drawn(results.up_to_date(study), extension))
        case "data", ".csv":
            with path.open("wb") as file:
                file.writelines(stream_csv(dataset(study, choices, progress, offer.rows)))
        case "data", ".xlsx":
            write_xlsx(dataset(study, choices, progress, offer.rows), path)
        case "data", ".sav":
            write_sav(dataset(study, choices, progress, offer.rows), path, progress)
        case "codebook", _:
            path.write_bytes(small_csv(codebook.HEADER, codebook.codebook(variables(study, choices, offer.rows))))
        case "definition", ".yaml":
            path.write_bytes(write_study(study).encode())
        case "definition", ".zip":
            definition.write_zip(study, path)
        case _:
            from analysis.exports.supplement.archive import write_supplement  # It loads the scientific stack.

            write_supplement(study, path, progress)
