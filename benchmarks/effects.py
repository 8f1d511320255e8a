"""Time an experiment's analysis here and in R, on the same simulated rows: `uv run benchmarks/effects.py`.

Both sides run on one thread, warmed up, and are timed in CPU seconds without imports or reading the file.

Effects: two between-person variables, a within-person one and a covariate. R (afex, emmeans) does the terms, and each
variable's means and pairs. Our side adds the two-way means, the rank tests and the test of order.
Model: 16 of 24 cases a person. Each side fits the crossed logistic model, and the one without the variable.

Exits with an error if a target is missed or the two sides' figures differ.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from validation import MAX_MEGABYTES, peak_megabytes, run_r

from analysis.psychometrics.decisions.model import crossed_model
from analysis.psychometrics.effects.factorial import effects
from analysis.psychometrics.frames import Blocks, Trials
from analysis.psychometrics.results.effects import Design

EXPLANATIONS = np.array(["none", "what-if", "why"])


def simulate_blocks(n: int) -> pd.DataFrame:
    random = np.random.default_rng(n)
    accurate, level = random.integers(2, size=n), np.tile(range(3), n)
    of_people = {
        "participant": range(n),
        "accuracy": np.where(accurate, "high", "low"),
        "role": random.choice(["customer", "manager", "staff"], n),
        "age": random.integers(18, 70, n),
    }
    noise = random.normal(size=(n, 1)) + 0.6 * random.normal(size=(n, 3)).cumsum(axis=1)
    return pd.DataFrame({name: np.repeat(cells, 3) for name, cells in of_people.items()}).assign(
        explanation=EXPLANATIONS[level],
        position=random.random((n, 3)).argsort().ravel(),
        y=3 + noise.ravel() + 0.05 * level * accurate.repeat(3),
    )


def simulate_trials(n: int) -> pd.DataFrame:
    random = np.random.default_rng(n)
    person, case = np.repeat(range(n), 16), random.random((n, 24)).argsort()[:, :16].ravel()
    odds = 0.6 + 0.1 * (person % 3) + random.normal(0, 0.6, n)[person] + random.normal(0, 1, 24)[case]
    right = (random.random(len(odds)) < expit(odds)).astype(int)
    return pd.DataFrame({"participant": person, "explanation": EXPLANATIONS[person % 3], "case": case, "right": right})


def our_effects(rows: pd.DataFrame) -> list[float]:
    design = Design(between=("accuracy", "role"), within=("explanation",), covariates=("age",))
    found = effects(Blocks(rows, design).people("y"))
    term = found.terms["accuracy:explanation"]
    return [term.f, term.p_corrected, found.pairs["explanation"][0].se]


def our_model(rows: pd.DataFrame) -> list[float]:
    trials = Trials(rows.assign(final=rows["right"]), Design(between=("explanation",)))
    found = crossed_model(trials, rows["right"].to_numpy(float))
    return [found.fixed["what-if"].estimate, found.fixed["what-if"].se, found.chi2]


WORK = {"effects": (simulate_blocks, our_effects, 10, 1e-8), "model": (simulate_trials, our_model, 2, 0.005)}
"""The rows, our side, how many times R's speed we aim for, and how far the figures may differ."""


def time_ours(work: Callable[[pd.DataFrame], list[float]], rows: pd.DataFrame, repeats: int) -> list[float]:
    seconds = []
    for _ in range(1 + repeats):
        started = time.process_time()
        figures = work(rows)
        seconds.append(time.process_time() - started)
    return [min(seconds[1:]), *figures]


def time_r(rscript: str, name: str, rows: pd.DataFrame, repeats: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder, "rows.csv"), index=False)
        return run_r(rscript, str(Path(__file__).with_suffix(".R")), name, str(path), str(repeats))[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="R's Rscript, if it is not on the PATH")
    parser.add_argument("--people", type=int, nargs="+", default=[200, 5000])
    options = parser.parse_args()
    if not shutil.which(options.rscript):
        parser.error("Rscript was not found. Install R with afex, emmeans and lme4, or give --rscript.")
    print(
        "| Work | People | R | Clarimeter | Times R's speed | Target | Peak memory | Same figures |\n"
        + "|---" * 8
        + "|"
    )
    met = True
    for name, (simulate, work, target, tolerance) in WORK.items():
        for n in sorted(options.people):
            rows, repeats = simulate(n), 1 if name == "model" and n > 1000 else 7
            ours, theirs = time_ours(work, rows, repeats), time_r(options.rscript, name, rows, repeats)
            same = np.allclose(ours[1:], theirs[1:], rtol=0, atol=tolerance)
            megabytes = peak_megabytes()
            ratio = theirs[0] / ours[0]
            met &= bool(same) and ratio >= target and megabytes < MAX_MEGABYTES
            print(
                f"| {name} | {n:,} | {theirs[0]:.2f} s | {ours[0]:.4f} s | {ratio:.1f} | {target} "
                f"| {megabytes:.0f} MB | {'yes' if same else 'NO'} |",
                flush=True,
            )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
