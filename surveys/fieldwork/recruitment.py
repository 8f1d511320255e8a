"""Reading a platform's ids from a link, and telling who came from the platform."""

import re
from collections.abc import Mapping
from typing import cast
from urllib.parse import urlencode

from surveys.definitions.platforms import platform_of
from surveys.definitions.settings import Recruitment, WayOut
from surveys.models import Participant, Response, Status
from surveys.studies.setup import Setup


def id_parameter(settings: Recruitment) -> str:
    return settings.id_parameter or platform_of(settings).id_parameter


def platform_link(setup: Setup) -> str:
    """The study's link as it is pasted into the platform."""
    own = id_parameter(setup.recruitment)
    query = urlencode([(name or own, value) for name, value in platform_of(setup.recruitment).placeholders], safe="{}%")
    return f"{setup.study.link}?{query}" if query else setup.study.link


def parameter(query: Mapping[str, object], name: str) -> str:
    """An id from the link. A placeholder that the platform left unfilled is not one."""
    value = next((str(query[key]).strip() for key in query if name and key.lower() == name.lower()), "")
    return value if re.fullmatch(r"[\w@.+|:=/~'-]{1,100}", value) else ""


def platform_id(settings: Recruitment, query: Mapping[str, object]) -> str:
    return spelled(settings, parameter(query, id_parameter(settings)))


def spelled(settings: Recruitment, person: str) -> str:
    """A platform id as it is stored."""
    platform = platform_of(settings)
    return (person.lower() if platform.ignores_case else person).removesuffix(platform.mail_domain)


def is_well_formed(settings: Recruitment, person: str) -> bool:
    """Whether the platform could have issued this id, and so could pay it."""
    return bool(re.fullmatch(platform_of(settings).id_pattern, person))


def submission_id(settings: Recruitment, query: Mapping[str, object]) -> str:
    return parameter(query, platform_of(settings).submission_parameter)


def is_recruited(settings: Recruitment, participant: Participant) -> bool:
    """Whether the person came from the platform. At a kiosk, or piloting without an id, they get none of its codes."""
    return bool(participant.platform_id) or not (platform_of(settings).needs_id or participant.at_kiosk)


def way_out(response: Response) -> WayOut:
    status = response.status_before_withdrawal or response.status
    return cast(WayOut, "retest" if status == Status.COMPLETE and response.wave > 1 else status)
