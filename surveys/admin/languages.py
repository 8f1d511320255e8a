"""Reading a language as a researcher types it."""

from django.conf.locale import LANG_INFO

_CODES = {
    str(info[name]).casefold(): code
    for code, info in LANG_INFO.items()
    for name in ("name", "name_local")
    if name in info
} | {"chinese": "zh", "中文": "zh"}


def code_of(typed: str) -> str:
    """`French`, `français` and `FR` all give `fr`. Anything else is left for the definition to accept or refuse."""
    typed = typed.strip().casefold()
    return _CODES.get(typed, typed.replace("_", "-"))
