"""The usual sets of answer labels, and which of them a file uses.

A label's point depends on its company: "Agree" is 4 of five, but 6 of seven. So labels are read as a set.
"""

from collections.abc import Collection, Mapping, Sequence

from surveys.tables.words import letters

Family = Sequence[Sequence[str]]
"""Each point's wordings, from the lowest point."""

_NO_ANSWER = (
    "NA|NaN|null|missing|skipped|not applicable|no answer|not answered|no response|prefer not to say|"
    "prefer not to answer|don't know|do not know|I don't know|CONSENT_REVOKED|DATA_EXPIRED"
)
MISSING = frozenset(map(letters, _NO_ANSWER.split("|")))
RELEVANCE = {1: "Not relevant at all", 5: "Extremely relevant"}

_NEUTRAL = (
    "neutral|neither agree nor disagree|neither disagree nor agree|neither agree or disagree|neither|undecided|"
    "neither disagree or agree|I'm neutral about it"
)
_STRONG = "strongly {0}|{0} strongly|completely {0}|{0} completely|totally {0}|fully {0}|I {0} strongly|I strongly {0}"
_PLAIN = "{0}|I {0}"
_SOME = "somewhat {0}|{0} somewhat|I {0} somewhat|I somewhat {0}|tend to {0}|rather {0}|partly {0}|partially {0}"
_MODERATE = "moderately {0}|{0} moderately|mostly {0}"
_SLIGHT = "slightly {0}|{0} slightly|{0} a little|mildly {0}"
_STRENGTHS = [
    (_STRONG, _PLAIN),
    (_STRONG, _SOME),
    (_STRONG, _MODERATE),
    (_STRONG, _SLIGHT),
    (_PLAIN, _SOME),
    (_PLAIN, _SLIGHT),
    (_STRONG, _PLAIN, _SOME),
    (_STRONG, _PLAIN, _SLIGHT),
    (_STRONG, _MODERATE, _SLIGHT),
    (_STRONG, _MODERATE, _SOME),
    (_STRONG, _SOME, _SLIGHT),
    (_PLAIN,),
]
_NOT_RELEVANT = "not relevant at all|not at all relevant|completely irrelevant"
_UNSURE = "neutral|neither relevant nor irrelevant"
_OTHERS = [
    # The XEQ paper's experts had "Somewhat relevant" as the fourth point. Beside "Very relevant" it is the third.
    f"{_NOT_RELEVANT}|extremely irrelevant > not relevant|irrelevant|somewhat irrelevant|somewhat not relevant|"
    f"not very relevant > {_UNSURE} > somewhat relevant|relevant > extremely relevant",
    f"{_NOT_RELEVANT}|not relevant|irrelevant > slightly relevant > moderately relevant|somewhat relevant|{_UNSURE} > "
    "very relevant|quite relevant|relevant > extremely relevant|highly relevant",
    f"{_NOT_RELEVANT}|very irrelevant > not relevant|irrelevant|somewhat irrelevant > {_UNSURE} > "
    "relevant|somewhat relevant > very relevant|highly relevant",
    f"{_NOT_RELEVANT}|not relevant > slightly relevant > somewhat relevant|moderately relevant > relevant > "
    "extremely relevant|very relevant|highly relevant",
    f"{_NOT_RELEVANT}|not relevant > slightly relevant > {_UNSURE} > somewhat relevant > extremely relevant",
    "never > rarely|seldom > sometimes|occasionally > often|frequently > always|very often",
    "never > rarely|seldom > sometimes|occasionally > often|frequently",
    "not at all > slightly|a little > moderately|somewhat > very|very much|quite a bit > extremely",
    "very dissatisfied|extremely dissatisfied > dissatisfied|somewhat dissatisfied > "
    "neutral|neither satisfied nor dissatisfied > satisfied|somewhat satisfied > very satisfied|extremely satisfied",
    "very low > low > medium|moderate|average > high > very high",
    "very poor > poor > fair|average|acceptable > good > very good|excellent",
    "no|false > yes|true",
]


def _agreement(strengths: Sequence[str], middle: Sequence[str]) -> list[str]:
    return [
        *(strength.format("disagree") for strength in strengths),
        *middle,
        *(strength.format("agree") for strength in reversed(strengths)),
    ]


FAMILIES: list[Family] = [
    [[letters(label) for label in point.split("|")] for point in family]
    for family in (
        *(_agreement(strengths, middle) for middle in ([_NEUTRAL], []) for strengths in _STRENGTHS),
        *(family.split(">") for family in _OTHERS),
    )
]
KNOWN = frozenset(label for family in FAMILIES for point in family for label in point)


def label_points(seen: Collection[str], own: Mapping[str, int], points: Sequence[int]) -> dict[str, int]:
    """Points by label: the scale's own, and those of the first family that explains most of the labels `seen`.

    All labels are given as `letters`.
    """
    fitting = [scheme for family in FAMILIES if (scheme := _oriented(family, own, points))]

    def fit(scheme: Mapping[str, int]) -> tuple[int, int]:
        known = [scheme[label] for label in seen if label in scheme]
        return len(known), len(set(known))

    best = max([own, *fitting], key=fit)
    # An own label that the family lacks would share a point with one of another strength: Agree, Somewhat agree.
    taken = {best[label] for label in seen if label in best}
    return {label: point for label, point in own.items() if point not in taken} | dict(best)


def _oriented(family: Family, own: Mapping[str, int], points: Sequence[int]) -> dict[str, int] | None:
    """The family laid along the scale in whichever direction agrees with the scale's own labels."""
    if len(family) != len(points):
        return None
    for order in (points, points[::-1]):
        scheme = {label: point for point, labels in zip(order, family, strict=True) for label in labels}
        shared = [label for label in own if label in scheme]
        if (shared or not own) and all(scheme[label] == own[label] for label in shared):
            return scheme
    return None


def shorter_scale(seen: Collection[str], points: Sequence[int]) -> int | None:
    """The length of a shorter scale that the labels make up exactly, as five labels read for a seven-point scale do."""
    for family in FAMILIES:
        if 4 <= len(family) == len(seen) < len(points) and all(set(labels) & set(seen) for labels in family):
            return len(family)
    return None
