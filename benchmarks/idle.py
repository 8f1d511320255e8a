"""What `serve` holds and uses while nobody needs it, on Linux: `uv run benchmarks/idle.py`.

It is measured after a first start, and again after `serve --demo` has analysed its studies, shown a researcher every
study's pages, filtered their results and drawn PDFs. Memory is summed over all its processes. PSS counts a page that
several of them share once, so it is what the machine must have. RSS counts it again for each. A score is timed from a
participant's last request, a few times in a row, starting from idle. Exits with an error if a target is missed.
"""

import argparse
import asyncio
import random
import sys
import time
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from benchmarks.rig.browser import Browser
from benchmarks.rig.servers import MANAGE, Rig, Server, free_port, print_table, rig, wait_until

MAX_MEGABYTES, MAX_SHARE_OF_A_CORE, MAX_SECONDS_TO_SCORE = 350, 0.01, 2
SECONDS_TO_SETTLE, PEOPLE = 75, 5


def serve(servers: Rig, port: int, *options: str) -> Server:
    command = [sys.executable, MANAGE, "serve", "--port", port, *options]
    return servers.server("serve", command, lambda: urlopen(f"http://127.0.0.1:{port}/healthz", timeout=10)).wait()


def seconds_to_score(port: int) -> float:
    from analysis.models import Score

    async def answer() -> None:
        browser = Browser(port, [])
        page = await browser.visit("/s/idle/")
        for _ in range(3):
            page = await browser.visit(*page.filled_in(random.Random(earlier)))
        browser.close()

    scores = Score.objects.filter(study__slug="idle")
    earlier = scores.count()
    asyncio.run(answer())
    began = time.monotonic()
    while scores.count() == earlier and time.monotonic() - began < 60:
        time.sleep(0.05)
    return time.monotonic() - began


def work(port: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from analysis.models import Run
    from benchmarks.rig import routes
    from benchmarks.rig.studies import wait_for_analysis
    from surveys.models import Job

    wait_for_analysis()
    client = Client()
    client.force_login(User.objects.get(username="admin"))
    cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    for run in Run.objects.order_by("pk"):
        study = f"/admin/studies/{run.study_id}/"
        pages = [each for each in routes.templates() if each.startswith("/admin/studies/%(study_id)s/")]
        pages = [each % {"study_id": run.study_id} for each in pages if each.count("%") == 1]
        for path in [*pages, f"{study}results/?from.finished_at=2000-01-01", f"{study}downloads/report.pdf"]:
            try:
                urlopen(Request(f"http://127.0.0.1:{port}{path}", headers=cookie), timeout=120).read()
            except HTTPError as error:
                if path not in pages:  # Some pages are only for one kind of study.
                    sys.exit(f"{path}: {error}")
    wait_until(lambda: not Job.objects.exclude(due_at=None).exists(), "the workers", 300)


def measure(name: str, server: Server, port: int, seconds: int) -> tuple[list[Any], bool]:
    time.sleep(SECONDS_TO_SETTLE)
    before = server.cpu_seconds()
    time.sleep(seconds)
    share = (server.cpu_seconds() - before) / seconds
    memory = [process.memory_full_info() for process in server.family()]
    pss, rss = sum(each.pss for each in memory) / 1e6, sum(each.rss for each in memory) / 1e6
    slowest = max(seconds_to_score(port) for _ in range(PEOPLE))
    row = [name, len(memory), f"{pss:.0f} MB", f"{rss:.0f} MB", f"{share:.2%}", f"{slowest:.1f} s"]
    return row, pss < MAX_MEGABYTES and share < MAX_SHARE_OF_A_CORE and slowest < MAX_SECONDS_TO_SCORE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="how long to count CPU time for")
    seconds, port = parser.parse_args().seconds, free_port()
    with rig() as servers:
        servers.install(CLARIMETER_URL=f"http://127.0.0.1:{port}")
        from surveys.models import PendingWork
        from tests.factories import make_study, make_team

        make_study(make_team(), slug="idle")
        PendingWork.objects.all().delete()  # There is nothing to score, and the first start should find no work.
        server = serve(servers, port)
        results = [measure("After starting", server, port, seconds)]
        server.stop()
        server = serve(servers, port, "--demo")
        work(port)
        results.append(measure("After work", server, port, seconds))
    print_table(["Idle", "Processes", "PSS", "RSS", "Of a core", "Slowest score"], [row for row, _ in results])
    if not all(met for _, met in results):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
