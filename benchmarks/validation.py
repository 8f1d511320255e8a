"""Time the validation battery here and in R, on the same simulated answers: `uv run benchmarks/validation.py`.

Both sides run on one thread, warmed up, and are timed in CPU seconds without imports or reading the file. R (psych,
lavaan, lme4, MASS) does reliability, KMO and Bartlett, 100 parallel-analysis draws, PAF with promax, three CFAs, 100
LDA splits, the mixed model and the ICC. Our side is the whole of `analyse`, which adds scores, findings, omega, robust
fit and the other group tests. Exits with an error if a target is missed or the two sides' figures differ.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.plan import Plan
from surveys.instruments.schema import Instrument

CASES = {238: ((4, 6, 5, 3), 5), 2_800: ((5, 5, 5, 5, 5), 10), 100_000: ((4, 6, 5, 3), 50)}
"""By the number of people: the items in each factor, and how many times R's speed we aim for."""
MAX_MEGABYTES = 1000


def simulate(n: int, sizes: tuple[int, ...]) -> tuple[pd.DataFrame, Instrument]:
    """Five-point answers from two conditions in three domains. A quarter of the people answer again."""
    random = np.random.default_rng(n)
    homes = np.repeat(range(len(sizes)), sizes)
    items = [{"id": f"F{home}_{place}", "text": "Simulated", "factor": f"F{home}"} for place, home in enumerate(homes)]
    instrument = Instrument.parse({"name": "simulated", "scale": {1: "Low", 5: "High"}, "items": items})
    condition, domain = random.integers(2, size=n), random.integers(3, size=n)
    general = random.standard_normal(n) + 0.8 * condition + 0.3 * domain
    traits = (0.6 * general[:, None] + 0.6 * random.standard_normal((n, len(sizes))))[:, homes]
    people = {"participant": range(n), "condition": np.where(condition, "P", "N"), "domain": domain}
    first, second = (
        pd.DataFrame(
            np.rint(2.7 + 0.8 * traits + 0.6 * random.standard_normal(traits.shape)).clip(1, 5),
            columns=instrument.item_ids,
        ).assign(wave=wave, **people)
        for wave in (1, 2)
    )
    return pd.concat([first, second[: n // 4]], ignore_index=True), instrument


def time_ours(frame: pd.DataFrame, instrument: Instrument, repeats: int) -> list[float]:
    plan, seconds = Plan(draws=100, factors=len(instrument.factors)), []
    for _ in range(1 + repeats):
        started = time.process_time()
        results = analyse(frame, instrument, plan)
        seconds.append(time.process_time() - started)
    found = results.model_dump()
    return [
        min(seconds[1:]),
        found["reliability"]["alpha"],
        *(found["cfa"][model]["chi2"] for model in ("one_factor", "correlated", "second_order")),
        found["comparison"]["mixed"]["estimate"],
        found["retest"]["icc3"]["value"],
        found["comparison"]["lda"]["accuracy"],
    ]


def run_r(rscript: str, *arguments: str) -> list[list[float]]:
    """The numbers on each line that R prints, running on one thread."""
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    printed = subprocess.check_output([rscript, *arguments], env=os.environ | one_thread, text=True)
    lines = (line for line in printed.splitlines() if re.match(r"\s*\d", line))
    return [[float(figure) for figure in line.split()] for line in lines]


def time_r(rscript: str, frame: pd.DataFrame, repeats: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "answers.csv"), index=False)
        return run_r(rscript, str(Path(__file__).with_suffix(".R")), str(path), str(repeats))[-1]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="R's Rscript, if it is not on the PATH")
    parser.add_argument("--people", type=int, nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    if not shutil.which(options.rscript):
        parser.error("Rscript was not found. Install R with psych, GPArotation, lavaan and lme4, or give --rscript.")
    print(
        "| People × items | R | Clarimeter | Times R's speed | Target | Peak memory | Same figures |\n"
        + "|---" * 7
        + "|"
    )
    met = True
    for n in sorted(options.people):
        sizes, target = CASES[n]
        frame, instrument = simulate(n, sizes)
        repeats = 1 if n > 10_000 else 5
        ours, theirs = time_ours(frame, instrument, repeats), time_r(options.rscript, frame, repeats)
        # The last figure is LDA's accuracy, whose splits are random.
        same = np.allclose(ours[1:-1], theirs[1:-1], rtol=1e-4) and abs(ours[-1] - theirs[-1]) < 0.03
        megabytes = peak_megabytes()
        ratio = theirs[0] / ours[0]
        met &= bool(same) and ratio >= target and megabytes < MAX_MEGABYTES
        print(
            f"| {n:,} × {sum(sizes)} | {theirs[0]:.2f} s | {ours[0]:.3f} s | {ratio:.1f} | {target} "
            f"| {megabytes:.0f} MB | {'yes' if same else 'NO'} |",
            flush=True,
        )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
