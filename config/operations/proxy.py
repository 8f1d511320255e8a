"""Noticing a proxy that does not say who called. Everyone then shares one address's limits."""

import math
import time
from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import MiddlewareNotUsed
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponseBase

from config.middleware import Handler

_KEY = "proxy-header-missing"


def watch_header(rest: Handler) -> Handler:
    if not (proxies := settings.ALLAUTH_TRUSTED_PROXY_COUNT):
        raise MiddlewareNotUsed
    noted_at = -math.inf

    def middleware(request: HttpRequest) -> HttpResponseBase:
        nonlocal noted_at
        addresses = request.META.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()
        # Health checks do not come through the proxy.
        if len(addresses) < proxies and request.path_info != "/healthz" and time.monotonic() - noted_at > 60:
            noted_at = time.monotonic()
            with suppress(DatabaseError):
                cache.set(_KEY, True, timeout=3600)
        return rest(request)

    return middleware


def warning() -> str:
    if not cache.get(_KEY):
        return ""
    return (
        "In the last hour, a request came without its sender's address, so visitors may share one rate limit. "
        "Have the proxy set X-Forwarded-For, and check CLARIMETER_PROXIES."
    )
