from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from analysis.exports.replacement import replacing
from analysis.models import BenchmarkRelease
from analysis.systems import benchmark, contributions, exchange
from surveys.refusal import Refusal
from surveys.tables.words import folded


class Command(BaseCommand):
    help = "Import, export and remove the benchmark's entries, and publish its releases."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser
        add("import", help="add or replace the entries in a file").add_argument("file", type=Path)
        add("export", help="write the entries as CSV, to a file or the terminal").add_argument("--out", type=Path)
        add("remove", help="take a system out of later releases").add_argument("system")
        add("publish", help="publish the entries as the next numbered release")
        add("releases", help="list the releases")

    def handle(self, *_: Any, action: str, **options: Any) -> str:
        match action:
            case "import":
                return str(exchange.import_entries(options["file"]))
            case "export":
                return _export(options["out"])
            case "remove":
                return _remove(options["system"])
            case "publish":
                return f"Published. {_line(benchmark.publish('command line'))}"
            case _:
                return "\n".join(map(_line, BenchmarkRelease.objects.all())) or "No release has been published."


def _export(path: Path | None) -> str:
    content = exchange.export_entries()
    if path is None:
        return content.decode("utf-8-sig")
    if path.suffix.lower() != ".csv":
        raise Refusal(f"The entries are written as CSV. Give '{path}' the ending .csv.")
    with replacing(path) as draft:
        draft.write_bytes(content)
    return f"Wrote the entries to {path}."


def _remove(name: str) -> str:
    if not (removed := contributions.remove(benchmark.entries().filter(folded_name=folded(name)))):
        raise Refusal(f"There is no entry '{name}'. 'benchmark export' lists them.")
    return f"Entries removed: {removed}."


def _line(release: BenchmarkRelease) -> str:
    return f"{release}, {release.published_at:%Y-%m-%d}: {benchmark.contents(release)}."
