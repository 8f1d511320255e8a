"""The three kinds of process: web, worker and beat. `serve` and a hosted installation run the same ones."""

import os
import socket
import sys
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

from config.operations import heartbeats, shrinking
from config.operations.supervision import REPLACE_ME, START_METHOD, Service, end_with_parent, prepare_to_fork, supervise
from surveys.refusal import Refusal

_WORKERS_MODULES = ("config.celery", "celery.apps.beat", "celery.apps.worker", "celery.worker.consumer")


def _serve_lock() -> BaseFileLock:
    """A process that holds it may take it again."""
    return FileLock(settings.DATA_DIR / "serve.lock", timeout=1, is_singleton=True)


@contextmanager
def sole_use_of_data_folder() -> Iterator[None]:
    try:
        lock = _serve_lock().acquire()
    except Timeout:
        raise Refusal(
            f"Clarimeter is already serving {settings.DATA_DIR}. "
            "Stop it first, or set CLARIMETER_DATA_DIR to another folder."
        ) from None
    with lock:
        yield


def run(services: Sequence[Service]) -> None:
    """Run the services until stopped. A lock in the data folder tells `is_running` about them, on any host."""
    with FileLock(settings.DATA_DIR / "running" / f"{uuid.uuid4()}.lock"):
        supervise(services)


def is_running() -> bool:
    """Whether another process is running serve, web, worker or beat on this data folder."""
    try:
        with _serve_lock():
            pass
        for path in (settings.DATA_DIR / "running").glob("*.lock"):
            with FileLock(path, timeout=0):
                path.unlink(missing_ok=True)
    except Timeout:
        return True
    return False


def web(host: str, port: int, *, shrinks: bool = False) -> Service:
    return Service("web server", partial(_run_web, host, port, shrinks))


def workers(queues: Sequence[str], *, shrinks: bool = False) -> list[Service]:
    """One process for each queue, so that a long task in one never holds up another."""
    for module in _WORKERS_MODULES:
        import_module(module)  # Here, so that the processes share them.
    return [Service(f"{queue} worker", partial(_run_worker, queue, shrinks)) for queue in queues]


def beat() -> Service:
    return Service("scheduler", _run_beat)


def _run_web(host: str, port: int, shrinks: bool) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels
    from granian.server.mp import WorkerProcess

    # Granian has no setting for this. Left to itself, it has each process load a copy of its own, of 100 MB.
    WorkerProcess._spawn_method = START_METHOD
    import_module("config.wsgi")
    prepare_to_fork()
    server = Granian(
        "config.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.WEB_PROCESSES,
        blocking_threads=512,  # See config.wsgi.
        backlog=4096,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        respawn_interval=1,  # A new process listens for this long before the one that it replaces stops.
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    )
    if shrinks:
        shrinking.when_grown_and_idle(lambda: shrinking.has_visitors(port) or server.signal_handler_reload())
    server.serve(target_loader=_load_application, wrap_loader=False)


def _load_application() -> Any:
    end_with_parent()
    with suppress(AttributeError, OSError):  # Only Linux has this, and a sandbox may forbid it.
        # A thread that wakes no longer interrupts the running one, only to wait for the Python lock that it holds.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    from config.wsgi import application

    return application


def _run_worker(queue: str, shrinks: bool) -> None:
    from celery.worker import state

    from config.celery import app

    # Celery warns against root because of pickled messages, and these are JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    if queue == "heavy" and hasattr(os, "nice"):
        os.nice(5)  # On a busy machine, participants come first.
    if shrinks:  # Celery finishes any job first.
        shrinking.when_grown_and_idle(partial(setattr, state, "should_stop", REPLACE_ME))
    heartbeats.start(queue)
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    worker = app.Worker(hostname=name, queues=[queue], pool="solo", quiet=True, **alone)
    worker.start()
    sys.exit(worker.exitcode)


def _run_beat() -> None:
    from config.celery import app

    app.Beat(quiet=True).run()
