"""Time new filters on the Results tab, and comment search: `uv run benchmarks/dashboard.py`.

Each address is fetched once, in this process and through every middleware, so nothing is ever cached. The first
filter also pays for loading pandas, which is timed apart. The responses are simulated.
"""

import argparse
import subprocess
import sys
from typing import Any

from benchmarks.rig.servers import new_database, print_table, rig
from benchmarks.screens import fetch, signed_in

PAGES = {
    "Results, unfiltered": "results/",
    "One group": "results/?is.stakeholder_group=Customers",
    "One version": "results/?is.system_version=2.0",
    "Context and dates": "results/?is.context_plan=pro&from.finished_at=2026-12-02",
    "An own question": "results/?is.feature=Quotes&is.feature=Claims",
    "Words in an answer": "results/?has.remark=figures",
    "A filter that keeps everyone": "results/?from.years=0",
    "Comment search": "comments/?search=figures+behind",
    "Comment search, filtered": "comments/?search=chart&is.context_plan=pro&max_score=3.5",
}
FIRST_USE = """
import time, django
django.setup()
import config.urls
began = time.perf_counter()
import analysis.runs.filtered
print(time.perf_counter() - began)
"""


def prepare(size: int, owner: Any) -> Any:
    from django.db import connection

    from analysis.runs import runs
    from tests.analysis.product import add_release, make_product_study

    study = make_product_study(owner.memberships.get().team, system={"name": f"Rated by {size}", "version": "1.0"})
    for day in range(1, 21):
        release = ("1.0", 3.2, "xeq_10") if day <= 10 else ("2.0", 3.7, "xeq_17")
        plan = ("free", "pro")[day % 2]
        add_release(study, release[0], size // 20, level=release[1], weak=release[2], plan=plan, day=day)
    runs.summary_up_to_date(study)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2400, 100_000])
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with rig() as bench:
        bench.install(**{} if options.sqlite else {"DATABASE_URL": new_database(bench.postgresql()[1], "dashboard")})
        from config.operations.installation import set_up_operator

        owner = set_up_operator()[0].memberships.get().user
        rows = [[label] for label in PAGES]
        for size in options.sizes:
            study = prepare(size, owner)
            client = signed_in(owner, study)
            fetch(client, f"/admin/studies/{study.pk}/")  # Loads the admin's templates.
            for row, address in zip(rows, PAGES.values(), strict=True):
                seconds, _, status = fetch(client, f"/admin/studies/{study.pk}/{address}")
                row.append(f"{seconds:.2f} s" if status == 200 else f"status {status}")
        loading = float(subprocess.check_output([sys.executable, "-c", FIRST_USE]))
    print_table(["Page", *(f"{size:,} responses" for size in options.sizes)], rows)
    print(f"\nThe first filter in each web process takes {loading:.2f} s more.")


if __name__ == "__main__":
    main()
