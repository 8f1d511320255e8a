"""The three kinds of process: web, worker and beat. `serve` and a hosted installation run the same ones."""

import gc
import os
import socket
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

from config.operations import heartbeats
from config.operations.supervision import Service, end_with_parent, supervise
from surveys.refusal import Refusal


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


def web(host: str, port: int) -> Service:
    return Service("web server", partial(_run_web, host, port))


def workers(queues: Sequence[str]) -> list[Service]:
    """One process for each queue, so that a long task in one never holds up another."""
    return [Service(f"{queue} worker", partial(_run_worker, queue)) for queue in queues]


def beat() -> Service:
    return Service("scheduler", _run_beat)


def _run_web(host: str, port: int) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    Granian(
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
        respawn_interval=0,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=_load_application, wrap_loader=False)


def _load_application() -> Any:
    end_with_parent()
    from config.wsgi import application

    # What is loaded by now lasts as long as the process, so the collector need not keep scanning it.
    gc.freeze()
    return application


def _run_worker(queue: str) -> None:
    from config.celery import app

    # Celery warns against root because of pickled messages, and these are JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    if queue == "heavy" and hasattr(os, "nice"):
        os.nice(5)  # On a busy machine, participants come first.
    heartbeats.start(queue)
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "--skip-checks", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={name}", *alone])


def _run_beat() -> None:
    from config.celery import app

    app.start(["--quiet", "--skip-checks", "beat"])
