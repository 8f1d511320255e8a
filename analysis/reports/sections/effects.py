"""The effects on an outcome: its terms, means, pairs and charts. Several outcomes can share two brief tables."""

from collections.abc import Iterator, Sequence
from functools import partial

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.effects import Effects, Interaction, Pair, Term
from analysis.reports import wording
from analysis.reports.charts import canvas, plots, rows
from analysis.reports.document import OF_PEOPLE, Cell, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.outcomes import (
    ByPerson,
    Outcome,
    clarity,
    higher_first,
    level_name,
    term_name,
    variable_name,
)
from analysis.reports.wording import INTERVAL, count, named, number, p_value
from surveys.sentences import counted, listed

RANK_TESTS = {
    "signed_rank": "Wilcoxon signed-rank V",
    "mann_whitney": "Mann-Whitney U",
    "friedman": "Friedman χ²",
    "kruskal_wallis": "Kruskal-Wallis χ²",
}
_MOST_ROWS = 45
_MOST_INTERACTIONS = 6
_MOST_CHARTED = 12
_MOST_LINES = 200
_PAIR_COLUMNS = ("Difference", INTERVAL, "d", "Adjusted p", "Verdict")
_PAIR_RULE = (
    "A pair clearly differs when its variable has a clear effect and its p-value, adjusted by Holm's method for the "
    "variable's other pairs, is under 0.05. Intervals are not adjusted. Within people, d is over the SD of the changes."
)


def in_full(outcome: Outcome, by_person: ByPerson) -> Iterator[Piece]:
    found = outcome.effects
    if isinstance(found, Skipped):
        yield Notice(text=f"There is no test of {outcome.name}. {found.reason}")
        return
    yield Paragraph(text=_who(found))
    yield from wording.cautions(found.cautions)
    yield _terms(found)
    if found.means:
        yield means_table(outcome, found)
        yield _pairs(outcome, found)
    yield from _controls(outcome, found)
    for place, interaction in enumerate(found.interactions[:_MOST_INTERACTIONS], 1):
        yield _interaction(f"interaction-{place}", outcome, interaction)
    if outcome.key in by_person:
        yield from _each_person(outcome, found, by_person)
    if found.means:
        yield _cells(outcome, found)
        yield _checks(outcome, found)


def in_brief(subject: str, outcomes: Sequence[Outcome]) -> Iterator[Piece]:
    """Each outcome's terms, and the pairs that clearly differ."""
    terms: list[list[Cell]] = []
    pairs: list[list[Cell]] = []
    for outcome in outcomes:
        if isinstance(found := outcome.effects, Skipped):
            terms.append([outcome.title, *[None] * 6, Verdict(text=found.reason)])
            continue
        for key, term in found.terms.items():
            terms.append([outcome.title, _term_label(key, term), count(found.people), *_term_cells(term)])
        for each in (*found.pairs.values(), found.against_controls):
            clear = [] if isinstance(each, Skipped) else [pair for pair in each if pair.clear]
            pairs += [[outcome.title, _pair_label(pair), *pair_cells(outcome, pair)[:-1]] for pair in clear]
    note = f"{_CORRECTED} The p-values are not adjusted for the number of {subject}s, so some findings will be chance."
    columns = [subject.capitalize(), "Term", "People", *_TERM_COLUMNS]
    yield wording.table(f"Effects on each {subject}", columns, terms, note)
    if pairs:
        note = _cut(len(pairs), "pairs") + "Differences of percentages are in points. " * any(o.share for o in outcomes)
        columns = [subject.capitalize(), "Levels", *_PAIR_COLUMNS[:-1]]
        yield wording.table(f"Clear differences in each {subject}", columns, pairs[:_MOST_ROWS], note)


def _who(found: Effects) -> str:
    text = f"These tests rest on {wording.people(found.people)}, each counted once."
    if found.left_out:
        lack = "lacks" if found.left_out == 1 else "lack"
        text += f" They leave out {wording.people(found.left_out)} who {lack} a block, a level or a value."
    if found.controls:
        others = wording.people(sum(control.n for control in found.controls.values()))
        text += f" The control stands outside the crossing, so its {others} are compared with each condition instead."
    return text


def _cut(size: int, things: str) -> str:
    return f"Only {_MOST_ROWS} of the {size:,} {things} are shown. " if size > _MOST_ROWS else ""


_TERM_COLUMNS = ("F", "df", "p", "Partial η²", "Verdict")
_CORRECTED = "Type III tests. Within people, df and p have the Greenhouse-Geisser correction."


def degrees(term: Term) -> str:
    """Corrected, as "1.77, 38.92" or "2, 114"."""
    return ", ".join(f"{df * term.epsilon:.{0 if term.epsilon == 1 else 2}f}" for df in (term.df1, term.df2))


def _term_label(key: str, term: Term | Skipped) -> str:
    return term_name(term.variables if isinstance(term, Term) else tuple(key.split(":")))


def _term_cells(term: Term | Skipped) -> list[Cell]:
    if isinstance(term, Skipped):
        return [None, None, None, None, Verdict(text=term.reason)]
    verdict = Verdict(text="Clear effect", tone="good") if term.clear else Verdict(text="No clear effect")
    return [number(term.f), degrees(term), p_value(term.p_corrected), wording.index(term.partial_eta2), verdict]


def _terms(found: Effects) -> Table:
    lines = ([_term_label(key, term), *_term_cells(term)] for key, term in found.terms.items())
    note = f"{_CORRECTED} Partial η² is the share that a term explains of the variation which the others leave."
    return wording.table("Main effects and interactions", ["Term", *_TERM_COLUMNS], lines, note)


def means_table(outcome: Outcome, found: Effects) -> Table:
    lines = (
        [variable_name(variable), named(level, 100), count(each.n), outcome.value(each.mean), outcome.interval(each.ci)]
        for variable, levels in found.means.items()
        for level, each in levels.items()
    )
    note = "Each level's mean gives its conditions equal weight." * (len(found.means) > 1)
    note += " Covariates are held at their means." * bool(found.design.covariates)
    return wording.table(f"{outcome.title} by level", ["Variable", "Level", "People", "Mean", INTERVAL], lines, note)


def means_chart(outcome: Outcome, found: Effects) -> Sketch:
    """Its figures are those of `means_table`."""
    several = len(found.means) > 1
    dots = {
        f"{variable_name(variable)}: {level}" if several else level: outcome.dot(mean)
        for variable, levels in found.means.items()
        for level, mean in levels.items()
    }
    shown = dict(list(dots.items())[:_MOST_CHARTED])
    limits = outcome.axis([end for dot in shown.values() for end in dot.interval or [dot.value]])
    cut = f" Only {_MOST_CHARTED} of the {len(dots)} levels are shown." if len(dots) > _MOST_CHARTED else ""
    drawing = partial(rows.dots, list(shown), {"": list(shown.values())}, limits, outcome.axis_title)
    description = f"Each mark is a mean, and its line the {INTERVAL}.{cut}"
    return Sketch("means", f"{outcome.title} by level", description, drawing, means_table(outcome, found))


def _pair_label(pair: Pair) -> str:
    return f"{named(pair.a)} − {named(pair.b)}"


def pair_cells(outcome: Outcome, pair: Pair) -> list[Cell]:
    """The difference, its interval, d, the adjusted p and the verdict."""
    ends = outcome.gap_interval(pair.ci)
    return [outcome.change(pair.difference), ends, number(pair.cohen_d), p_value(pair.p_holm), clarity(pair)]


def _pairs(outcome: Outcome, found: Effects) -> Table:
    pairs = [(variable, pair) for variable, own in found.pairs.items() for pair in own]
    shown = sorted(pairs, key=lambda each: not each[1].clear)[:_MOST_ROWS] if len(pairs) > _MOST_ROWS else pairs
    lines = ([variable_name(name), _pair_label(pair), *pair_cells(outcome, pair)] for name, pair in shown)
    note = _cut(len(pairs), "pairs") + "Differences are in percentage points. " * outcome.share + _PAIR_RULE
    return wording.table("Pairs of levels", ["Variable", "Levels", *_PAIR_COLUMNS], lines, note)


def _controls(outcome: Outcome, found: Effects) -> Iterator[Piece]:
    if isinstance(against := found.against_controls, Skipped):
        yield Notice(text=f"There is no test against the control. {against.reason}")
    elif against:
        lines = ([_pair_label(pair), *pair_cells(outcome, pair)] for pair in against[:_MOST_ROWS])
        means = " ".join(f"The mean of {named(name)} is {outcome.value(m.mean)}." for name, m in found.controls.items())
        note = f"{means} {_cut(len(against), 'pairs')}The p-values are adjusted together, by Holm's method."
        yield wording.table("Each condition against the control", ["Conditions", *_PAIR_COLUMNS], lines, note)


def _interaction(key: str, outcome: Outcome, interaction: Interaction) -> Sketch:
    """A line for each level of the variable that has fewer."""
    (lined, across), means = map(variable_name, interaction.variables), interaction.means
    if len(means) > len(inner := next(iter(means.values()))):
        lined, across, means = across, lined, {b: {a: means[a][b] for a in means} for b in inner}
    series = {
        name: [outcome.dot(mean) for mean in own.values()] for name, own in list(means.items())[: canvas.MAX_SERIES]
    }
    limits = outcome.axis([end for own in series.values() for dot in own for end in dot.interval or [dot.value]])
    title = f"{outcome.title} by {across} and {lined}"
    cut = f" Only {len(series)} of its {len(means)} levels are shown." if len(means) > len(series) else ""
    description = f"Means with 95% intervals, and a line for each level of {lined}.{cut}"
    description += " Parallel lines mean no interaction."
    lines = ([a, b, outcome.value(m.mean), outcome.interval(m.ci)] for a, own in means.items() for b, m in own.items())
    drawing = partial(plots.trend, list(next(iter(means.values()))), series, limits, outcome.axis_title, across)
    return Sketch(key, title, description, drawing, wording.table(title, [lined, across, "Mean", INTERVAL], lines))


def _each_person(outcome: Outcome, found: Effects, by_person: ByPerson) -> Iterator[Sketch]:
    from analysis.psychometrics.effects.conditions import complete, in_control

    people = complete(by_person[outcome.key])
    people = people.only(~in_control(people))
    # Evenly by rank, so that the lines drawn span everyone.
    step = -(-people.n // _MOST_LINES)
    shown = people.means.argsort()[::step]
    for place, variable in enumerate(found.design.within, 1):
        lines = [[outcome.drawn(value) for value in line] for line in people.by_level(variable)[shown].tolist()]
        means = [outcome.drawn(each.mean) for each in found.means[variable].values()]
        limits = outcome.axis([value for line in (*lines, means) for value in line])
        name, some = variable_name(variable), f", for {len(lines)} of the {people.n:,} people" * (step > 1)
        description = (
            f"Each thin line is one person{some}, and the thick line the mean. "
            "This chart shows individuals, so take care before you pass it on."
        )
        drawing = partial(plots.paired, list(found.means[variable]), lines, means, limits, outcome.axis_title, name)
        yield Sketch(
            f"{OF_PEOPLE}-{place}", f"Each person's {outcome.name.removeprefix('the ')} by {name}", description, drawing
        )


def _cells(outcome: Outcome, found: Effects) -> Table:
    lines = (
        [
            ", ".join(map(named, cell.levels)),
            count(cell.n),
            outcome.value(cell.mean),
            None if cell.sd is None else number(outcome.drawn(cell.sd), outcome.decimals),
        ]
        for cell in found.cells[:_MOST_ROWS]
    )
    note = _cut(len(found.cells), "conditions") + "As observed, with no adjustment."
    return wording.table("Each condition", ["Condition", "People", "Mean", "SD"], lines, note)


def _checks(outcome: Outcome, found: Effects) -> Table:
    lines: list[list[Cell]] = []
    for variable, test in found.ranks.items():
        if isinstance(test, Skipped):
            lines.append([variable_name(variable), "Ranks", None, None, None, Verdict(text=test.reason)])
            continue
        term = found.terms[variable]
        agrees = isinstance(term, Skipped) or term.clear == bars.P.met(test.p)
        verdict = Verdict(text="Agrees with F") if agrees else Verdict(text="Does not agree with F", tone="caution")
        figures = [number(test.statistic), number(test.df, 0), p_value(test.p)]
        lines.append(
            [variable_name(variable), RANK_TESTS[test.test], *figures, None if isinstance(term, Skipped) else verdict]
        )
    note = "Ranks assume no normal distribution. They take one variable at a time, and no covariate."
    if isinstance(order := found.order, Skipped):
        lines.append(["Order of the blocks", "t", None, None, None, Verdict(text=order.reason)])
    elif order:
        drift = Verdict(text="Clear drift", tone="caution") if bars.P.met(order.p) else Verdict(text="No clear drift")
        lines.append(["Order of the blocks", "t", number(order.t), count(order.df), p_value(order.p), drift])
        note += f" From each block to the next, the change is {outcome.gap(order.slope, order.ci)}."
    return wording.table("Checks", ["Of", "Test", "Value", "df", "p", "Verdict"], lines, note)


def sentences(outcome: Outcome, most: int = 3) -> list[str]:
    """For a reader with no statistics: the variables that matter most, and what would qualify them."""
    found = outcome.effects
    if isinstance(found, Skipped):
        return [f"It cannot be tested. {found.reason}"]
    clear = {key: term for key, term in found.terms.items() if isinstance(term, Term) and term.clear}
    variables = sorted(found.pairs, key=lambda name: name not in clear)
    said = [_of_variable(outcome, found, name, name in clear) for name in variables[:most]]
    said += [f"It clearly varies with {variable_name(name)}." for name in found.design.covariates if name in clear][:2]
    if crossed := [term.variables for term in clear.values() if len(term.variables) > 1]:
        others = " and ".join(map(variable_name, crossed[0][1:]))
        said.append(f"The effect of {variable_name(crossed[0][0])} clearly depends on {others}, so see each condition.")
    if not isinstance(against := found.against_controls, Skipped) and against:
        said.append(f"Of {len(against)} comparisons with the control, {_differing(against)}.")
    if found.order and not isinstance(found.order, Skipped) and bars.P.met(found.order.p):
        said.append(f"It also clearly {'rises' if found.order.slope > 0 else 'falls'} from one block to the next.")
    if said and found.left_out:
        said.append(f"The tests leave out {wording.people(found.left_out)} with incomplete data.")
    if clear and found.cautions:
        said.append("Read the cautions under Effects.")
    return said or ["No covariate clearly matters."]


def shows_nothing(outcome: Outcome) -> bool:
    """Whether it was tested, and no variable, covariate, control or order clearly matters."""
    if isinstance(found := outcome.effects, Skipped):
        return False
    controls = () if isinstance(found.against_controls, Skipped) else found.against_controls
    drifts = found.order and not isinstance(found.order, Skipped) and bars.P.met(found.order.p)
    is_open = any(isinstance(term, Skipped) or term.clear for term in found.terms.values())
    return not (is_open or drifts or any(pair.clear for pair in controls))


def clause(outcome: Outcome) -> str:
    if isinstance(found := outcome.effects, Skipped):
        return ""
    if crossed := [
        each for each in found.terms.values() if isinstance(each, Term) and each.clear and each.variables[1:]
    ]:
        return f"and depends on how {listed([variable_name(name) for name in crossed[0].variables])} are combined"
    if clear := [pair for pairs in found.pairs.values() for pair in pairs if pair.clear]:
        widest = higher_first(max(clear, key=lambda pair: abs(pair.difference)))
        return f"and clearly higher for {level_name(widest.a)} than for {level_name(widest.b)}"
    return "with no clear difference between the conditions" if found.pairs and shows_nothing(outcome) else ""


def _differing(pairs: Sequence[Pair]) -> str:
    clear = sum(pair.clear for pair in pairs)
    return counted(clear, "clearly differs", "clearly differ") if clear else "none clearly differs"


def _of_variable(outcome: Outcome, found: Effects, variable: str, clear: bool) -> str:
    pairs, means, by = found.pairs[variable], found.means[variable], f"By {variable_name(variable)}"
    if isinstance(term := found.terms[variable], Skipped):
        return f"{by}, it cannot be tested. {term.reason}"
    widest = higher_first(max(pairs, key=lambda pair: (pair.clear, abs(pair.difference))))
    high, low = (f"{level_name(level)} ({outcome.value(means[level].mean)})" for level in (widest.a, widest.b))
    gap = outcome.gap(widest.difference, widest.ci)
    if not widest.clear:
        verdict = "the levels differ, though no one pair clearly does" if clear else "it is not clearly different"
        return f"{by}, {verdict}. Between {high} and {low}, the gap is {gap}."
    rest = f" Of {len(pairs):,} pairs, {_differing(pairs)}." if len(pairs) > 1 else ""
    return f"{by}, it is clearly higher for {high} than for {low}: {outcome.gap_size(widest.difference)}.{rest}"
