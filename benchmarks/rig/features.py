"""Using each feature through the admin, the API and the participant's pages, posts included.

Import this after `Rig.install`. Every post is undone, so that each meets the same study.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from analysis.runs import runs
from surveys.jobs.kinds import KINDS
from surveys.models import Study, Team
from tests.analysis import experiments, product
from tests.factories import add_responses, edit_study, make_member, make_study, make_team
from tests.program import XEQ, Program
from tests.publishing import publish
from tests.visitor import Visitor
from tests.worker import do_jobs
from tests.world import Request, crawl, signed_in

Timings = dict[str, tuple[float, str]]
"""By label: the seconds taken, and how to show them."""

USUAL = 240
_FOLLOW_EVERY_CHANGE = {"scoring", "summary", "validation"}
_FILTERS = ("is.context_plan=pro", "has.remark=figures&from.years=10")


def product_study(team: Team, size: int) -> Study:
    """Two releases for each usual size, with comments, context and a panel."""
    study, releases = product.make_product_study(team, panel_origins=["http://127.0.0.1"]), 2 * max(size // USUAL, 1)
    for number in range(releases):
        plan = ("free", "pro")[number % 2]
        product.add_release(study, f"1.{number}", size // releases, level=3.5, weak="xeq_17", plan=plan)
    return study


def short_form(team: Team, size: int) -> Study:
    study = make_study(team, questionnaires=[{"instrument": "xeq", "sample": 1}])
    add_responses(study, size, condition="Praised")
    return study


def experiment(team: Team, size: int) -> Study:
    study = experiments.from_template(team, "reliance")
    experiments.add_people(study, size, planted=experiments.MISLEADING)
    return study


def edited_study(team: Team, size: int) -> Study:
    """Five more steps, and five answered revisions, for each usual size."""
    study, edits = make_study(team, conditions=[]), 5 * max(size // USUAL, 1)
    for number in range(edits):
        shown = [{"show": {"text": f"Page {page}."}} for page in range(number + 1)]
        edit_study(study, conditions=[], questionnaires=[], steps=[*shown, {"ask": {"instrument": "xeq"}}])
        add_responses(study, size // edits, seed=number)
    return study


STUDIES = {"product": product_study, "short form": short_form, "experiment": experiment, "edited": edited_study}


class Stopwatch:
    """Keeps the quickest time under each label."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.timings: Timings = {}

    def time(self, label: str, work: Callable[[], Any]) -> Any:
        queries = []
        with connection.execute_wrapper(lambda execute, *arguments: queries.append(1) or execute(*arguments)):
            began, cpu = time.perf_counter(), time.process_time()
            answer = work()
            if status := getattr(answer, "status_code", None):
                answer.getvalue()
            seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
        if answer:
            remark = f", status {status}" if status and status >= 400 else ""
            label = f"{self.prefix}: `{_without_ids(label)}`"
            timing = (cpu, f"{1000 * seconds:.0f} ms, CPU {1000 * cpu:.0f} ({len(queries)}){remark}")
            self.timings[label] = min(timing, self.timings.get(label, timing))
        return answer

    def post(self, label: str, send: Callable[[], Any]) -> Any:
        """Times the post, and then any job of its own that it asked for."""
        answer = self.time(f"POST {label}", send)
        self.time(f"job after {label}", partial(do_jobs, *KINDS.keys() - _FOLLOW_EVERY_CHANGE))
        return answer


def _without_ids(label: str) -> str:
    return re.sub(r"(?<=[/=])(\d+|loans-\d+|[0-9a-f-]{8,})(?=[/& ]|$)", "N", label)


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def time_study(kind: str, size: int) -> Timings:
    team, watch = make_team(f"{kind} {size}"), Stopwatch(kind)
    study = STUDIES[kind](team, size)
    watch.time("scoring, summary and validation", partial(runs.up_to_date, study))
    watch.time("publishing", partial(publish, study))
    do_jobs()
    _in_the_admin(watch, study, signed_in(make_member(team)))
    _through_the_api(watch, study, Program(team))
    if kind != "experiment":
        for _ in range(2):
            _as_a_participant(watch, study)
    return watch.timings


def _in_the_admin(watch: Stopwatch, study: Study, client: Client) -> None:
    """One of each page that links lead to, and each of their forms as it is shown."""
    tabs = [f"/admin/studies/{study.pk}/{tab}/" for tab in ("results", "comments")]
    filtered = [f"{tab}?{query}" for tab in tabs for query in _FILTERS] if study.system_version else []
    pages, posts = crawl(client, *filtered, most=4)
    do_jobs()
    for address in {_without_ids(address): address for address in [*pages, *filtered]}.values():
        watch.time(address, partial(client.get, address))
        watch.time(f"job after {address}", do_jobs)
    for label, post in {_label(post): post for post in posts if "logout" not in post.address}.items():
        with _undone():
            watch.post(label, partial(post.send, client))


def _label(post: Request) -> str:
    return _without_ids(f"{post.address} {(post.posted or {}).get('action', '')}".strip())


def _through_the_api(watch: Stopwatch, study: Study, program: Program) -> None:
    base, run = f"studies/{study.slug}/", f"runs/{study.runs.latest('number').number}/"
    for path in ("", "progress/", "responses/", "results/", "scores/", "comments/", "publications/", run):
        for _ in range(2):
            watch.time(f"API {path or 'study'}", partial(program.get, base + path))
    do_jobs()
    for path in ("close/", f"{run}preview/", f"{run}pin/", f"responses/{study.responses.latest('pk').pk}/erase/"):
        with _undone():
            watch.post(f"API /{path}", partial(program.post, base + path))
    with _undone():
        copy = make_study(study.team)
        watch.post("API /responses/", partial(program.submit, copy))
        rows = [XEQ, *(XEQ.values() for _ in range(study.responses.count()))]
        file = SimpleUploadedFile("answers.csv", "\n".join(",".join(map(str, row)) for row in rows).encode())
        batch = watch.post("API /imports/", partial(program.upload, copy, file))["Location"]
        for step in ("confirm/", "undo/"):
            watch.post(f"API /imports/N/{step}", partial(program.post, batch + step))


def _as_a_participant(watch: Stopwatch, study: Study) -> None:
    """The time includes reading each page. benchmarks/trials.py has an experiment's."""
    address = f"/s/{study.slug}/" + ("?panel=1&id=ann&version=1.0&plan=pro" if study.system_version else "")
    with _undone():
        watch.time("a whole journey", lambda: Visitor(address).agree().finish())
