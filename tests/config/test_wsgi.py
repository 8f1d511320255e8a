from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

from config import wsgi


def test_participants_are_served_while_slow_pages_take_every_other_thread(monkeypatch, settings):
    all_taken, done = Barrier(settings.WEB_THREADS + 1, timeout=30), Event()

    def respond(environ, _start_response):
        if environ["PATH_INFO"] == "/admin/":
            all_taken.wait()
            assert done.wait(30)
        return [environ["PATH_INFO"]]

    monkeypatch.setattr(wsgi, "_respond", respond)
    with ThreadPoolExecutor(settings.WEB_THREADS) as server:
        slow = [server.submit(wsgi.application, {"PATH_INFO": "/admin/"}, None) for _ in range(settings.WEB_THREADS)]
        all_taken.wait()
        assert wsgi.application({"PATH_INFO": "/s/study/"}, None) == ["/s/study/"]
        done.set()
    assert [each.result() for each in slow] == [["/admin/"]] * settings.WEB_THREADS
