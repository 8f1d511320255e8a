"""The one form that every error takes."""

import json
import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.signals import got_request_exception
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpResponse
from rest_framework.exceptions import APIException, UnsupportedMediaType, ValidationError

from surveys.api.refusals import Conflict, Invalid
from surveys.refusal import Refusal

MOST_FIELDS = 500
SCHEMA = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message", "fields"],
            "properties": {
                "code": {"type": "string", "description": "For a program to act on."},
                "message": {"type": "string", "description": "For a person to read."},
                "fields": {"type": "object", "additionalProperties": {"type": "string"}},
            },
        }
    },
}

log = logging.getLogger(__name__)


def error(status: int, code: str, message: str, fields: dict[str, str] | None = None) -> HttpResponse:
    body = {"error": {"code": code, "message": message, "fields": dict(islice((fields or {}).items(), MOST_FIELDS))}}
    return HttpResponse(json.dumps(body), "application/json", status)


def response_for(problem: Exception, context: dict[str, Any]) -> HttpResponse:
    if isinstance(problem, ValidationError):
        problem = Invalid(dict(_by_field(problem.detail)))
    match problem:
        case Invalid():
            return error(400, "invalid", str(problem), problem.fields)
        case Conflict():
            return error(409, problem.code, str(problem))
        case Refusal():
            return error(422, "refused", str(problem))
        case Http404():
            return error(404, "not_found", "This token's team has nothing at this address.")
        case SuspiciousOperation():
            return error(400, "parse_error", "The request has too many fields or files, or a field that is too long.")
        case UnsupportedMediaType():
            types = " or ".join(parser.media_type for parser in context["request"].parsers)
            return error(415, "unsupported_media_type", f"Send the body with the Content-Type {types}.")
        case APIException():
            return _with_headers(error(problem.status_code, str(problem.get_codes()), str(problem.detail)), problem)
    log.exception("An API request failed")
    got_request_exception.send(None, request=context["request"]._request)
    if isinstance(problem, OperationalError | InterfaceError):
        return error(503, "unavailable", "The database is busy or out of reach. Send the same request again shortly.")
    return error(500, "server_error", "Something went wrong on the server. Its log has the details.")


def _with_headers(response: HttpResponse, problem: APIException) -> HttpResponse:
    for header, attribute in (("WWW-Authenticate", "auth_header"), ("Retry-After", "wait")):
        if value := getattr(problem, attribute, None):
            response[header] = value
    return response


def _by_field(detail: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _by_field(inner, place if name == "non_field_errors" else (*place, str(name)))
    else:
        yield ".".join(place) or "body", " ".join(map(str, detail)) if isinstance(detail, list) else str(detail)


def describe(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Add the error format to every operation in the OpenAPI schema."""
    result["components"]["schemas"]["Error"] = SCHEMA
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {"description": "Refused. Nothing was changed.", "content": content}
    return result
