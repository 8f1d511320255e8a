"""Private servers on loopback, in a temporary folder, which end with the script that started them."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import django
import psutil
import psycopg

MANAGE = Path(__file__).parents[2] / "manage.py"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if condition():
                return
        time.sleep(0.25)
    raise TimeoutError(f"Waited {seconds:.0f} s for {what}.")


class Server:
    def __init__(
        self, command: list[Any], log: Path, ready: Callable[[], object] = lambda: True, **options: Any
    ) -> None:
        self.command, self.log, self.ready, self.options = [str(word) for word in command], log, ready, options
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = psutil.Popen(self.command, stdout=log, stderr=log, start_new_session=True, **self.options)

    def wait(self) -> "Server":
        wait_until(lambda: self.process.poll() is not None or self.ready(), " ".join(self.command))
        if self.process.poll() is not None:
            sys.exit(f"{self.command[0]} stopped:\n{self.log.read_text()[-2000:]}")
        return self

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def cpu_seconds(self) -> float:
        """With those of children that have ended."""
        total = 0.0
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        family = self.family()
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            self.process.send_signal(how)
            self.process.wait(15)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Rig:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.stack = folder, stack

    def server(
        self, name: str, command: list[Any], ready: Callable[[], object] = lambda: True, **options: Any
    ) -> Server:
        server = Server(command, self.folder / f"{name}.log", ready, **options)
        self.stack.callback(server.stop)
        return server

    def postgresql(self) -> tuple[Server, str]:
        """With its default settings, so every commit waits for the disk. Gives the address up to a database's name."""
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := shutil.which("initdb") or (installed and installed[-1])):
            sys.exit("This needs PostgreSQL's server: put `initdb` on the PATH.")
        data, port = self.folder / "postgresql", free_port()
        owner = "nobody" if os.geteuid() == 0 else getpass.getuser()  # It refuses to run as root.
        data.mkdir()
        shutil.chown(data, owner)
        options: dict[str, Any] = {"user": owner, "cwd": data}
        setup = [initdb, "-D", data, "-U", "rig", "-E", "UTF8", "--auth=trust", "--no-sync"]
        subprocess.run(setup, check=True, stdout=subprocess.DEVNULL, **options)
        url = f"postgresql://rig@127.0.0.1:{port}/"
        command = [Path(initdb).with_name("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        server = self.server("postgresql", command, lambda: not psycopg.connect(url + "postgres").close(), **options)
        return server.wait(), url

    def redis(self) -> tuple[Server, str]:
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", self.folder]
        server = self.server("redis", command, lambda: not socket.create_connection(("127.0.0.1", port)).close())
        return server.wait(), f"redis://127.0.0.1:{port}/0"

    def clarimeter(self, command: str, port: int | None = None, **environment: str) -> Server:
        words = [sys.executable, MANAGE, command, *(["--port", port] if port else [])]
        ready = (lambda: urlopen(f"http://127.0.0.1:{port}/healthz", timeout=10)) if port else (lambda: True)
        return self.server("clarimeter", words, ready, env=os.environ | environment)

    def install(self, **environment: str) -> None:
        """Make a new installation, for this process and for those that it starts."""
        for name in list(os.environ):
            if name.startswith("CLARIMETER_") or name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
                del os.environ[name]
        os.environ.update(environment, CLARIMETER_DATA_DIR=str(self.folder / "data"))
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        from config.operations import upgrades

        upgrades.upgrade()


def new_database(url: str, name: str) -> str:
    with psycopg.connect(url + "postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return url + name


@contextmanager
def rig() -> Iterator[Rig]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="clarimeter-rig-") as folder, ExitStack() as stack:
        Path(folder).chmod(0o711)
        yield Rig(Path(folder), stack)


def print_table(headings: list[str], rows: list[list[Any]]) -> None:
    print()
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
