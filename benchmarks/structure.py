"""Time measurement invariance and ordinal CFA here and in lavaan: `uv run benchmarks/structure.py`.

The answers are the complete rows of psych's `bfi`, keyed, in five factors and grouped by gender. Both sides start from
the answers, run on one thread, warmed up, and are timed in CPU seconds. Then the whole of `analyse`, with both, runs on
100,000 simulated people, for its memory. Exits with an error if a target is missed or the two sides' figures differ.
"""

import argparse
import io
import subprocess
import sys
import time
from functools import partial

import pandas as pd

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.cfa.groups import GroupModel
from analysis.psychometrics.cfa.models import fit_ordinal
from analysis.psychometrics.invariance import invariance
from analysis.psychometrics.model_syntax import complete, measured_by
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.polychorics import polychorics
from analysis.psychometrics.results.invariance import Invariance
from analysis.psychometrics.sample import select
from benchmarks.rig.beside_r import MAX_MEGABYTES, Comparison, judge, options_with_r, peak_megabytes, time_ours, time_r
from benchmarks.validation import simulate
from surveys.instruments.schema import Instrument

TARGET = 10
REPEATS = 5
IDS = [f"{factor}{number}" for factor in "ACENO" for number in range(1, 6)]
FACTORS = {factor: [key for key in IDS if key[0] == factor] for factor in "ACENO"}
REVERSED = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
BFI = Instrument.parse(
    {"name": "bfi", "scale": {1: "", 6: ""}, "items": [{"id": key, "text": key, "factor": key[0]} for key in IDS]}
)


def three_models(frame: pd.DataFrame) -> list[float]:
    model = GroupModel(FACTORS, [Moments.of(IDS, rows[IDS].to_numpy()) for _, rows in frame.groupby("gender")])
    configural = model.configural()
    metric = model.metric(configural)
    return [fit.indices().chi2 for fit in (configural, metric, model.scalar(metric))]


def checked(frame: pd.DataFrame) -> Invariance:
    sample = select(frame, BFI, Plan())
    return invariance(sample, sample.grouping("gender"))


def whole_check(frame: pd.DataFrame) -> list[float]:
    found = checked(frame)
    return [step.chi2 for step in (found.configural, found.metric, found.scalar, found.partial)]


def wlsmv(frame: pd.DataFrame) -> list[float]:
    fit = fit_ordinal(complete(measured_by(FACTORS)), polychorics(Moments.of(IDS, frame[IDS].to_numpy())))
    return [fit.chi2, fit.cfi, fit.rmsea, fit.srmr]


JOBS = {
    "Configural, metric and scalar models": (three_models, 0.01),
    "The same, with the item search and partial model": (whole_check, 0.01),
    "WLSMV, with the polychoric correlations": (wlsmv, [0.1, 1e-4, 1e-4, 1e-4]),
}
"""In R's order, each with how far its figures may be from lavaan's."""


def against_lavaan(rscript: str) -> bool:
    bfi = subprocess.check_output([rscript, "-e", "write.csv(psych::bfi)"])
    frame = pd.read_csv(io.BytesIO(bfi))[[*IDS, "gender"]].dropna()
    frame[REVERSED] = 7 - frame[REVERSED]
    lines = time_r(rscript, __file__, frame, REPEATS, ",".join(checked(frame).differing))
    return judge(
        Comparison(name, time_ours(partial(job, frame), REPEATS), theirs, TARGET, tolerance)
        for (name, (job, tolerance)), theirs in zip(JOBS.items(), lines, strict=True)
    )


def at_scale() -> bool:
    frame, instrument = simulate(100_000, (4, 6, 5, 3))
    started = time.process_time()
    results = analyse(frame, instrument, Plan(ordinal=True, polychoric_efa=True, invariance="condition"))
    seconds, megabytes = time.process_time() - started, peak_megabytes()
    print(f"\nThe whole battery with both, at 100,000 × 18: {seconds:.1f} s, and {megabytes:.0f} MB at the peak.")
    return results.invariance.status == results.cfa.correlated.ordinal.status == "ok" and megabytes < MAX_MEGABYTES


def main() -> int:
    options = options_with_r(argparse.ArgumentParser(description=__doc__), "psych and lavaan")
    return 0 if against_lavaan(options.rscript) & at_scale() else 1


if __name__ == "__main__":
    sys.exit(main())
