"""Log lines without secrets. Personal, share, invitation and reset links all carry theirs in the address."""

import logging
import re
from typing import Any

_PRIVATE = [
    (re.compile(r"(?<=\S)\?[^\s'\"]+"), "?…"),
    (re.compile(r"/(p|shared|search|join|reset/key)/[^\s'\"]+"), r"/\1/…"),
    (re.compile(r"/[\w:.=~%-]{20,}"), "/…"),
    (re.compile(r"^DETAIL: .*"), "DETAIL: …"),  # PostgreSQL quotes the row here, with its keys and answers.
]


class MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(_masked(line) for line in super().format(record).split("\n"))

    def formatException(self, ei: Any) -> str:
        """Shorten a database outage's traceback to one line.

        An outage is logged every few seconds, and its traceback says nothing more than its first line.
        """
        error = ei[1]
        while error and not _is_outage(error):
            error = error.__cause__
        return str(error).partition("\n")[0] if error else super().formatException(ei)


def _is_outage(error: BaseException) -> bool:
    kind = type(error)
    library = kind.__module__.partition(".")[0]
    return library in ("psycopg", "redis", "kombu") and kind.__name__ in ("OperationalError", "ConnectionError")


def _masked(line: str) -> str:
    if not line.lstrip().startswith('File "'):
        for pattern, replacement in _PRIVATE:
            line = pattern.sub(replacement, line)
    return line
