"""Recruitment platforms: one mechanism of entry parameters, codes and return addresses, and a preset for each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast
from urllib.parse import quote, urlencode

from surveys.definitions.settings import Recruitment, WayOut
from surveys.definitions.study import StudyDefinition
from surveys.models import Participant, Response, Status
from surveys.studies.setup import Setup


@dataclass(frozen=True)
class Platform:
    name: str
    id_parameter: str
    submission_parameter: str = ""
    placeholders: tuple[tuple[str, str], ...] = ()
    """What the platform replaces in the link. An empty name stands for the id parameter."""
    return_address: str = ""
    """Where a code is handed in, if that is the same for every study."""
    needs_id: bool = True
    ignores_case: bool = False
    allows_contact: bool = True
    approves_submissions: bool = False


PLATFORMS = {
    "other": Platform("", "id", needs_id=False),
    "prolific": Platform(
        "Prolific",
        "PROLIFIC_PID",
        "SESSION_ID",
        (("", "{{%PROLIFIC_PID%}}"), ("STUDY_ID", "{{%STUDY_ID%}}"), ("SESSION_ID", "{{%SESSION_ID%}}")),
        "https://app.prolific.com/submissions/complete?cc={code}",
        ignores_case=True,
        allows_contact=False,
        approves_submissions=True,
    ),
    "sona": Platform("SONA", "id", placeholders=(("", "%SURVEY_CODE%"),)),
    "connect": Platform("Connect", "participantId", "assignmentId", ignores_case=True),
}


@dataclass(frozen=True)
class Exit:
    code: str
    address: str


def platform_of(settings: Recruitment) -> Platform:
    return PLATFORMS[settings.platform]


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
    return person.lower() if platform_of(settings).ignores_case else person


def submission_id(settings: Recruitment, query: Mapping[str, object]) -> str:
    return parameter(query, platform_of(settings).submission_parameter)


def is_another_submission(settings: Recruitment, response: Response, query: Mapping[str, object]) -> bool:
    """Whether the platform has sent this person for a second payment: in a top-up study, or to a wave that is shut."""
    submission = submission_id(settings, query)
    return bool(submission and response.submission_id) and submission.lower() != response.submission_id.lower()


def is_recruited(settings: Recruitment, participant: Participant) -> bool:
    """Someone at a kiosk, or piloting without an id, did not come from the platform and gets none of its codes."""
    return bool(participant.platform_id) or not (platform_of(settings).needs_id or participant.at_kiosk)


def way_out(response: Response) -> WayOut:
    status = response.status_before_withdrawal or response.status
    return cast(WayOut, "retest" if status == Status.COMPLETE and response.wave > 1 else status)


def code_for(settings: Recruitment, way: WayOut) -> str:
    """A retest is paid like a completion unless it has a code of its own. No other way out borrows one."""
    return settings.codes.get(way) or (settings.codes.get("complete", "") if way == "retest" else "")


def exit_for(settings: Recruitment, way: WayOut, person: str, code: str = "") -> Exit:
    """The code to show and the address to go back to. `code` is the one that this person was given, if any."""
    code = code or code_for(settings, way)
    address = settings.returns.get(way) or (platform_of(settings).return_address if code_for(settings, way) else "")
    if way == "retest" and not address:
        address = settings.returns.get("complete", "")
    # SONA's own address ends in a placeholder, which researchers paste as it is or cut off.
    address = re.sub(r"(survey_code=)(X*|%SURVEY_CODE%)$", r"\1{id}", address)
    if "{id}" in address and not person:
        address = ""
    return Exit(code, address.replace("{code}", quote(code, safe="")).replace("{id}", quote(person, safe="")))


def obstacles(definition: StudyDefinition) -> list[str]:
    """Settings that would leave a finisher unpaid, or pay someone who did not finish."""
    settings, faults = definition.recruitment, []
    platform = platform_of(settings)
    if platform.needs_id and not (settings.codes.get("complete") or settings.returns.get("complete")):
        faults.append(f"Enter the completion code or return address from {platform.name}, so that people can be paid.")
    if platform.return_address and settings.returns.get("complete") and not settings.codes.get("complete"):
        faults.append(f"Enter the completion code from {platform.name} too, for people whose return fails.")
    paid = exit_for(settings, "complete", "id")
    for way in sorted({*settings.codes, *settings.returns} - {"complete", "retest"}):
        other = exit_for(settings, way, "id")
        if (other.code and other.code == paid.code) or (other.address and other.address == paid.address):
            faults.append(f"The code and address for '{way.replace('_', ' ')}' must differ from those for completion.")
    return faults
