"""The results and exports of a large experiment: `uv run benchmarks/experiment.py`.

Simulated people have done the `reliance` template: 16 two-stage trials, trust before and after, and XEQ.
"""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial

from benchmarks.rig.servers import print_table, rig

FILES = ("data.csv", "blocks.csv", "trials.csv", "trials.xlsx", "trials.sav", "supplement.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000)
    people = parser.parse_args().people
    with rig() as bench:
        bench.install()
        from analysis.exports import files
        from analysis.exports.dataset import Choices
        from analysis.runs import runs, scoring
        from tests.analysis.experiments import MISLEADING, add_people, from_template
        from tests.factories import make_team

        study = from_template(make_team(), "reliance")
        for done in range(0, people, 500):
            add_people(study, min(500, people - done), seed=done, planted=MISLEADING)
        scoring.score_study(study.pk)
        work: dict[str, Callable[[], object]] = {
            "Summary": partial(runs.summary_up_to_date, study),
            "Validation": partial(runs.up_to_date, study),
            **{name: partial(files.write, study, files.OFFERS[name], Choices(), bench.folder / name) for name in FILES},
        }
        rows = []
        for name, do in work.items():
            began = time.process_time()
            do()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            rows.append([name, f"{time.process_time() - began:.1f}", peak])
    print_table(["Work", "CPU seconds", "Peak MB so far"], rows)


if __name__ == "__main__":
    main()
