"""Giving memory back. Python cannot unload a library, so `serve` replaces a process that has grown once it is idle."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

import psutil

IDLE_SECONDS = 30
IDLE_CPU_SECONDS = 0.2
"""Enough for polling and for health checks."""
GROWTH_BYTES = 10_000_000


def when_grown_and_idle(replace: Callable[[], object]) -> None:
    """Call `replace`, from a thread, whenever this process and its children are idle and one of them has grown."""
    first_size = psutil.Process().memory_info().rss

    def watch() -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                before = _cpu_seconds()
                time.sleep(IDLE_SECONDS)
                has_grown = any(each.memory_info().rss > first_size + GROWTH_BYTES for each in _family())
                if has_grown and abs(_cpu_seconds() - before) < IDLE_CPU_SECONDS:
                    replace()

    Thread(target=watch, daemon=True).start()


def has_visitors(port: int) -> bool:
    """A slow upload or download takes next to no CPU time, and must not be cut off."""
    sockets = (each for process in _family() for each in process.net_connections("tcp"))
    return any(each.laddr.port == port and each.status != psutil.CONN_LISTEN for each in sockets)


def _family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children()]


def _cpu_seconds() -> float:
    return sum(sum(process.cpu_times()[:4]) for process in _family())
