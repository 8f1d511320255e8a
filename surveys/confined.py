"""Running a library on a stranger's file in a process of its own, which is stopped at a limit of memory and time.

In a compressed format, a few kilobytes can stand for gigabytes. Libraries unpack them in one call, which nothing
inside the same process could stop.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, Self, TypeVar, cast

from surveys.refusal import Refusal

T = TypeVar("T")

MAX_MEMORY = 500_000_000
MAX_SECONDS = 14
"""And one more for each file. They are processor time, so a busy machine refuses nothing that an idle one reads."""
_PROGRAM = "from surveys.confined import serve; serve()"


class Damaged(Exception):
    """The function raised something other than a `Refusal`, or its process crashed."""


class Process:
    """It starts with the first file, and serves any number of them."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._seconds, self._stopped = MAX_SECONDS, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()

    def call(self, function: Callable[[bytes], T], data: bytes, *, advice: str) -> T:
        """The function's module must load without Django. `advice` ends the refusal of a file that costs too much."""
        self._seconds += 1
        child = self._child = self._child or self._start()
        requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        try:
            pickle.dump((function, data), requests)
            requests.flush()
            result = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            if not self._stopped:
                raise Damaged from None
            limits = f"{MAX_MEMORY // 1_000_000} MB of memory or {self._seconds} seconds"
            raise Refusal(f"Opening this file takes more than {limits}. {advice}") from None
        if isinstance(result, Refusal):
            raise result
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        command, pipe = [sys.executable, "-P", "-c", _PROGRAM], subprocess.PIPE
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
        Thread(target=self._stop_at_limits, args=[child], daemon=True).start()
        return child

    def _stop_at_limits(self, child: "subprocess.Popen[bytes]") -> None:
        import psutil  # The child imports this module too, and starts sooner without it.

        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(child.pid)
            while child.returncode is None:
                if watched.memory_info().rss > MAX_MEMORY or sum(watched.cpu_times()[:2]) > self._seconds:
                    self._stopped = True
                    child.kill()
                time.sleep(0.01)


def serve() -> None:
    """The child's whole life. It ends with an error when its parent has gone."""
    while True:
        function, data = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump(function(data), sys.stdout.buffer)
        except Refusal as refusal:
            pickle.dump(refusal, sys.stdout.buffer)
        sys.stdout.buffer.flush()
