"""The rate limit of each token.

It is counted in the token's row, so that it holds across processes and hosts. A write for every request would make
readers queue with participants on SQLite, so a process reports its count in batches. It may thus let a batch too many
through, but never refuses below the limit. DRF's own throttle writes to the database's cache on every request;
docs/performance.md compares the two.
"""

from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from threading import Lock
from typing import Any

from django.db.models import Case, F, Value, When
from django.utils import timezone
from rest_framework.throttling import BaseThrottle

from surveys.api import limits
from surveys.models.tokens import ApiToken

BATCH = 25


@dataclass
class _Unreported:
    requests: int = 0
    lock: Lock = field(default_factory=Lock)

    def add(self, cost: int, *, report: bool) -> int:
        """How many to report now."""
        with self.lock:
            self.requests += cost
            due = self.requests if report or self.requests >= BATCH else 0
            self.requests -= due
            return due


@lru_cache(maxsize=4096)
def _unreported(digest: str, minute: datetime) -> _Unreported:
    return _Unreported()


class TokenRate(BaseThrottle):
    def allow_request(self, request: Any, view: Any) -> bool:
        token, minute = request.auth, timezone.now().replace(second=0, microsecond=0)
        if token.used_at == minute and token.requests >= limits.REQUESTS_A_MINUTE:
            return False
        cost = limits.FILE_COST if request.method in view.costly else 1
        if due := _unreported(token.pk, minute).add(cost, report=token.used_at != minute):
            total = Case(When(used_at=minute, then=F("requests") + due), default=Value(due))
            ApiToken.objects.filter(pk=token.pk).exclude(used_at__gt=minute).update(used_at=minute, requests=total)
        return True

    def wait(self) -> float:
        return 60 - timezone.now().second
