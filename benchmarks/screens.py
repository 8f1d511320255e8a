"""Time every page, endpoint and command at three sizes of study: `uv run benchmarks/screens.py`.

Routes come from the URL configuration, so new ones are covered. Each is fetched in this process, as the team's owner,
through every middleware: the best of three, with its count of queries. Commands run once each, as processes, start-up
included. The responses are simulated, and the database is a private PostgreSQL unless you give `--sqlite`.

`--features` instead uses a product's study, a short form, an experiment and a much-edited study, at the usual size and
ten times it: every page that links lead to, every form's post and its job, the API, and a participant's journey.
"""

import argparse
import logging
import sys
import time
from contextlib import suppress
from datetime import timedelta
from itertools import product
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import psutil

from benchmarks.rig.servers import MANAGE, new_database, print_table, rig

Timings = dict[str, tuple[float, str]]
"""By label: the seconds taken, and how to show them."""
COMMENT_SEARCHES = ("search=ERKLÄRUNG", "search=nowhere", "search=word&max_score=3&low=xeq_17")
"""For a word that a tenth of the comments have, one that none has, and one that all have."""


def prepare(size: int, owner: Any) -> tuple[Any, Timings]:
    from django.utils import timezone

    from analysis.comments import curating, finding
    from analysis.models import ShareLink
    from analysis.runs import runs
    from benchmarks.rig.studies import populate
    from surveys.models import System
    from tests.factories import edit_study, make_study

    page = {"instrument": "xeq", "questions": [{"id": "comment", "text": "Anything else?", "kind": "text"}]}
    study = make_study(owner.memberships.get().team, questionnaires=[page], retest={"waves": 2})
    system = System.objects.create(team=study.team, name=f"Rated by {size}")
    edit_study(study, system={"name": system.name, "version": "1"})
    ShareLink.objects.create(study=study, label="Board", expires_at=timezone.now() + timedelta(days=1))
    populate(study, size, comments=True, source="page", code="DONE", seconds=300)
    began = time.perf_counter()
    runs.up_to_date(study)
    seconds = time.perf_counter() - began
    for word in ("price", "slow", "why"):
        curating.tag_all(study, finding.Search(word).among(study), word, owner)
    return study, {"The workers' scoring and validation": (seconds, f"{seconds:.1f} s")}


def time_routes(study: Any, client: Any) -> tuple[Timings, set[str]]:
    """Also gives the routes that showed nothing: those for posting, or for records that this study lacks."""
    from benchmarks.rig import routes

    timings, untimed = {}, set()
    for template in set(routes.templates()):
        paths = routes.examples(template, study)
        if template.endswith("/comments/"):
            paths |= {
                f"{label}?{query}": f"{path}?{query}" for label, path in paths.items() for query in COMMENT_SEARCHES
            }
        for label, path in paths.items():
            seconds, queries, status = min(fetch(client, path) for _ in range(3))
            if status not in (404, 405):
                remark = "" if status == 200 else f", status {status}"
                timings[f"`{label}`"] = (seconds, f"{1000 * seconds:.0f} ms ({queries}){remark}")
        if not any(f"`{label}`" in timings for label in paths):
            untimed.add(template.replace("%(", "‹").replace(")s", "›"))
    return timings, untimed


def fetch(client: Any, path: str) -> tuple[float, int, int]:
    from django.db import connection

    queries = []
    with connection.execute_wrapper(lambda execute, *arguments: queries.append(1) or execute(*arguments)):
        began = time.perf_counter()
        response = client.get(path)
        response.getvalue()
        return time.perf_counter() - began, len(queries), response.status_code


def time_commands(study: Any, folder: Path) -> Timings:
    from tests.factories import make_study

    folder.mkdir()
    commands = {
        f"export_study --out {name}": ["export_study", study.slug, "--out", name]
        for name in ("data.csv", "data.xlsx", "data.sav", "report.pdf", "report.html", "results.json", "all.zip")
    }
    commands["analyse"] = ["analyse", "data.csv", "--instrument", "xeq", "--group", "condition"]
    commands["backup"] = ["backup", "backup.zip"]
    commands["import_responses"] = ["import_responses", make_study().slug, "data.csv"]
    commands["restore"] = ["restore", "backup.zip", "--replace"]
    commands["load_study"] = ["load_study", "xeq-quick", "--team", study.team.name]
    return {f"`{label}`": run(words, folder) for label, words in commands.items()}


def run(words: list[str], folder: Path) -> tuple[float, str]:
    print("Running", *words, file=sys.stderr)
    began, peak = time.perf_counter(), 0
    with (folder / "errors").open("w") as errors:
        process = psutil.Popen(
            [sys.executable, MANAGE, *words], cwd=folder, stdin=DEVNULL, stdout=DEVNULL, stderr=errors
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    seconds = time.perf_counter() - began
    if process.returncode:
        return seconds, "failed: " + (folder / "errors").read_text().strip().rpartition("\n")[2]
    return seconds, f"{seconds:.1f} s, {peak // 1_000_000} MB"


def signed_in(owner: Any, study: Any) -> Any:
    """With a token for each study, so that none reaches its rate limit."""
    from django.test import Client

    from surveys.api import tokens

    token = tokens.issue(study.team, owner, study.slug, can_write=False)
    client = Client(raise_request_exception=False, headers={"Host": "localhost", "Authorization": f"Bearer {token}"})
    client.force_login(owner)
    return client


def show(heading: str, by_size: dict[int, Timings], most: int | None = None) -> None:
    """The slowest at the largest size comes first."""
    largest = by_size[max(by_size)]
    labels = sorted(largest, key=largest.__getitem__, reverse=True)[:most]
    rows = [[label, *(timings.get(label, (0, "–"))[1] for timings in by_size.values())] for label in labels]
    print_table([heading, *(f"{size:,} responses" for size in by_size)], rows)


def time_features(kinds: list[str], sizes: list[int], most: int | None) -> None:
    from django.conf import settings

    from benchmarks.rig import features

    settings.ALLOWED_HOSTS.append("testserver")
    by_size: dict[int, Timings] = {size: {} for size in sizes}
    for kind, size in product(kinds or features.STUDIES, sizes):
        print(f"Timing the {kind} study of {size:,}", file=sys.stderr)
        by_size[size] |= features.time_study(kind, size)
    show("Step: time, CPU (queries)", by_size, most)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", help="By default 238, 2400 and 100000, or 240 and 2400.")
    parser.add_argument("--features", nargs="*", choices=["product", "short form", "experiment", "edited"])
    parser.add_argument("--slowest", type=int, help="Show only this many steps of the features.")
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--no-commands", action="store_true", help="They take most of the time.")
    options = parser.parse_args()
    sizes = options.sizes or ([238, 2400, 100_000] if options.features is None else [240, 2400])
    with rig() as bench:
        bench.install(**{} if options.sqlite else {"DATABASE_URL": new_database(bench.postgresql()[1], "screens")})
        from config.operations.installation import set_up_operator

        for name in ("django.request", "bs4"):
            logging.getLogger(name).setLevel(logging.ERROR)
        if options.features is not None:
            return time_features(options.features, sizes, options.slowest)
        owner = set_up_operator()[0].memberships.get().user
        pages, jobs = {}, {}
        for size in sizes:
            study, jobs[size] = prepare(size, owner)
            pages[size], untimed = time_routes(study, signed_in(owner, study))
            if size == sizes[-1]:
                show("Route: time (queries)", pages)
            if not options.no_commands:
                jobs[size] |= time_commands(study, bench.folder / str(size))
    show("Command: time, peak memory", jobs)
    print(
        "\nNot timed, as they only take posts or need other records:",
        ", ".join(f"`{path}`" for path in sorted(untimed)),
    )
    return None


if __name__ == "__main__":
    main()
