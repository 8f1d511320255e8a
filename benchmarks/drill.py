"""Break things while people answer, then check that nothing was lost: `uv run benchmarks/drill.py`.

It starts a private PostgreSQL, Redis and mail server on loopback, with two web servers, two workers and beat. Simulated
participants do what real ones would: after an error they send the form again, or press the retry page's button.
`--embedded` instead kills `serve`, on SQLite. Exits with an error if a promise is broken.
"""

import argparse
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from email import message_from_bytes
from math import isclose
from statistics import mean
from typing import Any

import psutil
from aiosmtpd.controller import Controller
from redis import Redis

from benchmarks.rig.crowd import Crowd
from benchmarks.rig.servers import Rig, Server, free_port, new_database, print_table, rig, wait_until

Fault = Callable[[], object]


class Mailbox:
    """A mail server that can be told to refuse."""

    def __init__(self, bench: Rig) -> None:
        self.refusing, self.refused, port = False, 0, free_port()
        self.received: dict[str, list[str]] = defaultdict(list)
        # Mail needs a public address. It only stands in the links, which nobody here follows.
        self.settings = {"EMAIL_URL": f"smtp://127.0.0.1:{port}", "CLARIMETER_URL": "http://surveys.example.org"}
        controller = Controller(self, hostname="127.0.0.1", port=port)
        controller.start()
        bench.stack.callback(controller.stop)

    def refuse(self) -> None:
        self.refusing = True
        wait_until(lambda: bring_invitations_forward() or self.refused, "a message to refuse")

    def accept(self) -> None:
        self.refusing = False

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        if self.refusing:
            self.refused += 1
            return "451 Try again later"
        self.received[envelope.rcpt_tos[0]].append(message_from_bytes(envelope.content)["Message-ID"])
        return "250 OK"


def kill_and_restart(*servers: Server, whole: bool = True) -> None:
    """With `whole`, as if the machine lost power. Otherwise its children must notice, and end."""
    families = [process for server in servers for process in server.family()]
    for process in families if whole else [server.process for server in servers]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: not any(map(_is_running, families)), "the killed processes to end", 10)
    for server in servers:
        server.start()


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def hosted(bench: Rig, mailbox: Mailbox) -> tuple[list[int], dict[str, tuple[Fault, Fault]]]:
    """The web ports, and how each fault begins and ends."""
    (database, url), (redis, redis_url) = bench.postgresql(), bench.redis()
    bench.install(DATABASE_URL=new_database(url, "drill"), REDIS_URL=redis_url, **mailbox.settings)
    ports = [free_port(), free_port()]
    webs = [bench.clarimeter("web", port, CLARIMETER_WEB_PROCESSES="1").wait() for port in ports]
    workers, beat = [bench.clarimeter("worker"), bench.clarimeter("worker")], bench.clarimeter("beat")

    def nothing() -> None:
        pass

    return ports, {
        "None": (nothing, nothing),
        "kill -9 a web process": (lambda: webs[0].family()[-1].kill(), nothing),
        "kill -9 a whole web server": (lambda: kill_and_restart(webs[1]), webs[1].wait),
        "kill -9 both workers": (lambda: kill_and_restart(*workers), nothing),
        "kill -9 beat": (lambda: kill_and_restart(beat), nothing),
        "Flush Redis": (lambda: Redis.from_url(redis_url).flushall(), nothing),
        "Stop Redis": (redis.stop, redis.start),
        "Stop PostgreSQL": (database.stop, lambda: (database.start(), database.wait())),
        "Crash PostgreSQL": (lambda: database.stop(signal.SIGQUIT), lambda: (database.start(), database.wait())),
        "Refuse mail": (mailbox.refuse, mailbox.accept),
    }


def embedded(bench: Rig, mailbox: Mailbox) -> tuple[list[int], dict[str, tuple[Fault, Fault]]]:
    bench.install(**mailbox.settings)
    port = free_port()
    serve = bench.clarimeter("serve", port).wait()
    return [port], {
        "None": (serve.wait, serve.wait),
        "kill -9 serve": (lambda: kill_and_restart(serve, whole=False), serve.wait),
        "kill -9 serve and all its children": (lambda: kill_and_restart(serve), serve.wait),
    }


def bring_invitations_forward() -> None:
    """Rather than wait a day for the second wave."""
    from django.db import DatabaseError, connection
    from django.utils import timezone

    from surveys.models import Invitation

    now = timezone.now()
    with suppress(DatabaseError):
        Invitation.objects.filter(due_at__gt=now).update(due_at=now, completed_at=now - timedelta(days=1))
    connection.close()


def run_fault(crowd: Crowd, begin: Fault, end: Fault, seconds: float) -> list[int]:
    """Journeys finished during the fault and after it, retry pages shown, and connections lost."""

    def pause() -> None:
        for _ in range(int(seconds)):
            bring_invitations_forward()
            time.sleep(1)

    before = crowd.counts.copy()
    begin()
    began = crowd.counts["finished"]
    pause()
    ended = crowd.counts["finished"]
    end()
    wait_until(lambda: crowd.counts["finished"] >= ended + crowd.size or crowd.errors, "participants to finish again")
    change = crowd.counts - before
    return [ended - began, crowd.counts["finished"] - ended, change["retry pages"], change["lost connections"]]


def audit(study: Any, crowd: Crowd, mailbox: Mailbox, log: str) -> list[tuple[str, object, bool]]:
    from analysis.models import Score
    from benchmarks.rig.studies import wait_for_scores
    from surveys.models import Invitation, Job

    def mail_is_out() -> bool:
        bring_invitations_forward()
        return not Invitation.objects.filter(state=Invitation.State.WAITING).exists()

    with suppress(TimeoutError):
        wait_for_scores(study, 60)
    with suppress(TimeoutError):
        wait_until(mail_is_out, "mail", 180)  # A message that a killed worker had leased is held for two minutes.
    rows, people = list(study.responses.all()), crowd.people
    by_code = {row.code: row for row in rows}
    scores = dict(Score.objects.values_list("response_id", "person"))
    kept = [(by_code[p.code], p) for p in people if p.code in by_code and by_code[p.code].answers == p.answers]
    right = sum(isclose(scores.get(row.pk, 0), mean(person.answers.values())) for row, person in kept)
    groups = Counter(row.condition_id for row in rows)
    tallies = dict(study.tallies.filter(taken__gt=0).values_list("condition_id", "taken"))
    mailed = sum(len(set(mailbox.received[person.email])) == 1 for person in people)
    repeats = sum(len(messages[1:]) for messages in mailbox.received.values())
    links, total = sum(person.key in log for person in people), len(people)
    given_up = [str(job) for job in Job.objects.filter(due_at=None).exclude(failure="")]
    return [
        ("Acknowledged answers are stored", f"{len(kept)} of {total}", len(kept) == total > 0),
        ("None is stored twice", f"{len(rows)} rows", len(rows) == total),
        ("Each has the right score", f"{right} of {total}", right == total),
        ("Groups are balanced", sorted(groups.values()), sorted(groups.values()) == [total // 2, (total + 1) // 2]),
        ("Tallies match a recount", sorted(tallies.values()), tallies == groups),
        ("Each gets one invitation", f"{mailed} of {total}; {repeats} repeated with its Message-ID", mailed == total),
        ("No job is given up", ", ".join(given_up) or "none", not given_up),
        ("Nobody meets any other error", ", ".join(crowd.errors) or "none", not crowd.errors),
        ("No personal link is logged", f"{links} in {len(log.splitlines())} lines", not links),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedded", action="store_true")
    parser.add_argument("--people", type=int, default=16, help="How many at once.")
    parser.add_argument("--seconds", type=int, default=5, help="How long each fault lasts.")
    parser.add_argument("--log", action="store_true", help="Print what the servers logged.")
    options = parser.parse_args()
    with rig() as bench:
        mailbox = Mailbox(bench)
        ports, faults = (embedded if options.embedded else hosted)(bench, mailbox)
        from tests.factories import make_study

        study = make_study(retest={"waves": 2, "after_days": 1, "reminder_days": 0})
        with Crowd(ports, f"/s/{study.slug}/", options.people) as crowd:
            rows = [[name, *run_fault(crowd, *fault, options.seconds)] for name, fault in faults.items()]
        log = (bench.folder / "clarimeter.log").read_text()
        print(log if options.log else "", end="")
        print_table(["Fault", "Finished during", "Finished after", "Retry pages", "Lost connections"], rows)
        promises = audit(study, crowd, mailbox, log)
    print_table(["Promise", "Found", "Kept"], [[*row, "yes" if kept else "NO"] for *row, kept in promises])
    sys.exit(not all(kept for *_, kept in promises))


if __name__ == "__main__":
    main()
