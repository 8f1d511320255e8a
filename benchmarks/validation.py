"""Time the validation battery here and in R, on the same simulated answers: `uv run benchmarks/validation.py`.

R (psych, GPArotation, lavaan, lme4, MASS) does alpha, each dimension's omega, KMO and Bartlett, 100 parallel-analysis
draws, PAF with promax, three CFAs, 100 LDA splits, the mixed model and the ICC. Our side is the whole of `analyse`,
which adds scores, findings, robust fit and the other group tests. Exits with an error if a target is missed or the
figures differ.
"""

import argparse
import sys
from functools import partial

import numpy as np
import pandas as pd

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.plan import Plan
from benchmarks.rig.beside_r import Comparison, judge, options_with_r, time_ours, time_r
from surveys.instruments.schema import Instrument

CASES = {238: ((4, 6, 5, 3), 10), 2_800: ((5, 5, 5, 5, 5), 10), 100_000: ((4, 6, 5, 3), 50)}
"""By the number of people: the items in each factor, and how many times R's speed we aim for."""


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


def battery(frame: pd.DataFrame, instrument: Instrument) -> list[float]:
    found = analyse(frame, instrument, Plan(draws=100, factors=len(instrument.factors)))
    return [
        found.reliability.alpha,
        *(each.omega for each in found.reliability.factors.values()),
        *(model.chi2 for model in (found.cfa.one_factor, found.cfa.correlated, found.cfa.second_order)),
        found.comparison.mixed.estimate,
        found.retest.icc3.value,
        found.comparison.lda.accuracy,
    ]


def compare(rscript: str, n: int) -> Comparison:
    (sizes, target), repeats = CASES[n], 1 if n > 10_000 else 7
    frame, instrument = simulate(n, sizes)
    ours = time_ours(partial(battery, frame, instrument), repeats)
    # The last figure is LDA's accuracy, whose splits are random.
    tolerance = [*(1e-4 * abs(figure) for figure in ours[1:-1]), 0.03]
    return Comparison(f"{n:,} × {sum(sizes)}", ours, time_r(rscript, __file__, frame, repeats)[-1], target, tolerance)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", choices=CASES, default=list(CASES))
    options = options_with_r(parser, "psych, GPArotation, lavaan and lme4")
    return 0 if judge(compare(options.rscript, n) for n in sorted(options.people)) else 1


if __name__ == "__main__":
    sys.exit(main())
