from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from surveys.importing import batches, work
from surveys.importing.options import Options, add_reading_arguments, options_from_arguments
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.sentences import counted


class Command(BaseCommand):
    help = "Add a file's responses to a study. Repeating an import adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, XLSX, XLS, ODS or SAV")
        parser.add_argument("--as-wave", metavar="N", type=int, help="the wave of a file that has no wave column")
        parser.add_argument("--keep", metavar="A,B,…", help="further columns to store, as text")
        parser.add_argument("--mapping", metavar="NAME", help="start from a mapping saved in the admin")
        parser.add_argument("--dry-run", action="store_true", help="show how the file is read, and store nothing")
        add_reading_arguments(parser)

    def handle(self, *args: Any, **arguments: Any) -> None:
        try:
            self._run(arguments)
        except Refusal as refusal:
            raise CommandError(refusal) from None

    def _run(self, arguments: dict[str, Any]) -> None:
        if not (study := Study.objects.filter(slug__iexact=arguments["slug"]).first()):
            raise Refusal(f"There is no study '{arguments['slug']}'. Create one with load_study.")
        options = options_from_arguments(arguments)
        if arguments["mapping"]:
            saved = batches.saved_options(study, arguments["mapping"])
            saved = saved.turned_as(options.reverse or saved.reverse, batches.instruments_of(study)[0])
            options = Options.parse(saved.to_data() | options.to_data())
        if arguments["dry_run"]:
            plan = work.plan_for(study, arguments["file"], options)
            self.stdout.write(plan.summary.as_text())
            if plan.summary.problems:
                raise Refusal("This file cannot be imported as it is.")
            self.stdout.write(f"Would import {counted(plan.size, 'response')} into {study.slug}.")
            return
        with tqdm(desc="Importing", unit=" rows", delay=1, mininterval=0.5, leave=False, disable=None) as bar:

            def progress(stored: int, total: int) -> None:
                bar.total = total
                bar.update(stored - bar.n)

            plan = work.import_now(study, arguments["file"], options, "command line", progress)
        self.stdout.write(plan.summary.as_text())
        self.stdout.write(f"Imported {counted(plan.size, 'response')} into {study.slug}.")
