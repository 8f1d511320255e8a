"""The settings of a study that runs inside a team's own product."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from surveys.definitions import platforms
from surveys.definitions.settings import Recruitment, Retest
from surveys.records import Definition, Name, first_repeat

VERSION = "version"
"""The name under which a link gives the system's version."""
MAX_CONTEXT = 10
_LINK_PARAMETERS = {VERSION, "id", "group", "lang", "pilot", "kiosk", "panel", "resume"}
_ORIGIN = re.compile(r"(https?)://([a-z0-9-]+(?:\.[a-z0-9-]+)*)(:\d{1,5})?/?")


def _context_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,29}", name):
        raise ValueError(f"'{name}' goes in a link, so use up to 30 lower-case letters, digits and _, a letter first")
    return name


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if repeated := first_repeat(list(values)):
        raise ValueError(f"'{repeated}' is listed twice")
    return values


def origin(address: str) -> str:
    """Spelled as browsers spell it, since it is compared with what they send."""
    if not (found := _ORIGIN.fullmatch(address.lower())):
        raise ValueError(f"'{address}' is not an origin. Write it as https://app.example.com, with no path and no *")
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if (scheme, port) in (('https', ':443'), ('http', ':80')) else port}"


_Values = Annotated[tuple[Name, ...], Field(min_length=1, max_length=100), AfterValidator(_distinct)]
_ContextName = Annotated[str, AfterValidator(_context_name)]
Context = Annotated[dict[_ContextName, _Values], Field(max_length=MAX_CONTEXT)]
Origins = Annotated[tuple[Annotated[Name, AfterValidator(origin)], ...], Field(max_length=20)]
Days = Annotated[int, Field(ge=1, le=1000)]


class ContextEntry(Definition):
    """One name of a `Context`, as a form edits it."""

    name: _ContextName
    options: _Values


def check_product(context: Context, rate_again_days: int | None, recruitment: Recruitment, retest: Retest) -> None:
    platform = platforms.platform_of(recruitment)
    ids = (recruitment.id_parameter or platform.id_parameter, platform.submission_parameter)
    if taken := context.keys() & {*_LINK_PARAMETERS, *map(str.lower, ids)}:
        raise ValueError(f"context: the link already uses '{min(taken)}' for something else, so choose another name")
    if rate_again_days and retest.waves > 1:
        raise ValueError("a study can have a retest or let people rate again, but not both")
    if rate_again_days and (platform.needs_id or any(recruitment.codes.values())):
        raise ValueError("rating again is unpaid, so it cannot go with a platform or its codes; use a retest instead")
