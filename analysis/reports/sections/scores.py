"""Scores in full: by dimension, by group, and against the benchmark."""

from collections.abc import Iterator, Sequence

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.scores import Standing
from analysis.reports import wording
from analysis.reports.document import Cell, Figure, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece
from analysis.reports.sections.scored import Breakdown, Scored
from analysis.reports.source import Benchmark
from analysis.reports.wording import GAP_COLUMNS, SUMMARY_COLUMNS, Units, named
from surveys.instruments import catalogue
from surveys.sentences import counted

_MOST_PAIRS = 45
_MOST_DETAILED = 12


def standings(each: tuple[Standing, ...], units: Units) -> dict[str, Verdict]:
    weak, strong = units.comparatives
    verdicts = {
        "weak": Verdict(text=f"Clearly {weak}", tone="poor"),
        "strong": Verdict(text=f"Clearly {strong}", tone="good"),
    }
    return {standing.a: verdicts.get(standing.verdict) or wording.clarity(standing) for standing in each}


def overall(scored: Scored) -> Iterator[Piece]:
    units, scores = scored.units, scored.scores
    verdicts = standings(scored.findings.dimensions, units.overall)
    rows: list[list[Cell]] = [["Overall score", *units.overall.cells(scores.overall), None]]
    rows += [
        [units.factor_label(name), *units.factors[name].cells(summary), verdicts.get(name)]
        for name, summary in scores.factors.items()
    ]
    note = f"The score runs from {units.overall}."
    if scores.factors:
        note += f" Dimensions run from {units.answers.low:g} to {units.answers.high:g}."
    if scores.person and scored.scale.instrument.scoring.method == "factor_mean":
        rows.append(["Stakeholder score", *units.overall.cells(scores.person), None])
        note += " The overall score is a mean of the dimensions; the stakeholder score is a mean of all items."
    columns = ["Measure", *SUMMARY_COLUMNS, *(["Against the others"] if verdicts else [])]
    title = "Score and dimensions" if scores.factors else "Score"
    yield wording.table(title, columns, (row[: len(columns)] for row in rows), note)
    yield from _grade(scored)
    yield from _companionship(scored)
    yield from benchmarks(scored.scale.benchmarks or list(filter(None, [scored.scale.benchmark])))


def _grade(scored: Scored) -> Iterator[Piece]:
    if grades := catalogue.grades(scored.scale.instrument):
        overall = scored.scores.overall
        text = f"That is grade {grades.of(overall.mean)} on {grades.source}, where the average is {grades.average:g}."
        low, high = (grades.of(max(end, 0)) for end in overall.ci or (0, 0))
        yield Paragraph(text=text + (f" Its interval runs from {low} to {high}." if low != high else ""))


def _companionship(scored: Scored) -> Iterator[Piece]:
    main = scored.source.scales[0]
    link = main.results.companions.get(scored.scale.instrument.name)
    subject = f"people's scores on {named(main.instrument.display_name)}"
    if isinstance(link, Skipped):
        yield Notice(text=f"There is no correlation with {subject}. {link.reason}")
    elif link:
        ends = f"{wording.INTERVAL} {wording.interval(link.ci)}, " if link.ci else ""
        figures = f"{wording.number(link.r)} ({ends}{wording.p_phrase(link.p)}, {wording.people(link.n)})"
        verdict = "" if link.p < 0.05 else " That is not clearly different from none."
        yield Paragraph(text=f"Pearson's correlation with {subject} is {figures}.{verdict}")


def benchmark_figure(benchmark: Benchmark) -> Figure:
    size = f"{named(benchmark.release)}, {counted(benchmark.systems, 'system')}"
    caveat = ": too few to give a category" if not benchmark.overall else ". Provisional" * benchmark.provisional
    label = f"Benchmark of {named(benchmark.version)}" if benchmark.version else "Benchmark"
    return Figure(label=label, value=benchmark.overall or "No category", detail=f"{size}{caveat}.")


def benchmarks(each: Sequence[Benchmark]) -> Iterator[Piece]:
    """The categories of one score, or of each version's."""
    if not each:
        return
    benchmark = each[0]
    release = f"{named(benchmark.release, 100)} holds {counted(benchmark.systems, 'system')}"
    if not benchmark.overall:
        yield Notice(text=f"Benchmark: {release}, which is too few to give a category.")
        return
    note = (
        f"{release}{', so these categories are provisional' if benchmark.provisional else ''}. Excellent is the top "
        "tenth of them, Good the rest of the top quarter, and Bad the bottom quarter. Dimensions count equally here."
    )
    if benchmark.version:
        columns = ["Version", "Overall score", *map(named, benchmark.factors)]
        rows = [[named(own.version, 60), own.overall, *own.factors.values()] for own in each]
    else:
        columns = ["Measure", "Category"]
        rows = [[name, own] for name, own in (("Overall score", benchmark.overall), *benchmark.factors.items())]
    yield wording.table("Against the benchmark", columns, rows, note)


def by_group(scored: Scored, *, detailed: bool = True) -> Iterator[Piece]:
    units = scored.units
    for breakdown in scored.breakdowns.values():
        rows = ([name, *units.overall.cells(group.overall)] for name, group in breakdown.groups.items())
        yield wording.table(f"Score by {breakdown.name}", ["Group", *SUMMARY_COLUMNS], rows, scored.outside(breakdown))
        if breakdown.pairs:
            yield _pairs(scored, breakdown)
        if detailed and units.factors:
            yield _dimensions(scored, breakdown)


def _pairs(scored: Scored, breakdown: Breakdown) -> Table:
    pairs = sorted(breakdown.pairs, key=lambda pair: (not pair.clear, -abs(pair.difference)))
    first = ""
    if chosen := breakdown.chosen:
        pairs = [chosen, *(pair for pair in pairs if {pair.a, pair.b} != {chosen.a, chosen.b})]
        first = " The first pair was chosen beforehand, so its p-value is not adjusted." * (len(pairs) > 1)
    rows = (
        [f"{named(pair.a)} − {named(pair.b)}", *scored.units.overall.gap_cells(pair), wording.clarity(pair)]
        for pair in pairs[:_MOST_PAIRS]
    )
    cut = f"The {_MOST_PAIRS} largest of {len(pairs):,} pairs. " if len(pairs) > _MOST_PAIRS else ""
    note = f"{cut}Welch's t-test. {wording.CLEAR_RULE}{first}"
    return wording.table(f"Differences by {breakdown.name}", ["Groups", *GAP_COLUMNS, "Verdict"], rows, note)


def _dimensions(scored: Scored, breakdown: Breakdown) -> Table:
    all_units = scored.units
    rows = (
        [all_units.factor_label(factor), name, *units.cells(group.factors[factor])]
        for factor, units in all_units.factors.items()
        for name, group in breakdown.largest(_MOST_DETAILED).items()
    )
    columns = ["Dimension", "Group", *SUMMARY_COLUMNS]
    return wording.table(f"Dimensions by {breakdown.name}", columns, rows, breakdown.left_out(_MOST_DETAILED))
