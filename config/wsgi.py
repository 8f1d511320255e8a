"""The web application, shielded from slow connections.

Granian gives a request a thread for as long as its bytes take to arrive and to leave, so a few people watching a
video could take them all. It is therefore given many, which only wait, and Django runs on a few, in order of arrival.
Participants' pages have their own, so that they never wait behind a slow report.
A read cannot be given a time limit, so one address may keep only a share of those threads waiting for its bodies.
"""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Semaphore
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection
from django.http import FileResponse
from django.urls import reverse

from config.middleware import PARTICIPANT_PATHS, body_length

_LARGEST_FORM = 1_000_000
_BODIES_AT_ONCE, _SECONDS_FOR_A_TURN = 128, 3
_arriving: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
FileResponse.block_size = 65536
_django = get_wsgi_application()
_participants_threads, _other_threads = (
    ThreadPoolExecutor(count, initializer=lambda: setattr(connection, "keeps_connection", True))
    for count in (settings.PARTICIPANT_THREADS, settings.WEB_THREADS)
)
reverse("healthz")  # Loads every view now, so that the first participant does not wait for it.


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if length := body_length(environ):
        turns = _arriving.setdefault(_sender(environ), Semaphore(_BODIES_AT_ONCE))
        if not turns.acquire(timeout=_SECONDS_FOR_A_TURN):
            start_response("503 Service Unavailable", [("Content-Type", "text/plain"), ("Connection", "close")])
            return [b"Too much is still arriving from your network. Nothing was saved. Reload to send it again.\n"]
        try:
            if length > _LARGEST_FORM:
                return _respond(environ, start_response)  # An upload, which Django reads once it knows who sent it.
            body = environ["wsgi.input"].read(length)
        finally:
            turns.release()
        if len(body) < length:  # Half a form must not be taken for a whole one.
            start_response("400 Bad Request", [])
            return [b""]
        environ["wsgi.input"] = BytesIO(body)
    threads = _participants_threads if environ["PATH_INFO"].startswith(PARTICIPANT_PATHS) else _other_threads
    return threads.submit(_respond, environ, start_response).result()


def _sender(environ: dict[str, Any]) -> str:
    hops = [*environ.get("HTTP_X_FORWARDED_FOR", "").split(","), environ.get("REMOTE_ADDR", "")]
    return hops[-1 - settings.ALLAUTH_TRUSTED_PROXY_COUNT :][0].strip()


def _respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    response: Any = _django(environ, start_response)
    if getattr(response, "streaming", True):
        close_old_connections()
        return response
    try:
        return list(response)  # Granian sends a list in one write, with its length.
    finally:
        response.close()
