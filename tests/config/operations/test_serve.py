import re
import socket
import sqlite3
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import psutil
import pytest
import requests

from config.operations import addresses
from tests.installation import MANAGE

UNFINISHED_FORM = (
    b"Host: 127.0.0.1\r\nCookie: csrftoken=" + b"a" * 32 + b"\r\n"
    b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 100\r\n\r\nlogin="
)
ALWAYS_GROWN_AND_IDLE = f"""
import sys
sys.path.insert(0, {str(MANAGE.parent)!r})
from config import entry
from config.operations import shrinking
shrinking.IDLE_SECONDS, shrinking.IDLE_CPU_SECONDS, shrinking.GROWTH_BYTES = 1, 100, -1e9
entry.main()
"""


def eventually(condition):
    for _ in range(900):
        with suppress(requests.ConnectionError, sqlite3.OperationalError):
            if condition():
                return
        time.sleep(0.1)
    pytest.fail("It never happened.")


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve(installation, port):
    started = []

    def start():
        started.append(installation.start("serve", "--port", port, CLARIMETER_WEB_PROCESSES="1"))
        eventually(lambda: requests.get(f"http://127.0.0.1:{port}/healthz").status_code == 200)
        return started[-1]

    yield start
    for server in started:
        server.kill()
        server.communicate()


def test_serve_heals_itself_and_leaves_nothing_behind(installation, serve, port, tmp_path):
    def heartbeats():
        with closing(sqlite3.connect(installation.folder / "clarimeter.sqlite3")) as database:
            return database.execute(
                "SELECT count(*) FROM clarimeter_cache WHERE cache_key LIKE '%heartbeat%'"
            ).fetchone()

    server = serve()
    supervisor = psutil.Process(server.pid)
    eventually(lambda: heartbeats() == (3,))
    assert "already serving" in installation.refusal("serve", "--port", port)

    with ExitStack() as slow:
        for _ in range(600):  # More than the one web process has threads.
            sender = slow.enter_context(socket.create_connection(("127.0.0.1", port)))
            sender.sendall(b"POST /accounts/login/ HTTP/1.1\r\n" + UNFINISHED_FORM)
        assert requests.get(f"http://127.0.0.1:{port}/healthz", timeout=60).text == "ok\n"
        with closing(HTTPConnection("127.0.0.1", port, timeout=60, source_address=("127.0.0.2", 0))) as other:
            other.request("POST", "/s/no-such-study/", "consent=yes")
            assert other.getresponse().status == 404

    eventually(lambda: sum(map(is_running, supervisor.children())) == 6)
    children = [child for child in supervisor.children() if is_running(child)]
    children[-1].kill()
    eventually(lambda: any(map(is_running, set(supervisor.children()) - set(children))))

    family = supervisor.children(recursive=True)
    server.kill()
    eventually(lambda: not any(map(is_running, family)))
    first = server.communicate()[0]
    assert f"http://127.0.0.1:{port}/admin/" in first
    assert "Ready" in first
    assert str(installation.folder) in first
    assert re.search(r"Password: \w{20}\n", first)

    installation.manage = tmp_path / "manage.py"
    installation.manage.write_text(ALWAYS_GROWN_AND_IDLE)
    server = serve()
    supervisor = psutil.Process(server.pid)
    family = supervisor.children(recursive=True)
    # All are replaced but the scheduler and the web server's own supervisor.
    eventually(lambda: sum(map(is_running, family)) == 2)
    assert requests.get(f"http://127.0.0.1:{port}/healthz").text == "ok\n"
    family = supervisor.children(recursive=True)
    for process in family:  # Only a fork shares its parent's memory, and it keeps its command line.
        with suppress(psutil.NoSuchProcess):
            assert process.cmdline() in (supervisor.cmdline(), [])
    server.terminate()
    second, log = server.communicate()
    assert "Password" not in second
    assert "Restarting" not in log
    assert server.returncode == 0
    eventually(lambda: not any(map(is_running, family)))


def test_a_busy_port_is_refused_even_if_its_owner_would_share_it(installation):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        assert "already in use" in installation.refusal("serve", "--port", other.getsockname()[1])


def test_links_use_the_address_that_other_devices_can_reach(monkeypatch):
    def interface(address):
        return [type("Address", (), {"family": socket.AF_INET, "address": address})]

    found = {"lo": interface("127.0.0.1"), "docker0": interface("198.51.100.1"), "wlan0": interface("192.0.2.7")}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: found)
    assert addresses.names_of("0.0.0.0")[:3] == ["192.0.2.7", "198.51.100.1", "127.0.0.1"]
    assert addresses.names_of("::1") == ["[::1]"]
