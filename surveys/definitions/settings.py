"""The settings that stay editable while a study runs. Titles and descriptions are what the admin shows."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from surveys.instruments.schema import Weight
from surveys.records import ONE_LINE, Definition, Name, Prose


def _web_address(address: str) -> str:
    if address and (not address.lower().startswith(("https://", "http://")) or len(address.split()) > 1):
        raise ValueError("an address must start with https:// or http:// and have no spaces")
    if address and not urlsplit(address).hostname:
        raise ValueError("an address needs the name of a site after https://")
    return address


def _time_zone(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ValueError(f"'{name}' is not a time zone; use a name such as Europe/London")
    return name


Address = Annotated[str, StringConstraints(max_length=2000, pattern=ONE_LINE), AfterValidator(_web_address)]
Code = Annotated[str, StringConstraints(max_length=100, pattern=ONE_LINE)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Action = Literal["exclude", "flag", "off"]


class Allocation(Definition):
    method: Literal["balanced", "simple"] = Field(
        "balanced", title="Randomisation", description="Balanced keeps conditions level. Simple is a fresh draw."
    )
    cap: Count | None = Field(None, title="Usable responses wanted", description="Empty for no limit.")
    reservation_minutes: Count = Field(
        60, title="Minutes to hold a place", description="After this long on one page, the place goes to someone else."
    )


WayOut = Literal["complete", "no_consent", "screened_out", "failed_quiz", "study_full", "timed_out", "retest"]


class Recruitment(Definition):
    platform: Literal["other", "prolific", "sona", "connect"] = Field(
        "other", title="Platform", description="With none of these, each person who finishes gets a code of their own."
    )
    id_parameter: Annotated[str, StringConstraints(pattern=r"^[\w.-]{0,50}$")] = Field(
        "", title="Id parameter", description="The name in the link that carries a person's id, if not the usual one."
    )
    codes: dict[WayOut, Code] = Field({}, title="Code")
    returns: dict[WayOut, Address] = Field(
        {}, title="Return address", description="{code} and {id} are replaced by the code and the person's id."
    )


class Rules(Definition):
    """What each sign of careless answering does to a response."""

    attention: Action = Field("exclude", title="Failed attention check")
    speed: Action = Field("flag", title="Too fast", description="Applies only if the study states its duration.")
    speed_share: Annotated[float, Field(gt=0, le=1)] = Field(0.5, title="Too fast: share of the stated duration")
    exclude_instant: bool = Field(
        True,
        title="Exclude the impossibly fast",
        description="Under half a second an answer. Applies only if the study states its duration.",
    )
    pattern: Action = Field("flag", title="Pattern", description="One answer throughout, a zigzag or a staircase.")
    long_string: Action = Field("flag", title="Run of equal answers", description="On scales keyed both ways.")
    long_string_limit: Count = Field(8, title="Longest run allowed")
    opposite_pairs: Action = Field("flag", title="Opposite items answered alike")
    opposite_pairs_limit: Annotated[int, Field(ge=0)] = Field(4, title="Opposite pairs allowed")
    similar_pairs: Action = Field("flag", title="Similar items answered far apart")
    similar_pairs_limit: Annotated[int, Field(ge=0)] = Field(5, title="Similar pairs allowed")
    similar_pairs_gap: Count = Field(2, title="Similar pairs: points apart allowed")


class Retest(Definition):
    waves: Annotated[int, Field(ge=1, le=10)] = Field(1, title="Waves", description="2 for a test and one retest.")
    after_days: Annotated[int, Field(ge=1, le=1000)] = Field(
        28, title="Days between waves", description="Counted from each person's own completion."
    )
    window_days: Annotated[int, Field(ge=1, le=1000)] = Field(7, title="Days a wave stays open")
    reminder_days: Annotated[int, Field(ge=0, le=1000)] = Field(
        3, title="Days until a reminder", description="0 for no reminder."
    )
    by_mail: bool = Field(
        True, title="Ask for a mail address", description="Never asked on Prolific, which forbids it."
    )
    time_zone: Annotated[str, AfterValidator(_time_zone)] = Field(
        "UTC", title="Usual time zone", description="Offered first when a participant gives their address."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.waves > 2 and self.window_days > self.after_days:
            raise ValueError("a wave must close before the next one opens")
        return self


class Analysis(Definition):
    factor_weights: dict[Name, Annotated[Weight, Field(ge=0)]] = Field(
        {}, title="Weight", description="Each dimension's share of the system score. Equal unless you set them."
    )
    compare: Name = Field("polarity", title="Compare by")
    """`polarity`, `condition`, `stakeholder_group`, `page_language`, or the id of a single-choice question."""
    contrast: Annotated[tuple[str, ...], Field(max_length=50)] = Field(
        (), title="Groups to compare", description="Differences are the first minus the second. Empty for all."
    )
    covariates: Annotated[tuple[Name, ...], Field(max_length=20)] = Field(
        (),
        title="Covariates",
        description="Every effect is adjusted for these. Choose what the study cannot have changed.",
    )
    """Instruments, and ids of numeric questions. Each is asked once."""
    factors: Annotated[int, Field(ge=1, le=50)] | None = Field(
        None, title="Factors to explore", description="Empty for as many as parallel analysis finds."
    )
    polychoric_efa: bool = Field(
        False, title="Explore polychoric correlations", description="Take the answers as ordered categories there too."
    )
    model: Prose = Field("", title="Your own CFA model", description="In lavaan syntax, with item ids.")
    precision: Annotated[float, Field(gt=0)] | None = Field(
        None, title="Precision wanted", description="The half-width of the score's 95% interval, in score points."
    )
    signed_rank: bool = Field(False, title="Add the SSE paper's signed-rank test")
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = Field(None, title="Seed", description="Empty for the default.")
    comments: Annotated[dict[Name, bool], Field(max_length=1000)] = Field({}, title="Questions that hold comments")
    """By id, the text questions for which a researcher has said whether they do."""
