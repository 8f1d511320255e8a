import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from tqdm import tqdm

from analysis.exports import definition, files
from analysis.exports.dataset import Choices, notice, rows_of
from analysis.exports.files import OFFERS, Offer
from analysis.exports.replacement import replacing
from surveys.models import AuditEntry, Study
from surveys.refusal import Refusal

BY_EXTENSION = {
    **{".csv": "data.csv", ".xlsx": "data.xlsx", ".sav": "data.sav", ".pdf": "report.pdf", ".html": "report.html"},
    **{".json": "results.json", ".zip": "supplement.zip", ".yaml": "study.yaml", ".yml": "study.yaml"},
}
BY_OPTION = {"tables": "tables.xlsx", "codebook": "codebook.csv"}


class Command(BaseCommand):
    help = "Write a study's data, report, results, definition or supplement to a file, up to date."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--out",
            metavar="FILE",
            type=Path,
            required=True,
            help="data as .csv, .xlsx or .sav; the report as .pdf or .html; results as .json; "
            "the study file as .yaml; everything, de-identified for a paper, as .zip",
        )
        instead = parser.add_mutually_exclusive_group().add_argument
        instead("--tables", action="store_true", help="write the result tables to an .xlsx file, not the data")
        instead("--codebook", action="store_true", help="write the codebook to a .csv file, not the data")
        parser.add_argument(
            "--rows", choices=["blocks", "trials"], help="a row for each of these, not for each participant and wave"
        )
        parser.add_argument("--pilots", action="store_true", help="the pilot responses, in place of the study's own")
        parser.add_argument("--platform-ids", action="store_true", help="add platform ids and pay status to the data")
        parser.add_argument("--filter", default="", help="as in the address of filtered Results: 'is.condition=A'")

    def handle(self, *_: Any, slug: str, out: str | Path, **options: Any) -> None:
        path, choices = Path(out), Choices(options["pilots"], options["platform_ids"], options["filter"])
        offer = _with_rows(_offer(path, options), options["rows"])
        if choices.filter and not offer.heeded(choices).filter:
            raise Refusal("--filter applies only to the data and the report. Leave it out.")
        if offer.heeded(choices) != choices:
            raise Refusal("--pilots and --platform-ids apply only to the data and the codebook. Leave them out.")
        if not (study := Study.objects.filter(slug__iexact=slug).first()):
            raise Refusal(f"There is no study '{slug}'. Its slug is the last part of the participants' link.")
        if offer.rows == "trials" and offer.rows not in rows_of(study):
            raise Refusal(f"The study '{study.slug}' has no trials. Leave out --rows.")
        _export(study, offer, choices, path)
        AuditEntry.record(study, "command line", f"Exported {offer.described(choices)}.")
        self.stdout.write(f"Wrote {offer.described(choices)} to {path}. {notice(study, choices)}".strip())


def _offer(path: Path, options: dict[str, Any]) -> Offer:
    extension = path.suffix.lower()
    for option, name in BY_OPTION.items():
        if options[option]:
            if extension != OFFERS[name].extension:
                raise Refusal(f"--{option} writes a file ending in {OFFERS[name].extension}. Rename '{path}'.")
            return OFFERS[name]
    if extension not in BY_EXTENSION:
        raise Refusal(f"--out writes {', '.join(BY_EXTENSION)}. Give '{path}' one of those endings.")
    return OFFERS[BY_EXTENSION[extension]]


def _with_rows(offer: Offer, rows: str | None) -> Offer:
    if not rows:
        return offer
    if offer.holds not in ("data", "codebook"):
        raise Refusal("--rows applies only to the data and the codebook. Leave it out.")
    return OFFERS[f"{rows}-{offer.name}" if offer.holds == "codebook" else rows + offer.extension]


def _export(study: Study, offer: Offer, choices: Choices, path: Path) -> None:
    layout = "{desc} |{bar}| {percentage:.0f}%"
    with (
        replacing(path) as draft,
        tqdm(total=1, delay=2, leave=False, miniters=0, bar_format=layout, disable=None) as bar,
    ):

        def show(step: str, done: int, total: int) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(done / total - bar.n)

        files.write(study, offer, choices, draft, show)
        for name, stored in (
            list(definition.stimulus_files(definition.stimuli(study))) if offer.holds == "definition" else ()
        ):
            (path.parent / name).parent.mkdir(exist_ok=True)
            with replacing(path.parent / name) as copy:
                shutil.copyfile(stored, copy)
