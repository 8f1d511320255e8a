"""An experiment's methods and results as sentences in APA form, to paste into a paper."""

from collections.abc import Iterator

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.decisions import CrossedModel, Decisions
from analysis.psychometrics.results.effects import Effects, OrderTest, Pair, RankTest, Term
from analysis.reports.document import Number, Paragraph
from analysis.reports.outline import Piece
from analysis.reports.sections.decisions import odds_ratio
from analysis.reports.sections.effects import RANK_TESTS, degrees
from analysis.reports.sections.outcomes import (
    Outcome,
    higher_first,
    level_name,
    outcomes,
    term_name,
    tested_terms,
    variable_name,
)
from analysis.reports.source import Source
from analysis.reports.wording import number, people
from surveys.sentences import counted, listed

_MOST_PAIRS = 6


def methods(source: Source) -> Iterator[str]:
    found = source.experiment.decisions if source.experiment else None
    if isinstance(found, Decisions):
        yield (
            f"Participants made {counted(found.trials, 'decision')} on {counted(len(found.cases), 'case')}, and each "
            "decision measure was computed per participant."
        )
        if found.measures.keys() & {"rair", "rsr"}:
            yield "Reliance was measured as relative AI reliance and relative self-reliance (Schemmer et al., 2023)."
    by_model: dict[str, list[str]] = {}
    tested = [(each.name, each.effects) for each in outcomes(source) if isinstance(each.effects, Effects)]
    for name, effects in tested:
        by_model.setdefault(_model(effects), []).append(name)
    for model, names in by_model.items():
        yield f"Effects{f' on {listed(names, 4)}' * (len(by_model) > 1)} were tested in a {model}."
    yield from dict.fromkeys(sentence for _, effects in tested for sentence in _procedures(effects))
    ranks = (test for _, effects in tested for test in effects.ranks.values() if isinstance(test, RankTest))
    if tests := dict.fromkeys(RANK_TESTS[each.test][:-2].strip() for each in ranks):
        yield f"Each variable was also tested on ranks ({listed(list(tests))})."
    if tested and tested[0][1].left_out:
        yield f"The tests of {tested[0][0]} left out {people(tested[0][1].left_out)} with incomplete data."
    if isinstance(found, Decisions) and isinstance(found.model, CrossedModel):
        yield (
            "Correct decisions were modelled by logistic regression with crossed random intercepts for participants "
            "and cases, fitted by the Laplace approximation (Bates et al., 2015)."
        )


def _model(found: Effects) -> str:
    design = found.design
    kind = "mixed" if design.between and design.within else "repeated-measures" if design.within else "between-subjects"
    sizes = " × ".join(
        f"{len(levels)} ({variable_name(name)}{', within subjects' * (kind == 'mixed' and name in design.within)})"
        for name, levels in found.means.items()
    )
    covariates = listed([variable_name(name) for name in design.covariates], 20)
    model = f"{sizes} {kind} {'ANCOVA' if covariates else 'ANOVA'}" if sizes else "linear regression"
    adjusted = f", adjusting for {covariates} (centred)" if covariates else ""
    return f"{model} with Type III sums of squares{adjusted}"


def _procedures(found: Effects) -> Iterator[str]:
    if any(len(found.means[name]) > 2 for name in found.design.within):
        yield "Within-subjects tests were corrected for departures from sphericity (Greenhouse & Geisser, 1959)."
    if found.means:
        yield "Estimated marginal means were compared in pairs, adjusting p within each variable (Holm, 1979)."
    if found.controls:
        yield "The control condition was left out of the factorial test, and compared with each of its cells."
    if isinstance(found.order, OrderTest):
        yield "Order was tested as a linear trend over the blocks' positions."


def results(source: Source) -> Iterator[Piece]:
    for outcome in outcomes(source):
        if isinstance(outcome.effects, Effects) and (said := " ".join(_of_outcome(outcome, outcome.effects))):
            yield Paragraph(text=f"{outcome.title} (N = {outcome.effects.people:,}). {said}")
    found = source.experiment.decisions if source.experiment else None
    if isinstance(found, Decisions) and isinstance(found.model, CrossedModel) and found.model.p is not None:
        yield Paragraph(text=" ".join(_of_model(found.model, found.model.p)))


def _of_outcome(outcome: Outcome, found: Effects) -> Iterator[str]:
    for term in tested_terms(found):
        yield _of_term(term, found)
        own = found.pairs.get(term.variables[0], ()) if len(term.variables) == 1 else ()
        for pair in [higher_first(pair) for pair in own if pair.clear][:_MOST_PAIRS]:
            high, low = (outcome.value(found.means[term.variables[0]][level].mean) for level in (pair.a, pair.b))
            sides = f"{level_name(pair.a)} (M = {high}) than for {level_name(pair.b)} (M = {low})"
            yield f"It was higher for {sides}, {_test(outcome, pair)}."
    against = () if isinstance(found.against_controls, Skipped) else found.against_controls
    for pair in [pair for pair in against if pair.clear][:_MOST_PAIRS]:
        how = "higher" if pair.difference > 0 else "lower"
        yield f"It was {how} for {level_name(pair.a)} than for {level_name(pair.b)}, {_test(outcome, pair)}."


def _of_term(term: Term, found: Effects) -> str:
    name = term_name(term.variables)
    kind = "effect of the covariate" if term.variables[0] in found.design.covariates else "main effect of"
    subject = f"{name} interaction" if len(term.variables) > 1 else f"{kind} {name}"
    return (
        f"The {subject} was {'' if term.clear else 'not '}significant, F({degrees(term)}) = {number(term.f)}, "
        f"{_p(term.p_corrected)}, ηp² = {_below_one(term.partial_eta2, 2)}."
    )


def _test(outcome: Outcome, pair: Pair) -> str:
    ends = outcome.gap_interval(pair.ci)
    assert ends and pair.p_holm is not None
    size, low, high = (str(each).lstrip("+") for each in (outcome.change(pair.difference), ends.low, ends.high))
    return (
        f"difference = {size}{' points' * outcome.share}, 95% CI [{low}, {high}], "
        f"t({pair.df}) = {number(pair.difference / pair.se)}, {_p(pair.p_holm)}, d = {number(pair.cohen_d)}"
    )


def _of_model(model: CrossedModel, p: float) -> Iterator[str]:
    differed = "differed" if p < 0.05 else "did not differ"
    test = f"χ²({model.df}) = {number(model.chi2)}, {_p(p)}"
    yield f"The odds of a correct decision {differed} significantly between levels, {test}."
    for name, each in list(model.fixed.items())[1 : 1 + _MOST_PAIRS]:
        odds, (low, high) = odds_ratio(each.estimate, each.se)
        yield (
            f"For {level_name(name)} against the reference ({level_name(model.reference)}), OR = {number(odds)}, "
            f"95% CI [{number(low)}, {number(high)}], z = {number(each.estimate / each.se)}, {_p(each.p)}."
        )


def _below_one(value: float, decimals: int) -> str:
    """APA drops the zero from a figure that cannot exceed 1."""
    return str(Number(value=value, decimals=decimals)).removeprefix("0")


def _p(p: float) -> str:
    return "p < .001" if p < 0.001 else "p > .999" if p > 0.999 else f"p = {_below_one(p, 3)}"
