import socket
from itertools import count
from types import SimpleNamespace

import pytest

from config.operations import shrinking


class Done(BaseException):
    pass


@pytest.mark.parametrize(
    ("growth", "cpu_seconds", "replaced"), [(200e6, 0.05, [True]), (200e6, 2, []), (1e6, 0.05, [])]
)
def test_only_a_process_that_has_grown_and_is_idle_is_replaced(monkeypatch, growth, cpu_seconds, replaced):
    size, used, sleeps, calls = [100e6], count(step=cpu_seconds), count(), []
    process = SimpleNamespace(
        memory_info=lambda: SimpleNamespace(rss=size[0]), cpu_times=lambda: [next(used), 0, 0, 0], children=list
    )

    def sleep(_seconds):
        size[0] += growth
        if next(sleeps):
            raise Done

    monkeypatch.setattr(shrinking.psutil, "Process", lambda: process)
    monkeypatch.setattr(shrinking, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(shrinking, "Thread", lambda target, **_: SimpleNamespace(start=target))
    with pytest.raises(Done):
        shrinking.when_grown_and_idle(lambda: calls.append(True))
    assert calls == replaced


def test_a_silent_connection_is_a_visitor():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        assert not shrinking.has_visitors(address[1])
        with socket.create_connection(address), server.accept()[0]:
            assert shrinking.has_visitors(address[1])
