"""Timing statistics here and in R: on one thread, warmed up, in CPU seconds, without imports or reading the file."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.psychometrics.threads import one_thread

MAX_MEGABYTES = 1000
HEADINGS = ["Work", "R", "Clarimeter", "Times R's speed", "Target", "Peak memory", "Same figures"]


@dataclass(frozen=True)
class Comparison:
    """Each side gives its seconds, and then its figures."""

    work: str
    ours: list[float]
    theirs: list[float]
    target: float
    """How many times R's speed we aim for."""
    tolerance: float | list[float]
    """How far the figures may differ."""


def judge(comparisons: Iterable[Comparison]) -> bool:
    """Print a row for each. Returns whether all reach R's figures, their targets and the limit on memory."""
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    met = True
    for each in comparisons:
        (ours, *our_figures), (theirs, *their_figures) = each.ours, each.theirs
        same = bool((np.abs(np.subtract(our_figures, their_figures)) <= each.tolerance).all())
        met &= same and theirs / ours >= each.target and peak_megabytes() < MAX_MEGABYTES
        print(
            f"| {each.work} | {theirs:.2f} s | {ours:.4f} s | {theirs / ours:.1f} | {each.target} "
            f"| {peak_megabytes():.0f} MB | {'yes' if same else 'NO'} |",
            flush=True,
        )
    return met


def options_with_r(parser: argparse.ArgumentParser, packages: str) -> argparse.Namespace:
    parser.add_argument("--rscript", default="Rscript", help="R's Rscript, if it is not on the PATH")
    options = parser.parse_args()
    if not shutil.which(options.rscript):
        parser.error(f"Rscript was not found. Install R with {packages}, or give --rscript.")
    return options


def time_ours(work: Callable[[], list[float]], repeats: int) -> list[float]:
    seconds = []
    with one_thread():
        for _ in range(1 + repeats):
            started = time.process_time()
            figures = work()
            seconds.append(time.process_time() - started)
    return [min(seconds[1:]), *figures]


def time_r(rscript: str, benchmark: str, rows: pd.DataFrame, *arguments: object) -> list[list[float]]:
    """Run the R script beside the file `benchmark` on these rows. Gives the numbers on each line that it prints."""
    environment = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder, "rows.csv"), index=False)
        command = [rscript, Path(benchmark).with_suffix(".R"), path, *map(str, arguments)]
        printed = subprocess.check_output(command, env=environment, text=True)
    return [[float(figure) for figure in line.split()] for line in printed.splitlines() if re.match(r"\s*\d", line)]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
