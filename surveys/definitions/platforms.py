"""Recruitment platforms: one mechanism of entry parameters, codes and return addresses, and a preset for each."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from surveys.definitions.settings import Recruitment, WayOut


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
    id_pattern: str = ".+"
    mail_domain: str = ""
    """What follows the id in the address by which the platform forwards mail. People paste that as their id."""
    takes_codes: bool = True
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
        id_pattern="[0-9a-f]{24}",
        mail_domain="@email.prolific.com",
        allows_contact=False,
        approves_submissions=True,
    ),
    "sona": Platform("SONA", "id", placeholders=(("", "%SURVEY_CODE%"),), takes_codes=False),
    "connect": Platform("Connect", "participantId", "assignmentId", ignores_case=True),
}

_PROLIFIC_ADDRESS = re.compile(r"(?:https?://)?[\w.]*prolific\.com?/submissions/complete/?\?cc=([^&#\s]+)\S*", re.I)


@dataclass(frozen=True)
class Exit:
    code: str
    address: str


def platform_of(settings: Recruitment) -> Platform:
    return PLATFORMS[settings.platform]


def repaired(settings: Recruitment) -> Recruitment:
    """Mend what was plainly pasted into the wrong box, or with a placeholder that only another tool would fill."""
    codes = {way: _code_in(code) or code for way, code in settings.codes.items()}
    returns = dict(settings.returns)
    if settings.platform == "prolific":
        codes |= {way: code for way, address in returns.items() if not codes.get(way) and (code := _code_in(address))}
    if settings.platform == "sona":
        returns = {way: _with_survey_code(address) for way, address in returns.items()}
    return settings.model_copy(update={"codes": codes, "returns": returns})


def _code_in(address: str) -> str:
    """The code in one of Prolific's completion addresses."""
    found = _PROLIFIC_ADDRESS.fullmatch(address)
    return found[1] if found and re.fullmatch(r"[\w-]{1,100}", found[1]) else ""


def _with_survey_code(address: str) -> str:
    if "survey_code=" in address.lower():
        return re.sub(r"(survey_code=)[^&#]*", r"\1{id}", address, flags=re.I)
    return f"{address.rstrip('&')}&survey_code={{id}}" if "credit_token=" in address else address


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


def obstacles(settings: Recruitment) -> list[str]:
    """Settings that would leave a finisher unpaid, or pay someone who did not finish."""
    faults = []
    platform = platform_of(settings)
    if not platform.takes_codes:
        faults += _obstacles_without_codes(settings)
    elif platform.needs_id and not (settings.codes.get("complete") or settings.returns.get("complete")):
        faults.append(f"Enter the completion code or return address from {platform.name}, so that people can be paid.")
    if platform.return_address and settings.returns.get("complete") and not settings.codes.get("complete"):
        faults.append(f"Enter the completion code from {platform.name} too, for people whose return fails.")
    for way, code in settings.codes.items():
        if "://" in code:
            faults.append(f"The code for '{way.replace('_', ' ')}' is an address. Enter it as the return address.")
        elif code and _code_in(settings.returns.get(way, "")) not in ("", code):
            faults.append(f"The return address for '{way.replace('_', ' ')}' holds another code than {code}.")
    paid = exit_for(settings, "complete", "id")
    for way in sorted({*settings.codes, *settings.returns} - {"complete", "retest"}):
        other = exit_for(settings, way, "id")
        if (other.code and other.code == paid.code) or (other.address and other.address == paid.address):
            faults.append(f"The code and address for '{way.replace('_', ' ')}' must differ from those for completion.")
    return faults


def _obstacles_without_codes(settings: Recruitment) -> list[str]:
    """Such a platform grants credit only through an address that names the person."""
    name = platform_of(settings).name
    if not settings.returns.get("complete"):
        return [f"Enter the client-side completion address from {name} as the return address. A code grants no credit."]
    return [
        f"The return address for '{way}' does not say whom to credit. Copy it from {name}, up to survey_code=."
        for way in ("complete", "retest")
        if "{id}" not in (settings.returns.get(way) or "{id}")
    ]
