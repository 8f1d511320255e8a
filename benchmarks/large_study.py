"""Time the jobs that touch every response of a large study: `uv run benchmarks/large_study.py`.

Each runs once, in this process, on simulated responses from Prolific. The database is a private PostgreSQL unless you
give `--sqlite`.
"""

import argparse
import time
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from benchmarks.rig.servers import new_database, print_table, rig


def steps(size: int, folder: Path) -> Iterator[str]:
    """Does one thing after another, and names each when it is done."""
    from django.core.files.base import ContentFile
    from django.core.management import call_command
    from django.db.models import CharField, F, Value
    from django.db.models.functions import Cast, LPad

    from benchmarks.rig.studies import populate
    from surveys.fieldwork import exclusions, reconciliation, withdrawal
    from surveys.models import Response
    from surveys.studies import lifecycle
    from tests.factories import edit_study, make_study
    from tests.prolific import PROLIFIC
    from tests.worker import do_jobs

    study = make_study(recruitment=PROLIFIC, minutes=5, rules={"speed": "off"})
    own_id = LPad(Cast("pk", CharField()), 24, Value("a"))
    populate(study, size, source="page", code="DONE", seconds=20 + F("pk") % 120, submission_id=own_id)
    study.participants.update(platform_id=own_id)
    edit_study(study, rules={"speed": "off", "pattern": "exclude"})
    exclusions.rescreen(study)  # So that the stored verdicts and places are what real answers would have.
    ids = study.responses.values_list("submission_id", "participant__platform_id")
    export = "\n".join(
        ["Submission id,Participant id,Status,Completion code", *(f"{a},{b},APPROVED,DONE" for a, b in ids)]
    )
    yield "Simulating the responses"
    edit_study(study, rules={"speed": "exclude", "speed_share": 0.105})
    exclusions.rescreen(study)
    yield "A rule change that excludes a tenth"
    edit_study(study, rules={"speed": "exclude"})
    exclusions.rescreen(study)
    assert not study.responses.filter(included=True).exists()
    yield "A rule change that excludes all the rest"
    call_command("export_study", study.slug, out=folder / "data.xlsx", stdout=StringIO())
    yield "The data as XLSX"
    reconciliation.send(study, 1, ContentFile(export, "export.csv"), "benchmark")
    do_jobs("reconciliation")
    assert not study.responses.exclude(pay_status="paid").exists()
    yield "Reconciling"
    lifecycle.close_study(study, "benchmark")
    withdrawal.purge_identities(study, "benchmark", unpaid=0)
    do_jobs("purge")
    assert not study.participants.exclude(platform_id="").exists()
    yield "Purging identities"
    lifecycle.delete_study(study, "benchmark")
    do_jobs("deletion")
    assert not Response.objects.exists()
    yield "Deleting the study"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with rig() as bench:
        bench.install(**{} if options.sqlite else {"DATABASE_URL": new_database(bench.postgresql()[1], "large")})
        rows, began = [], time.perf_counter()
        for name in steps(options.size, bench.folder):
            rows.append([name, f"{time.perf_counter() - began:.1f} s"])
            began = time.perf_counter()
    print_table(["Job", f"{options.size:,} responses"], rows[1:])


if __name__ == "__main__":
    main()
