"""Doing what a request asks once, however often it arrives."""

import json
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils.crypto import salted_hmac

from surveys.api.refusals import Conflict, withdrawn
from surveys.models import Participant, Response, Study
from surveys.models.tokens import IdempotencyKey


@transaction.atomic
def once(study: Study, key: str, request: Any, make: Callable[[], Participant | Response]) -> tuple[Any, bool]:
    """Call `make` once for this key. Returns what it made, now or earlier, and whether this is a repeat.

    The key's row goes in first, so a twin that arrives meanwhile waits for it. A refusal takes it out again.
    """
    fingerprint = _digest(study, key, json.dumps(request, sort_keys=True, default=str))
    row, first = IdempotencyKey.objects.get_or_create(
        study=study, digest=_digest(study, "idempotency key", key), defaults={"fingerprint": fingerprint}
    )
    if first:
        made = make()
        row.participant, row.response = (made.participant, made) if isinstance(made, Response) else (made, None)
        row.save(update_fields=["participant", "response"])
    elif not row.fingerprint:
        raise withdrawn()
    elif row.fingerprint != fingerprint:
        raise Conflict("key_reused", "This Idempotency-Key came with another body before. Give each request its own.")
    return row.response or row.participant, not first


def _digest(study: Study, salt: str, text: str) -> str:
    """Keyed by the study's own secret. The installation's key may change, and a retry would then be stored again."""
    return salted_hmac(salt, text, study.secret, algorithm="sha256").hexdigest()
