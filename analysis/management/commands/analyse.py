"""`analyse FILE`: score and validate a file, with no server, database or data folder.

pandas and the rest load inside `handle`, so that help and a mistyped option answer at once.
"""

import gc
import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management.base import BaseCommand

from analysis.exports.replacement import check_folder, replacing
from analysis.psychometrics.plan import DEFAULT_SEED
from surveys.importing.options import add_reading_arguments, options_from_arguments
from surveys.refusal import Refusal

if TYPE_CHECKING:
    from analysis.psychometrics.battery import Progress
    from analysis.reports.from_file import Analysed

OUTPUTS = (".pdf", ".html", ".xlsx", ".json", ".zip")


class Command(BaseCommand):
    help = "Score and validate a file of responses, with no server or database."
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, XLSX, XLS, ODS or SAV")
        parser.add_argument("--instrument", metavar="NAME_OR_YAML", help="xeq, sse, sus, … or your own")
        add_reading_arguments(parser, content_validity=True)
        add = parser.add_argument_group("analysis").add_argument
        add("--sample", metavar="N", type=int, help="people answered a short form: N items from each dimension")
        add("--companion", metavar="NAME_OR_YAML", action="append", default=[], help="another scale in the same file")
        add("--contrast", metavar="A,B", help="compare A minus B; by default two groups, in sorted order")
        add("--weights", metavar="NAME=N,…", help="the dimensions' weights in the score; 1 where not given")
        add("--factors", metavar="N", type=int, help="factors to explore; by default what parallel analysis finds")
        add("--model", metavar="FILE", type=Path, help="one more confirmatory model, in lavaan syntax")
        add("--ordinal", action="store_true", help="also fit each model by WLSMV, with ordinal alpha and omega")
        add("--polychoric", action="store_true", help="extract the exploratory factors from polychoric correlations")
        add("--invariance", metavar="COLUMN", help="check that the scale works alike in this column's groups")
        add("--seed", metavar="N", type=int, default=DEFAULT_SEED, help="for everything random (default %(default)s)")
        add("--precision", metavar="N", type=float, help="the wanted margin of the score; by default 5%% of its range")
        add("--cutoff", metavar="N", type=float, default=0.78, help="the I-CVI that keeps an item (default 0.78)")
        add("--derive", metavar="FILE.yaml", type=Path, help="derive a weighted instrument from the pool, and write it")
        add("--scores-only", action="store_true", help="skip validation")
        add = parser.add_argument_group("experiments").add_argument
        add("--between", metavar="A,B", help="the columns of variables of which each person met one level")
        add("--covariates", metavar="C,D", help="numeric columns to adjust for")
        add("--outcome", metavar="COLUMN", action="append", default=[], help="a numeric column to test")
        add("--trials", action="store_true", help="each row is a decision; --item final=COLUMN renames a column")
        add("--decisions", choices=("choices", "numbers"), help="what decisions written as numbers are")
        add = parser.add_argument_group("output").add_argument
        add("--json", action="store_true", help="print the results as JSON")
        add("--out", metavar="FILE", type=Path, action="append", default=[], help=f"write {', '.join(OUTPUTS)}")
        add("--title", metavar="TEXT", help="the report's title; by default the file's name")

    def run_from_argv(self, argv: list[str]) -> None:
        """Tune a process that is this command's alone, and that spends most of its time importing.

        The libraries' objects all live to the end, so looking for garbage among them, then and at exit, is wasted.
        The matrices are too small to repay threads.
        """
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        gc.set_threshold(1_000_000)
        super().run_from_argv(argv)
        gc.freeze()

    def handle(self, *args: Any, **options: Any) -> None:
        _check_outputs(options)
        with _progress() as progress:
            progress("Reading", 0, 1)
            from analysis.reports.formats.text import to_text
            from analysis.reports.from_file import Request, analyse_file

            analysed = analyse_file(Request.from_arguments(options), options_from_arguments(options), progress)
            files = _files(analysed, options["out"], progress)
        for path, content in files.items():
            _write(path, content)
        if options["json"]:
            self.stdout.write(_json(analysed))
            self._tell(*analysed.decisions)
        else:
            # A pipe on Windows may be in a code page that lacks "−" or a group's script.
            text, encoding = f"{analysed.account}\n\n{to_text(analysed.brief())}", sys.stdout.encoding or "utf-8"
            self.stdout.write(text.encode(encoding, "replace").decode(encoding))
        self._tell(*(f"Wrote {path}" for path in files))
        if options["derive"]:
            _write(options["derive"], analysed.derived_instrument().to_yaml().encode())
            self._tell(f"Wrote {options['derive']}")

    def _tell(self, *lines: str) -> None:
        for line in lines:
            self.stderr.write(line, style_func=str)


def _check_outputs(options: dict[str, Any]) -> None:
    """Refuse before the work, and never write over an input."""
    inputs = [
        Path(name) for name in (options["file"], options["instrument"], *options["companion"], options["model"]) if name
    ]
    targets: list[tuple[str, Path, tuple[str, ...]]] = [("--out", path, OUTPUTS) for path in options["out"]]
    targets += [("--derive", options["derive"], (".yaml", ".yml"))] if options["derive"] else []
    for option, path, extensions in targets:
        if path.suffix.lower() not in extensions:
            raise Refusal(f"{option} writes {', '.join(extensions)}. Give '{path}' one of those endings.")
        check_folder(path)
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise Refusal(f"{option} would write over '{path}', which this command reads. Choose another name.")


@contextmanager
def _progress() -> Iterator["Progress"]:
    """A bar on standard error, if that is a terminal. It is wiped when the work ends."""
    from tqdm import tqdm

    layout = "{desc} |{bar}| {n_fmt}/{total_fmt} {elapsed}"
    with tqdm(total=1, leave=False, bar_format=layout, disable=None) as bar:

        def show(step: str, done: int, steps: int) -> None:
            bar.n, bar.total = done, steps
            bar.set_description_str(step)

        yield show


def _files(analysed: "Analysed", paths: list[Path], progress: "Progress") -> dict[Path, bytes]:
    files = {}
    for done, path in enumerate(paths):
        progress(f"Drawing {path.name}", done, len(paths))
        if path.suffix.lower() == ".json":
            files[path] = f"{_json(analysed)}\n".encode()
        elif path.suffix.lower() == ".zip":
            files[path] = _archive(analysed)
        else:
            from analysis.reports.formats.files import report_file

            files[path] = report_file(analysed.document, path.suffix.lower()).content
    return files


def _archive(analysed: "Analysed") -> bytes:
    """The results, with the R script that recomputes their effects."""
    from analysis.exports.supplement.experiment import files

    if not analysed.observed:
        raise Refusal("A .zip holds an experiment's R script. Describe the experiment, or choose another ending.")
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        archive.writestr("results.json", f"{_json(analysed)}\n")
        for name, content in files(analysed.source, analysed.observed).items():
            archive.writestr(name, content)
    return output.getvalue()


def _json(analysed: "Analysed") -> str:
    return json.dumps(analysed.to_data(), indent=2, allow_nan=False)


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
