"""Where a live system reports events, from a browser on any origin or from its own server."""

import json
from typing import Annotated, Any, Literal

from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import Field, StringConstraints, ValidationError, field_validator

from surveys.records import Definition, explain
from surveys.stimuli import events, tokens

MAX_BYTES = 200_000
MAX_EVENTS = 100
MAX_DETAIL = 5000

# The token is the only credential and no cookie is read, so any origin may call.
_CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Expose-Headers": "Retry-After",
    "Access-Control-Max-Age": "86400",
}


class _Event(Definition):
    type: Literal["query", "view", "click", "done"]
    detail: Annotated[str, StringConstraints(max_length=MAX_DETAIL)] | None = None
    id: Annotated[str, StringConstraints(max_length=64, pattern=r"^[^\x00-\x1f]*$")] = ""

    @field_validator("detail", mode="before")
    @classmethod
    def _as_json(cls, value: Any) -> Any:
        """In the form that the script gives it."""
        is_text = not isinstance(value, dict | list | bool)
        return value if is_text else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class _Message(Definition):
    token: Annotated[str, StringConstraints(max_length=10_000)]
    events: Annotated[tuple[_Event, ...], Field(min_length=1, max_length=MAX_EVENTS)]


@csrf_exempt
def receive(request: HttpRequest) -> HttpResponse:
    """Store a live system's events. Any content type is read as JSON, since a browser can send plain text at once."""
    if request.method == "OPTIONS":
        return HttpResponse(status=204, headers=_CORS)
    if request.method != "POST":
        return _refused(405, "Send events with POST.", Allow="POST, OPTIONS")
    body = request.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        return _refused(413, f"A request may be at most {MAX_BYTES // 1000} kB. Send fewer events at a time.")
    try:
        _store(_Message.model_validate_json(body))
    except ValidationError as error:
        return _refused(400, explain(error))
    except BadSignature:
        return _refused(403, "The token is not valid. Send the link's 'clarimeter' parameter, decoded and unchanged.")
    except events.TaskOver as refusal:
        return _refused(410, str(refusal))
    except events.TooMany as refusal:
        return _refused(429, str(refusal), **{"Retry-After": "60"})
    return HttpResponse(status=204, headers=_CORS)


def _store(message: _Message) -> None:
    holder = tokens.read(message.token)
    if isinstance(holder, int):
        reports = [events.Report(event.type, events.storable(event.detail or ""), event.id) for event in message.events]
        events.record(holder, reports)


def _refused(status: int, reason: str, **headers: str) -> JsonResponse:
    return JsonResponse({"detail": reason}, status=status, headers=_CORS | headers)
