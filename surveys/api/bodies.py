"""Reading a request's body, within limits."""

import json
import math
import re
from typing import Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser, MultiPartParser

from surveys.api import limits
from surveys.records import TooManyValues, first_repeat, read_yaml
from surveys.tables.limits import MAX_BYTES

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TOO_DEEP = f"The body is nested more than {limits.BODY_DEPTH} deep."


class TooLarge(APIException):
    status_code, default_code = 413, "too_large"


class AnyAccept(DefaultContentNegotiation):
    """Ignores the `Accept` header.

    An address has one format, so a client that accepts only PDF still gets its file, or the error.
    """

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Json(BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        _check_length(stream, limits.BODY_BYTES)
        return read_json(stream.read())


class Yaml(BaseParser):
    media_type = "application/yaml"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        _check_length(stream, limits.BODY_BYTES)
        try:
            return _checked(read_yaml(stream.read()))
        except TooManyValues as refusal:
            raise TooLarge(str(refusal)) from None


class Upload(MultiPartParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        _check_length(stream, MAX_BYTES + limits.BODY_BYTES)
        return super().parse(stream, media_type, parser_context)


def read_json(text: str | bytes) -> Any:
    try:
        return _checked(json.loads(text, object_pairs_hook=_unrepeated))
    except ValueError as error:
        raise ParseError(f"This is not valid JSON in UTF-8: {error}.") from None
    except RecursionError:
        raise ParseError(_TOO_DEEP) from None


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two answers to one item, and say nothing."""
    if len(found := dict(pairs)) < len(pairs):
        raise ParseError(f"'{first_repeat([name for name, _ in pairs])}' is given twice.")
    return found


def _check_length(request: Any, limit: int) -> None:
    if int(request.META["CONTENT_LENGTH"]) > limit:
        raise TooLarge(f"The body is over the limit of {limit // 1_000_000} MB.")


def _checked(data: Any) -> Any:
    level, values, characters = [data], 0, 0
    for _ in range(limits.BODY_DEPTH + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict | list):
                values += len(value)
                below += [*value, *value.values()] if isinstance(value, dict) else value
            elif isinstance(value, str):
                characters += len(value)
                if _UNSTORABLE.search(value):
                    raise ParseError("A text holds a null character or half of a surrogate pair. Remove it.")
            elif isinstance(value, float) and not math.isfinite(value):
                raise ParseError("A number is infinite, or NaN. Send null for a missing one.")
            if values > limits.BODY_VALUES or characters > limits.BODY_BYTES:
                raise TooLarge(
                    f"The body holds over {limits.BODY_VALUES:,} values or {limits.BODY_BYTES:,} characters."
                )
        if not (level := below):
            return data
    raise ParseError(_TOO_DEEP)
