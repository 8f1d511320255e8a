"""Decision trials under load, beside oTree 6: `uv run benchmarks/trials.py`.

A journey is consent, ten of the `reliance` template's loans decided alone and then with advice and confidence, and a
receipt. It is measured as in `journeys.py`. Then a few people go through 200 trials from a table of 10,000 cases, to
show what a trial costs early and late.
"""

import argparse
import asyncio
import random
import shutil
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import journeys
from benchmarks.rig.browser import Browser
from benchmarks.rig.servers import Rig, Server, print_table, rig, wait_until
from surveys.spreadsheets import small_csv

LOANS = Path(__file__).parents[1] / "surveys/studies/blueprints/reliance.csv"
TRIALS, LONG_RUN, LARGE_TABLE, STRETCH = 10, 200, 10_000, 20
FORMS = 1 + 2 * TRIALS


def open_study(table: Path, count: int, **keys: Any) -> Any:
    from surveys.studies import files, lifecycle
    from tests.factories import make_team

    step = {"cases": table.name, "count": count, "first_decision": True, "confidence": True}
    data = {"slug": table.stem, "title": "Loan assistant", "consent": "We store your answers, and not your name."}
    team = make_team(table.stem)
    study = lifecycle.create(
        team, files.parse_study(data | keys | {"steps": [{"trials": step}]}, team, table.parent), ""
    )
    lifecycle.open_study(study, "")
    return study


def under_load(port: int, servers: dict[str, list[Server]], options: argparse.Namespace) -> list[list[Any]]:
    from benchmarks.rig import studies
    from surveys.models import PendingWork, Trial

    study = open_study(LOANS, TRIALS, variables={"explanation": ["none", "feature", "counterfactual"]})

    def stored() -> int:
        wait_until(lambda: not PendingWork.objects.exists(), "the workers")
        return Trial.objects.filter(response__study=study, final__isnull=False).count() // TRIALS

    product, rows = journeys.Product("Clarimeter", port, f"/s/{study.slug}/", servers, stored, FORMS), []
    asyncio.run(journeys.apply_load(product, 8, journeys.WARM_UP, 30))
    for people in options.people:
        studies.wait_for_analysis()
        rows.append(journeys.measure(product, 0, people, options.journeys, options.seconds))
    return rows


def early_and_late(bench: Rig, port: int, people: int) -> list[list[Any]]:
    """People go one after another, so that a trial's time is its own. The first two warm the processes."""
    from benchmarks.rig import studies

    cases = [
        (n, f"Applicant **{n}**. " + "A fact. " * 40, "Lend", "Refuse", "Lend", "Lend" if n % 4 else "Refuse")
        for n in range(LARGE_TABLE)
    ]
    table = bench.folder / "large.csv"
    table.write_bytes(small_csv(["case", "text", "option 1", "option 2", "correct", "advice"], cases))
    entrance = f"/s/{open_study(table, LONG_RUN).slug}/"
    studies.wait_for_analysis()

    async def one(number: int) -> list[float]:
        browser, chance, times = Browser(port, []), random.Random(number), []
        page = await browser.visit(*(await browser.visit(entrance)).filled_in(chance))
        for _ in range(LONG_RUN):
            began = time.perf_counter()
            for _stage in ("first", "final"):
                page = await browser.visit(*page.filled_in(chance))
            times.append(1000 * (time.perf_counter() - began))
        browser.close()
        if "card code" not in page.html:
            raise ValueError("no receipt")
        return times

    runs = [asyncio.run(one(number)) for number in range(people + 2)][2:]
    spans = [(1, 1), (2, STRETCH), (LONG_RUN - STRETCH + 1, LONG_RUN - 1), (LONG_RUN, LONG_RUN)]
    return [
        [
            f"{first} to {last}" if first < last else first,
            f"{median(ms for run in runs for ms in run[first - 1 : last]):.2f}",
        ]
        for first, last in spans
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[32], help="How many at once.")
    parser.add_argument("--journeys", type=int, default=640, help="In each run. oTree gets a fifth as many.")
    parser.add_argument("--seconds", type=float, default=30, help="No journey starts after this long.")
    parser.add_argument("--long-runs", type=int, default=20, help=f"How many people go through {LONG_RUN} trials.")
    parser.add_argument("--only", choices=["clarimeter", "otree"])
    options, rows, costs = parser.parse_args(), [], []
    with rig() as bench:
        database, url = bench.postgresql()
        if options.only != "clarimeter":
            (bench.folder / "otree").mkdir()
            shutil.copy(LOANS, bench.folder / "otree/cases.csv")
            rows += journeys.time_otree(bench, database, url, options, "trials", FORMS, f"count(final) / {TRIALS}")
        if options.only != "otree":
            port, web, workers = journeys.start_clarimeter(bench, url)
            rows += under_load(port, {"web": [web], "database": [database], "workers": workers}, options)
            costs = early_and_late(bench, port, options.long_runs)
    print_table(journeys.HEADINGS, rows)
    print_table([f"Trial of {LONG_RUN}", "Median ms for its two pages"], costs)


if __name__ == "__main__":
    main()
