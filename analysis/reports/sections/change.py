"""How one version of a system compares with an earlier one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.psychometrics import means
from analysis.psychometrics import versions as statistics
from analysis.psychometrics.results.base import Difference
from analysis.psychometrics.results.scores import Change
from analysis.reports import wording
from analysis.reports.document import Cell, Figure, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.source import Versions
from analysis.reports.wording import Units, item_wording, named
from surveys.sentences import listed

Line = tuple[str, Difference, Units]

_NO_COMMON_GROUP = "No stakeholder group rated both versions, so a difference may lie in the people, not the system."
_OTHER_MIX = "The mix of stakeholder groups changed enough to move the score, so go by the change within each group."
_UNLIKE = Verdict(text="Not like for like", tone="caution")


@dataclass(frozen=True)
class Compared:
    whole: Change
    groups: dict[str, Change]
    among: str = ""
    """Names the groups compared, where some rated only one version."""
    caution: str = ""
    """Why `whole` cannot be put down to the system."""


def compare(versions: Versions) -> Compared:
    """Like with like: where a stakeholder group rated only one version, it is left out of both."""
    now, before = versions.current, versions.previous
    common = [name for name in now.groups if name in before.groups]
    gains = now.gains.get(before.name) or versions.overlap
    groups = _as_one_family(
        {name: statistics.compare(now.groups[name], before.groups[name], gains=gains.get(name)) for name in common}
    )
    if versions.paired:
        return Compared(statistics.compare(now.scores, before.scores, gains=gains[""]), groups)
    if not common:
        caution = _NO_COMMON_GROUP if now.groups and before.groups else ""
        return Compared(statistics.compare(now.scores, before.scores, gains=gains.get("")), {}, caution=caution)
    sides, among = [now.scores, before.scores], ""
    if set(now.groups) != set(before.groups):
        sides = [statistics.pool([version.groups[name] for name in common]) for version in (now, before)]
        among = listed([named(name) for name in common], 3)
    shared = gains.get("")
    # Someone who is in no stakeholder group is in neither side, where groups are left out.
    if shared and shared.overall.n > min(side.overall.n for side in sides):
        shared = None
    whole = statistics.compare(sides[0], sides[1], gains=shared)
    return Compared(whole, groups, among, _OTHER_MIX if _mix_matters(whole.overall, groups) else "")


def _mix_matters(whole: Difference, groups: dict[str, Change]) -> bool:
    """Whether the part of a change that comes from the groups' shares exceeds the noise, or alters the verdict."""
    if whole.ci is None:
        return False
    parts = [change.overall for change in groups.values()]
    now, before = sum(part.n_a for part in parts), sum(part.n_b for part in parts)
    effect = sum((part.n_a / now - part.n_b / before) * (part.mean_a + part.mean_b) / 2 for part in parts)
    margin = whole.ci[1] - whole.difference
    return abs(effect) > margin or (abs(whole.difference - effect) > margin) != whole.clear


def _as_one_family(groups: dict[str, Change]) -> dict[str, Change]:
    """Each group's change is one more chance of a false finding, so their p-values are adjusted together."""
    adjusted = means.as_family({name: change.overall for name, change in groups.items()})
    return {name: change.model_copy(update={"overall": adjusted[name]}) for name, change in groups.items()}


def verdict(difference: Difference, units: Units) -> Verdict:
    if not difference.clear:
        return wording.clarity(difference)
    if (difference.difference < 0) == units.lower_is_better:
        return Verdict(text="Clearly better", tone="good")
    return Verdict(text="Clearly worse", tone="poor")


def headline(versions: Versions, units: ScoreUnits) -> Figure:
    compared = compare(versions)
    overall = compared.whole.overall
    among = f" among {compared.among}" if compared.among else ""
    judged = _UNLIKE if compared.caution else verdict(overall, units.overall)
    detail = f"{judged}{': the people asked differ' if compared.caution else among}."
    label = f"Change since {named(versions.previous.name)}"
    return Figure(label=label, value=units.overall.change(overall.difference), detail=detail, tone=judged.tone)


def clause(versions: Versions, units: Units) -> str:
    """To end a sentence about the current version's score."""
    compared, before = compare(versions), named(versions.previous.name)
    overall, among = compared.whole.overall, f" among {compared.among}" if compared.among else ""
    if compared.caution:
        return f"but {before} was rated by a different mix of people"
    if overall.p is None:
        return f"but cannot be compared with {before} yet"
    if not overall.clear:
        return f"with no clear change since {before}{among}"
    return f"and is {verdict(overall, units).text.lower()} than {before}{among}"


def what_moved(versions: Versions, units: ScoreUnits) -> list[str]:
    """Sentences on what clearly changed, after any reason to distrust the whole."""
    compared = compare(versions)
    groups = _moved("for", [(name, each.overall, units.overall) for name, each in compared.groups.items()])
    if compared.caution:
        return [compared.caution, *(groups or ["No group clearly changed."] * bool(compared.groups))]
    factors = _moved("on", [(name, each, units.factors[name]) for name, each in compared.whole.factors.items()])
    items = [(key, each, units.answers) for key, each in compared.whole.items.items()]
    # A rise in the score can hide one thing that a release broke.
    worse = [
        f"“{named(wording.item_label(units.items[key]).rstrip('.'), 100)}” ({own.change(each.difference)})"
        for key, each, own in _largest_first(items)
        if verdict(each, own).tone == "poor" and len(items) > 1
    ]
    return [*factors, *groups, *([f"Clearly worse on {listed(worse, 2)}."] if worse else [])]


def sentences(versions: Versions, all_units: ScoreUnits) -> str:
    compared, units = compare(versions), all_units.overall
    overall = compared.whole.overall
    opening = f"Among {compared.among}, who rated both, version" if compared.among else "Version"
    now = f"{opening} {named(versions.current.name)}", units.score(overall.mean_a)
    before = named(versions.previous.name), units.score(overall.mean_b)
    moved = what_moved(versions, all_units)
    if compared.caution:
        return " ".join([f"{now[0]} scores {now[1]}, and {before[0]} scored {before[1]}.", *moved])
    relation = f"{verdict(overall, units).text.lower()} than" if overall.clear else "not clearly different from"
    first = f"{now[0]} ({now[1]}) is {relation} {before[0]} ({before[1]}): {units.gap(overall)}."
    return " ".join([first, *moved])


def _moved(preposition: str, lines: list[Line]) -> list[str]:
    """Which of several dimensions or groups clearly changed, the largest change first."""
    outcomes: dict[str, list[str]] = defaultdict(list)
    for name, each, units in _largest_first(lines) if len(lines) > 1 else ():
        if each.clear:
            outcomes[verdict(each, units).text].append(f"{named(name)} ({units.change(each.difference)})")
    return [f"{outcome} {preposition} {listed(names, 4)}." for outcome, names in outcomes.items()]


def _largest_first(lines: list[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: -abs(line[1].difference))


def tables(versions: Versions, units: ScoreUnits) -> Iterator[Piece]:
    compared = compare(versions)
    if compared.among:
        yield Notice(text=f"Only {compared.among} rated both versions, so the other groups are left out here.")
    yield from wording.cautions(filter(None, [compared.caution]))
    unlike = _UNLIKE if compared.caution else None
    yield _table(versions, "Score and dimensions, by version", _measures(compared.whole, units), unlike)
    for name, change in compared.groups.items() if len(compared.groups) > 1 else ():
        yield _table(versions, f"Among {named(name, 100)}", _measures(change, units))
    items = [(item_wording(units.items[key]), each, units.answers) for key, each in compared.whole.items.items()]
    if items:
        yield _table(versions, "Items, the largest change first", _largest_first(items), unlike)
    test = "The same people rated both, so the t-tests are paired." if versions.paired else "Welch's t-test."
    if versions.overlap:
        test = f"{wording.people(versions.overlap[''].overall.n)} rated both, which the t-tests allow for."
    yield Paragraph(text=f"{test} {wording.CLEAR_RULE}", small=True)


def _measures(change: Change, units: ScoreUnits) -> list[Line]:
    factors = [(units.factor_label(name), each, units.factors[name]) for name, each in change.factors.items()]
    return [("Overall score", change.overall, units.overall), *factors]


def _table(versions: Versions, title: str, lines: list[Line], withheld: Verdict | None = None) -> Table:
    before, now = named(versions.previous.name, 20), named(versions.current.name, 20)
    rows: list[list[Cell]] = [
        [name, *map(units.score, (each.mean_b, each.mean_a)), *units.gap_cells(each), withheld or verdict(each, units)]
        for name, each, units in lines
    ]
    sizes = f"{wording.people(lines[0][1].n_b)} rated {before}, and {lines[0][1].n_a:,} rated {now}."
    if len({(each.n_a, each.n_b) for _, each, _ in lines}) > 1:
        sizes = "Each rests on the people who were asked it."
    return wording.table(title, ["Measure", before, now, *wording.GAP_COLUMNS, "Verdict"], rows, sizes)
