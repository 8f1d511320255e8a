"""Validation at a glance: each main figure beside its bar, with its estimator's name and a verdict in plain words."""

from collections.abc import Iterator
from functools import partial

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import ChiSquare, Skipped, TTest
from analysis.psychometrics.results.comparison import Anova, Comparison, MannWhitney
from analysis.psychometrics.results.structure import CfaModel, OrdinalModel
from analysis.reports import wording
from analysis.reports.document import Cell, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece
from analysis.reports.sections import bars, invariance
from analysis.reports.sections.confirmation import MODEL_NAMES, fit_verdict
from analysis.reports.source import Source
from analysis.reports.wording import index, named, p_value
from surveys.sentences import counted

Row = list[Cell]


def at_a_glance(source: Source, results: Results) -> Iterator[Piece]:
    checks = (_consistency, _factors, _models, partial(invariance.glance, source), _comparison, _retest)
    rows = [row for check in checks for row in check(results)]
    yield Paragraph(
        text="These checks ask whether the scale worked as a measure among these people. They do not rate the system."
    )
    note = "Bars are conventions: a near miss is a reason to look closer, not a failure."
    yield wording.table("Main checks", ["Check and estimator", "Value", "Bar", "Verdict"], rows, note)
    if isinstance(results.comparison, Comparison) and not results.comparison.built_to_differ:
        yield _differences(results.comparison)
    sections = {
        "Internal consistency": results.reliability,
        "Exploratory factor analysis": results.efa,
        "Confirmatory factor analysis": results.cfa,
        "Telling groups apart": results.comparison,
        "Stability over time": results.retest,
    }
    for name, section in sections.items():
        if not isinstance(section, Skipped) and section.cautions:
            yield Notice(text=f"{name}: {' '.join(section.cautions)}", tone="caution")


def _skipped(check: str, skipped: Skipped) -> Row:
    return [check, None, None, Verdict(text=skipped.reason)]


def _row(check: str, value: float | None, bar: bars.Bar, met: str, missed: str) -> Row:
    return [check, index(value), str(bar), bar.judge(value, met, missed)]


def _consistency(results: Results) -> Iterator[Row]:
    reliability = results.reliability
    if isinstance(reliability, Skipped):
        yield _skipped("Internal consistency", reliability)
        return
    agree = ("The items agree with each other", "The items agree too little")
    yield _row("Internal consistency: Cronbach's alpha", reliability.alpha, bars.ALPHA, *agree)
    omega = "Internal consistency: McDonald's omega total"
    if reliability.omega is None:
        yield _skipped(omega, Skipped(reason=reliability.omega_reason or "Cannot be computed"))
    else:
        yield _row(omega, reliability.omega, bars.ALPHA, *agree)
    totals = [item.item_total for item in reliability.items.values() if item.item_total is not None]
    stray = counted(sum(not bars.ITEM_TOTAL.met(total) for total in totals), "item follows", "items follow")
    check = "Lowest item-total correlation: Pearson's r"
    yield _row(
        check, min(totals, default=None), bars.ITEM_TOTAL, "The items follow the total", f"{stray} the total weakly"
    )
    pairs = reliability.inter_item
    opposed = bars.INTER_ITEM_LOW.met(-pairs.min)
    unrelated = "Some items run against each other" if opposed else "Some items are barely related"
    alike = "Some items nearly repeat each other"
    yield _row("Lowest inter-item correlation", pairs.min, bars.INTER_ITEM_LOW, "All items are related", unrelated)
    yield _row("Highest inter-item correlation", pairs.max, bars.INTER_ITEM_HIGH, "No item repeats another", alike)


def _factors(results: Results) -> Iterator[Row]:
    efa = results.efa
    if isinstance(efa, Skipped):
        yield _skipped("Exploratory factor analysis", efa)
        return
    suited = ("Suited to factor analysis", "Poorly suited to factor analysis")
    yield _row("Sampling adequacy: Kaiser-Meyer-Olkin", efa.kmo, bars.KMO, *suited)
    yield [
        "Sphericity: Bartlett's test, p",
        p_value(efa.bartlett.p),
        str(bars.P),
        bars.P.judge(efa.bartlett.p, *suited),
    ]
    found = counted(efa.parallel_factors, "factor stands", "factors stand")
    yield [
        "Factors: Horn's parallel analysis",
        wording.count(efa.parallel_factors),
        None,
        Verdict(text=f"{found} out from chance"),
    ]


def _models(results: Results) -> Iterator[Row]:
    cfa = results.cfa
    if isinstance(cfa, Skipped):
        yield _skipped("Confirmatory factor analysis", cfa)
        return
    for name, model in cfa.models.items():
        for estimator, each in (("maximum likelihood", model), ("WLSMV", model.ordinal)):
            check = f"{MODEL_NAMES[name]} model: CFI, {estimator}"
            if isinstance(each, CfaModel | OrdinalModel) and each.status == "ok":
                yield [check, index(each.cfi) if each.df else None, str(bars.FIT["cfi"]), fit_verdict(each)]
            elif each and not isinstance(each, Skipped) and (each is model or each.reason != model.reason):
                yield [check, None, None, Verdict(text=each.reason or "", tone="caution")]
    if cfa.htmt:
        highest = max(each.value for each in cfa.htmt)
        apart = ("The dimensions can be told apart", "Some dimensions cannot be told apart here")
        yield _row("Distinct dimensions: highest HTMT ratio", highest, bars.HTMT, *apart)


def _comparison(results: Results) -> Iterator[Row]:
    comparison = results.comparison
    if isinstance(comparison, Skipped):
        yield _skipped("Telling groups apart", comparison)
    elif comparison.built_to_differ:
        apart = ("The scale tells them apart", "The scale does not tell them apart")
        for check, p in _group_tests(comparison):
            yield (
                _skipped(check, p)
                if isinstance(p, Skipped)
                else [check, p_value(p), str(bars.P), bars.P.judge(p, *apart)]
            )


def _group_tests(comparison: Comparison) -> Iterator[tuple[str, float | Skipped]]:
    """Each test's name and p. Where Welch's ANOVA cannot be had, the test of ranks still covers every group."""
    tests: dict[str, MannWhitney | TTest | Anova | ChiSquare | Skipped | None]
    if comparison.a is not None and comparison.b is not None:
        groups = f"{named(comparison.a)} against {named(comparison.b)}"
        tests = {"Mann-Whitney test": comparison.mann_whitney, "Welch's t-test": comparison.welch}
    else:
        groups, tests = f"{len(comparison.groups)} groups", {"Welch's ANOVA": comparison.anova}
        if isinstance(comparison.anova, Skipped) and comparison.kruskal_wallis:
            tests = {"Kruskal-Wallis test": comparison.kruskal_wallis}
    for name, test in tests.items():
        if test:
            yield (f"{groups}: {name}", test) if isinstance(test, Skipped) else (f"{groups}: {name}, p", test.p)


def _differences(comparison: Comparison) -> Table:
    rows = (
        [name, None, Verdict(text=p.reason)]
        if isinstance(p, Skipped)
        else [name, p_value(p), Verdict(text="Clearly different" if bars.P.met(p) else "Not clearly different")]
        for name, p in _group_tests(comparison)
    )
    note = "This is no check of the scale: only conditions built to differ, such as positive and negative, must."
    return wording.table("Differences between groups", ["Groups and test", "Value", "Verdict"], rows, note)


def _retest(results: Results) -> Iterator[Row]:
    retest = results.retest
    if isinstance(retest, Skipped):
        yield _skipped("Stability over time", retest)
        return
    judged, basis = (retest, "") if isinstance(retest.within, Skipped) else (retest.within, " within condition")
    steady = ("People answer alike the second time", "Answers shift between waves")
    yield _row(f"Test-retest{basis}: Pearson's r", judged.pearson.r, bars.RETEST_R, *steady)
    icc = judged.icc3.value
    yield [f"Test-retest{basis}: ICC(3,1)", index(icc), str(bars.ICC_GOOD), bars.stability(icc)]
