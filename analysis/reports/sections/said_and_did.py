"""What people said beside what they did: each scale's differences between levels, and those of the other measures."""

from collections.abc import Iterator
from dataclasses import dataclass

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.effects import Pair
from analysis.reports import wording
from analysis.reports.document import Paragraph, Point, Points, Table
from analysis.reports.outline import Piece
from analysis.reports.sections.effects import pair_cells
from analysis.reports.sections.outcomes import Outcome, higher_first, level_name, outcomes
from analysis.reports.source import Source
from analysis.reports.wording import INTERVAL, named
from surveys.sentences import listed

_DECISIVE = ("accuracy", "over_reliance", "under_reliance", "rair", "rsr", "error", "weight_of_advice")
"""The other decision measures restate these, and each one more would be one more chance of a false finding."""
_MOST = 6
Found = tuple[Outcome, Pair]


@dataclass(frozen=True)
class Contrast:
    """Two levels, with A − B on every outcome that has both."""

    a: str
    b: str
    said: list[Found]
    did: list[Found]


def said_against_did(source: Source, *, detailed: bool = True) -> Iterator[Piece]:
    if not (found := _judged(source)):
        return
    points = [Point(lead=lead, text=text) for _, lead, text in found if text][:_MOST]
    yield Points(points=tuple(points)) if points else Paragraph(text=sentence(source))
    if detailed:
        yield from (_table(contrast) for contrast, _, _ in found[:_MOST])
    cut = f"Only {_MOST} of the {len(found):,} pairs of levels are shown. " * (len(found) > _MOST)
    yield Paragraph(
        text=f"{cut}A difference that is not clear may still be there: see its interval. Each outcome is tested on its "
        "own, with no adjustment for the others.",
        small=True,
    )


def sentence(source: Source) -> str:
    """The sharpest parting, for page one. Empty unless there is both a scale and something else."""
    found = _judged(source)
    return found[0][2] or "Neither the ratings nor the other measures clearly differ between levels." if found else ""


def _contrasts(source: Source) -> list[Contrast]:
    columns = set(source.experiment.outcomes if source.experiment else ()) - {
        *source.side_outcomes,
        *source.rated_outcomes,
    }
    found: dict[tuple[str, str, str], Contrast] = {}
    for outcome in outcomes(source):
        effects, said = outcome.effects, bool(outcome.key.instrument)
        if isinstance(effects, Skipped) or not (said or outcome.key.name in (*columns, *_DECISIVE)):
            continue
        for variable, pairs in (effects.pairs | {"": effects.against_controls}).items():
            for pair in () if isinstance(pairs, Skipped) else pairs:
                contrast = found.setdefault((variable, pair.a, pair.b), Contrast(pair.a, pair.b, [], []))
                (contrast.said if said else contrast.did).append((outcome, pair))
    return [contrast for contrast in found.values() if contrast.said and contrast.did]


_LEADS = ("They part", "Only in what people did", "Only in what people said", "Both differ", "Neither differs")


def _judged(source: Source) -> list[tuple[Contrast, str, str]]:
    """Each contrast with its leading words and its sentence, in the order of `_LEADS`."""
    found = [(contrast, *_judge(contrast)) for contrast in _contrasts(source)]
    return [(contrast, _LEADS[rank], text) for contrast, rank, text in sorted(found, key=lambda each: each[1])]


def _judge(contrast: Contrast) -> tuple[int, str]:
    said, did = ([each for each in own if each[1].clear] for own in (contrast.said, contrast.did))
    for scale, rating in said:
        liked = scale.better * rating.difference
        if worse := [(each, pair) for each, pair in did if liked * each.better * pair.difference < 0]:
            return 0, f"{_rated(scale, rating)}, but it also {_does(worse, liked > 0)}."
    if said:
        scale, rating = said[0]
        if did:
            return 3, f"{_rated(scale, rating)}, and it {_does(did, scale.better * rating.difference > 0)}."
        others = listed([each.name for each, _ in contrast.did], 4)
        return 2, f"{_rated(scale, rating)}, but there is no clear difference in {others}."
    if did:
        pair = higher_first(did[0][1])
        subject = f"Against {level_name(pair.b)}, {level_name(pair.a)} {_does(did, pair.a == contrast.a)}"
        return 1, f"{subject}, but the ratings are not clearly different."
    return 4, ""


def _rated(scale: Outcome, rating: Pair) -> str:
    best, other = (rating.a, rating.b) if scale.better * rating.difference > 0 else (rating.b, rating.a)
    how = "higher" if scale.better > 0 else "better"
    return f"On {scale.name}, {level_name(best)} is rated clearly {how} than {level_name(other)}"


def _does(found: list[Found], of_a: bool) -> str:
    """What level A, or else B, does to each measure."""
    changes = [(each, pair.difference if of_a else -pair.difference) for each, pair in found]
    return listed(
        [
            f"{'raises' if change > 0 else 'lowers'} {each.name} ({each.change(change)}{' points' * each.share})"
            for each, change in changes
        ],
        4,
    )


def _table(contrast: Contrast) -> Table:
    lines = (
        [outcome.title, kind, *pair_cells(outcome, pair)]
        for kind, own in (("Said", contrast.said), ("Did", contrast.did))
        for outcome, pair in own
    )
    columns = ["Outcome", "Kind", "Difference", INTERVAL, "d", "Adjusted p", "Verdict"]
    note = "Differences of percentages are in points." * any(outcome.share for outcome, _ in contrast.did)
    return wording.table(f"{named(contrast.a)} − {named(contrast.b)}", columns, lines, note)
