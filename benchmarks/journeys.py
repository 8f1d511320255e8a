"""Participants' journeys under load, beside oTree 6: `uv run benchmarks/journeys.py`.

A journey is consent, a stimulus with allocation, 18 items and a receipt, on a new connection and with no pause for
thought. Both products run in production mode on one private PostgreSQL, on loopback. CPU is that of every server
process, the database and Redis included, until the last score is stored. oTree's session is made beforehand and not
counted, and oTree is measured only without earlier responses.
"""

import argparse
import asyncio
import json
import os
import random
import secrets
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psycopg

from benchmarks.rig.browser import FAILURES, Browser
from benchmarks.rig.servers import Rig, Server, free_port, new_database, print_table, rig

WARM_UP = 40
FORMS = 3
HEADINGS = ["Product", "Earlier responses", "At once", "Journeys a second"]
HEADINGS += ["CPU ms a journey (web + database + workers)", "p95 ms a request", "Errors", "Client's CPU ms"]


@dataclass
class Load:
    finished: int = 0
    seconds: float = 0
    timings: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Product:
    name: str
    port: int
    entrance: str
    servers: dict[str, list[Server]]
    stored: Callable[[], int]
    """Waits for scoring, and counts the scored responses."""
    forms: int = FORMS
    """How many one journey sends."""


async def apply_load(product: Product, people: int, journeys: int, seconds: float) -> Load:
    load, numbers, began = Load(), iter(range(journeys)), time.monotonic()

    async def one_after_another() -> None:
        for number in numbers:
            # From many addresses, so that the limit on enrolments stays on.
            browser = Browser(product.port, load.timings, source=f"127.0.0.{2 + number % 200}")
            try:
                await journey(browser, product.entrance, random.Random(number), product.forms)
                load.finished += 1
            except FAILURES as error:
                load.errors[repr(error)] += 1
            browser.close()
            if time.monotonic() - began > seconds:
                return

    await asyncio.gather(*(one_after_another() for _ in range(people)))
    load.seconds = time.monotonic() - began
    return load


async def journey(browser: Browser, entrance: str, chance: random.Random, forms: int = FORMS) -> None:
    page = await browser.visit(entrance)
    for _ in range(forms):
        page = await browser.visit(*page.filled_in(chance))
        if page.status != 200:
            raise ValueError(f"status {page.status}")


def measure(product: Product, earlier: int, people: int, journeys: int, seconds: float) -> list[Any]:
    def cpu() -> dict[str, float]:
        servers = {part: sum(server.cpu_seconds() for server in group) for part, group in product.servers.items()}
        return servers | {"client": time.process_time()}

    stored, before = product.stored(), cpu()
    load = asyncio.run(apply_load(product, people, journeys, seconds))
    client = time.process_time() - before["client"]
    missing = max(0, stored + load.finished - product.stored())
    spent = {part: 1000 * (total - before[part]) / max(load.finished, 1) for part, total in cpu().items()}
    for error, count in load.errors.items():
        print(f"{product.name}: {count} × {error}")
    parts = [spent.get(part, 0) for part in ("web", "database", "workers")]
    return [
        product.name,
        f"{earlier:,}",
        people,
        f"{load.finished / load.seconds:.1f}",
        f"{sum(parts):.1f} ({' + '.join(f'{part:.1f}' for part in parts)})",
        f"{1000 * quantiles(load.timings, n=20)[-1]:.0f}",
        load.errors.total() + missing,
        f"{1000 * client / max(load.finished, 1):.1f}",
    ]


def start_clarimeter(bench: Rig, url: str) -> tuple[int, Server, list[Server]]:
    """The port, the web server, and all that does background work."""
    (redis, redis_url), port = bench.redis(), free_port()
    bench.install(DATABASE_URL=new_database(url, "clarimeter"), REDIS_URL=redis_url)
    return port, bench.clarimeter("web", port).wait(), [bench.clarimeter("worker"), bench.clarimeter("beat"), redis]


def time_clarimeter(bench: Rig, database: Server, url: str, options: argparse.Namespace) -> list[list[Any]]:
    (port, web, workers), rows = start_clarimeter(bench, url), []
    from analysis.models import Score
    from benchmarks.rig import studies
    from tests.factories import make_study

    for earlier in options.earlier:
        study = make_study()
        studies.populate(study, earlier)

        def stored(study: Any = study) -> int:
            studies.wait_for_scores(study)
            return Score.objects.filter(study=study).count()

        servers = {"web": [web], "database": [database], "workers": workers}
        product = Product("Clarimeter", port, f"/s/{study.slug}/", servers, stored)
        asyncio.run(apply_load(product, 8, WARM_UP, 30))
        for people in options.people:
            studies.wait_for_analysis()
            rows.append(measure(product, earlier, people, options.journeys, options.seconds))
    for server in (web, *workers):
        server.stop()
    return rows


def time_otree(
    bench: Rig,
    database: Server,
    url: str,
    options: argparse.Namespace,
    app: str = "survey",
    forms: int = FORMS,
    finished: str = "count(score)",
) -> list[list[Any]]:
    """`finished` is the SQL that counts whole journeys in the app's table of players."""
    venv, project, port, key = bench.folder / "venv", bench.folder / "otree", free_port(), secrets.token_hex()
    subprocess.run(["uv", "venv", "--quiet", "--no-project", venv], check=True)
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", venv]
    subprocess.run([*install, "otree>=6,<7", "psycopg2-binary"], check=True)
    shutil.copytree(Path(__file__).with_name("otree_peer"), project, dirs_exist_ok=True)
    url = new_database(url, "otree")
    environment = {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}", "DATABASE_URL": url, "OTREE_REST_KEY": key}
    environment |= {"OTREE_PRODUCTION": "1", "OTREE_AUTH_LEVEL": "STUDY", "BENCHMARK_APP": app}

    def call(path: str, **body: Any) -> Any:
        data = json.dumps(body).encode() if body else None
        return json.load(urlopen(Request(f"http://127.0.0.1:{port}/api/{path}", data, {"otree-rest-key": key})))

    def stored() -> int:
        with psycopg.connect(url) as connection:
            return connection.execute(f"SELECT {finished} FROM {app}_player").fetchall()[0][0]

    command = [venv / "bin/otree", "prodserver", f"127.0.0.1:{port}"]
    web = bench.server("otree", command, lambda: call("otree_version"), cwd=project, env=environment).wait()
    rows, journeys = [], options.journeys // 5
    for people in options.people:
        session = call("sessions", session_config_name=app, num_participants=journeys + WARM_UP)
        entrance = urlsplit(session["session_wide_url"]).path
        product = Product("oTree", port, entrance, {"web": [web], "database": [database]}, stored, forms)
        asyncio.run(apply_load(product, 8, WARM_UP, 30))
        rows.append(measure(product, 0, people, journeys, options.seconds))
    web.stop()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[32, 200], help="How many at once.")
    parser.add_argument("--earlier", type=int, nargs="+", default=[0, 100_000], help="Responses already in the study.")
    parser.add_argument("--journeys", type=int, default=2000, help="In each run. oTree gets a fifth as many.")
    parser.add_argument("--seconds", type=float, default=30, help="No journey starts after this long.")
    parser.add_argument("--only", choices=["clarimeter", "otree"])
    options = parser.parse_args()
    with rig() as bench:
        database, url = bench.postgresql()
        rows = time_otree(bench, database, url, options) if options.only != "clarimeter" else []
        rows += time_clarimeter(bench, database, url, options) if options.only != "otree" else []
    print_table(HEADINGS, rows)


if __name__ == "__main__":
    main()
