"""Child processes that are restarted when they die, and that end with their parent however it ends.

On Linux they are forked, so they share the memory of all that their parent has imported.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

import django
from django.db import connections

GRACE_SECONDS = 4
PAUSE_SECONDS = 1
REPLACE_ME = 75
"""The exit status of a process that is well, and ends only to give back its memory."""
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    name: str
    run: Callable[[], None]
    restarts: bool = True
    """False for a job that ends by itself."""


def supervise(services: Sequence[Service]) -> None:
    """Keep the services running until Ctrl-C or SIGTERM, which end this process too."""
    prepare_to_fork()
    running: dict[BaseProcess, Service] = {}
    _on_stop(signal.default_int_handler)
    try:
        for service in services:
            running[_start(service)] = service
        while running:
            # A process's own children keep its sentinel open, so look at intervals too.
            wait([process.sentinel for process in running], timeout=1)
            _replace_dead(running)
    except KeyboardInterrupt:
        raise SystemExit from None
    finally:
        _on_stop(signal.SIG_IGN)
        _stop(list(running))


def prepare_to_fork() -> None:
    """A child must not share its parent's connections, but should go on sharing its memory."""
    for connection in connections.all(initialized_only=True):
        connection.close()
        if hasattr(connection, "close_pool"):
            connection.close_pool()
    gc.freeze()  # The collector writes to each object that it scans, which would copy it into the child.


def end_with_parent() -> None:
    """The pipe that `join` waits on closes when the parent ends, even by `kill -9`."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _on_stop(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _start(service: Service) -> BaseProcess:
    context: Any = multiprocessing.get_context(START_METHOD)
    process = context.Process(target=_run, args=[service], name=service.name)
    process.start()
    return process


def _run(service: Service) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # Ctrl-C then reaches only the supervisor, which stops each child once.
    _on_stop(signal.SIG_DFL)
    end_with_parent()
    django.setup()
    service.run()


def _replace_dead(running: dict[BaseProcess, Service]) -> None:
    for process in [process for process in running if not process.is_alive()]:
        service = running.pop(process)
        if not service.restarts:
            continue
        if process.exitcode != REPLACE_ME:
            logger.warning("The %s ended with status %s. Restarting it.", service.name, process.exitcode)
            time.sleep(PAUSE_SECONDS)
        running[_start(service)] = service


def _stop(processes: Sequence[BaseProcess]) -> None:
    """Work that is cut short is still due in the database, so nothing needs long to finish."""
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
        process.join()
