"""Whether the variables change the chance of a right decision, allowing for able people and hard cases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.psychometrics.decisions import laplace
from analysis.psychometrics.effects.conditions import in_control
from analysis.psychometrics.frames import CASE, Trials, combined, level_keys
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.decisions import Coefficient, CrossedModel, Spread
from analysis.psychometrics.sample import Grouping
from analysis.psychometrics.threads import one_thread
from surveys.sentences import in_quotes

MAX_WORK = 5 * 10**9
"""People × cases × the fewer of the two, which each step of the search multiplies out."""
FEW_CASES = 5
_SEPARATED = 10
"""Log odds, or their SD, beyond which a decision is certain to within 1 in 20,000."""
_NO_SPREAD = 0.005


@dataclass(frozen=True)
class ModelRows:
    """The trials that the model is fitted to."""

    right: np.ndarray
    person: np.ndarray
    case: np.ndarray
    variables: Sequence[Grouping]
    """Those with at least two levels."""
    controls: int
    """People left out because their condition stands outside the crossing."""

    @classmethod
    def of(cls, trials: Trials, right: np.ndarray) -> "ModelRows":
        people, case = trials.people(right), Grouping.of(trials.counted[CASE]).codes
        variables = [Grouping(each.column, each.names, each.codes[trials.person]) for each in people.between]
        variables += [trials.groupings[name] for name in people.within]
        usable = ~np.isnan(right) & (case >= 0) & (combined(variables, len(right)) >= 0)
        present = np.bincount(trials.person[usable], minlength=people.n) > 0
        control = np.zeros(people.n, bool)
        control[present] = in_control(people.only(present))
        usable &= ~control[trials.person]
        person, case = (np.unique(codes[usable], return_inverse=True)[1] for codes in (trials.person, case))
        kept = [each.only(usable).in_sorted_order() for each in variables]
        return cls(right[usable], person, case, [each for each in kept if len(each.names) > 1], int(control.sum()))

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.person.max(initial=-1)) + 1, int(self.case.max(initial=-1)) + 1

    @property
    def design(self) -> np.ndarray:
        """The intercept, then every level but each variable's first."""
        levels = [each.codes == place for each in self.variables for place in range(1, len(each.names))]
        return np.column_stack([np.ones(len(self.right)), *levels])


def crossed_model(trials: Trials, right: np.ndarray) -> CrossedModel | Skipped:
    """`glmer(right ~ variables + (1 | person) + (1 | case), binomial)`. `right` is 1, 0 or NaN for each counted row."""
    rows = ModelRows.of(trials, right)
    if reason := _why_not(rows):
        return Skipped(reason=reason)
    design = rows.design
    with one_thread():
        full = laplace.fit(rows.right, design, rows.person, rows.case, np.full(2, 0.7))
        if max(abs(full.coefficients).max(), full.sd.max()) > _SEPARATED:
            return Skipped(reason="The levels, people or cases separate right from wrong decisions perfectly.")
        # An SD of 0 is a stationary point, so a search that started there would stay.
        start = full.sd.clip(min=0.2)
        null = laplace.fit(rows.right, design[:, :1], rows.person, rows.case, start) if rows.variables else full
    if full.covariance is None or null.covariance is None:
        return Skipped(reason="The model of decisions did not converge.")
    keys = level_keys({name: each.names for name, each in trials.groupings.items()})
    names = ["intercept", *(keys[each.column][level] for each in rows.variables for level in each.names[1:])]
    chi2, df = max(0, 2 * (full.loglik - null.loglik)), len(names) - 1
    sd = dict(zip(("person", "case"), full.sd, strict=True))
    return CrossedModel(
        cautions=tuple(_cautions(rows, sd)),
        reference=", ".join(each.names[0] for each in rows.variables),
        fixed={
            name: Coefficient(estimate=estimate, se=se, p=2 * special.ndtr(-abs(estimate / se)))
            for name, estimate, se in zip(names, full.coefficients, np.sqrt(full.covariance.diagonal()), strict=True)
        },
        sd=Spread(**sd),
        loglik=full.loglik,
        chi2=chi2 if df else None,
        df=df,
        p=special.chdtrc(df, chi2) if df else None,
        people=rows.sizes[0],
        cases=rows.sizes[1],
        trials=len(rows.right),
    )


def _why_not(rows: ModelRows) -> str | None:
    people, cases = rows.sizes
    if not len(rows.right):
        return "The model needs choices that can be marked right or wrong."
    if min(people, cases) < 2 or max(people, cases) == len(rows.right):
        return "The model needs several people who each met several cases, and cases that several people met."
    if people * cases * min(people, cases) > MAX_WORK:
        return f"{people:,} people by {cases:,} cases is more than the model can be fitted to."
    if not np.ptp(rows.right):
        return f"Every decision is {'right' if rows.right[0] else 'wrong'}, so there is nothing to model."
    for each in rows.variables:
        shares = np.bincount(each.codes, rows.right) / np.bincount(each.codes)
        if certain := [level for level, share in zip(each.names, shares, strict=True) if share in (0, 1)]:
            return f"Under {in_quotes(certain)} the decisions are all right or all wrong, so the odds have no estimate."
        if alone := [level for level in each.names if not np.ptp(rows.person[each.member(level)])]:
            return f"Only one person decided under {in_quotes(alone)}. A test needs at least two."
    design = rows.design
    if np.linalg.matrix_rank(design.T @ design) < design.shape[1]:
        return "Some levels occur only together, so their effects cannot be told apart."
    return None


def _cautions(rows: ModelRows, sd: Mapping[str, float]) -> Iterator[str]:
    if rows.controls:
        yield f"It leaves out the control, which stands outside the crossing and has {rows.controls:,} of the people."
    if rows.sizes[1] < FEW_CASES:
        yield f"With only {rows.sizes[1]} cases, it says little about other cases."
    for name, several in (("person", "People"), ("case", "Cases")):
        if sd[name] < _NO_SPREAD:
            yield f"{several} differ no more than chance would give, so their SD is estimated as 0."
