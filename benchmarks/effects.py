"""Time an experiment's analysis here and in R, on the same simulated rows: `uv run benchmarks/effects.py`.

Effects: two between-person variables, a within-person one and a covariate. R (afex, emmeans) does the terms, and each
variable's means and pairs. Our side adds the two-way means, the rank tests and the test of order.
Model: 16 of 24 cases a person. Each side fits the crossed logistic model, and the one without the variable.

Exits with an error if a target is missed or the two sides' figures differ.
"""

import argparse
import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.psychometrics.decisions.model import crossed_model
from analysis.psychometrics.effects.factorial import effects
from analysis.psychometrics.frames import Blocks, Trials
from analysis.psychometrics.results.effects import Design
from benchmarks.rig.beside_r import Comparison, judge, options_with_r, time_ours, time_r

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


def compare(rscript: str, name: str, n: int) -> Comparison:
    simulate, work, target, tolerance = WORK[name]
    rows, repeats = simulate(n), 1 if name == "model" and n > 1000 else 7
    ours, theirs = time_ours(partial(work, rows), repeats), time_r(rscript, __file__, rows, repeats, name)[-1]
    return Comparison(f"{name}, {n:,} people", ours, theirs, target, tolerance)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[200, 5000])
    options = options_with_r(parser, "afex, emmeans and lme4")
    return 0 if judge(compare(options.rscript, name, n) for name in WORK for n in sorted(options.people)) else 1


if __name__ == "__main__":
    sys.exit(main())
