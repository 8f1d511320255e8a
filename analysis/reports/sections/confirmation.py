"""Confirmatory factor analysis. A model that cannot be trusted is shown as its reason, never as figures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.structure import (
    AnyModel,
    Cfa,
    CfaModel,
    Covariance,
    Estimates,
    Fit,
    Indices,
    OrdinalModel,
    Path,
    RobustFit,
)
from analysis.reports import wording
from analysis.reports.charts.paths import path_diagram
from analysis.reports.document import Cell, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.wording import count, index, interval, named, number, p_value
from surveys.sentences import listed

MODEL_NAMES = {
    "null": "Null",
    "one_factor": "One-factor",
    "correlated": "Correlated-factors",
    "second_order": "Second-order",
    "custom": "Custom",
}
_INDICES: list[tuple[str, str, Callable[[Indices], Cell]]] = [
    ("χ²", "", lambda fit: number(fit.chi2)),
    ("Degrees of freedom", "", lambda fit: count(fit.df)),
    ("p", "", lambda fit: p_value(fit.p)),
    ("χ² / df", "", lambda fit: number(fit.chi2_df)),
    ("CFI", "cfi", lambda fit: index(fit.cfi)),
    ("TLI", "tli", lambda fit: index(fit.tli)),
    ("RMSEA", "rmsea", lambda fit: index(fit.rmsea)),
    ("RMSEA, 90% interval", "", lambda fit: interval(fit.rmsea_ci, 3)),
    ("SRMR", "srmr", lambda fit: index(fit.srmr)),
]
_FIT: list[tuple[str, str, Callable[[Fit], Cell]]] = [
    *_INDICES,
    ("AIC", "", lambda fit: number(fit.aic, 1)),
    ("BIC", "", lambda fit: number(fit.bic, 1)),
]
_ROBUST: list[tuple[str, str, Callable[[RobustFit], Cell]]] = [
    ("Satorra-Bentler χ²", "", lambda fit: number(fit.chi2)),
    ("Robust CFI", "cfi", lambda fit: index(fit.cfi)),
    ("Robust TLI", "tli", lambda fit: index(fit.tli)),
    ("Robust RMSEA", "rmsea", lambda fit: index(fit.rmsea)),
]


def fit_verdict(fit: Indices) -> Verdict:
    if not fit.df:
        return Verdict(text="Too few items to test the fit")
    missed = [name.upper() for name, bar in bars.FIT.items() if not bar.met(getattr(fit, name))]
    return (
        Verdict(text=f"Misses on {listed(missed)}", tone="caution")
        if missed
        else Verdict(text="Fits well", tone="good")
    )


def confirmation(cfa: Cfa | Skipped, units: ScoreUnits, *, reversed_items: bool = False) -> Iterator[Piece]:
    if isinstance(cfa, Skipped):
        return
    if reversed_items:
        yield Paragraph(text="Reversed items are turned round here, so every factor runs the same way as the score.")
    trusted = {name: each for name, each in cfa.models.items() if isinstance(each, CfaModel) and each.status == "ok"}
    if trusted:
        yield _fit(cfa, trusted)
    yield from _reasons({name: each.reason for name, each in cfa.models.items() if name not in trusted})
    yield from wording.cautions(text for model in trusted.values() for text in model.cautions)
    yield from _nested(cfa, trusted)
    yield from _ordinal(cfa, trusted)
    for name, model in trusted.items():
        yield _diagram(name, model, {key: wording.item_label(item) for key, item in units.items.items()})
    yield from _distinctness(cfa)
    yield from _other_keys(cfa)


def _reasons(by_model: Mapping[str, str | None], kind: str = "model") -> Iterator[Notice]:
    reasons: dict[str | None, list[str]] = defaultdict(list)
    for name, reason in by_model.items():
        reasons[reason].append(MODEL_NAMES[name].lower())
    for reason, names in reasons.items():
        yield Notice(text=f"{listed(names).capitalize()} {kind}{'s' * (len(names) > 1)}: {reason}")


def _trusted(model: object) -> bool:
    return isinstance(model, Estimates) and model.status == "ok"


def _ordinal(cfa: Cfa, by_likelihood: Mapping[str, CfaModel]) -> Iterator[Piece]:
    """Each model by WLSMV, beside the same by maximum likelihood. A reason that both share is not repeated."""
    asked = {name: each.ordinal for name, each in cfa.models.items() if each.ordinal}
    trusted = {name: each for name, each in asked.items() if isinstance(each, OrdinalModel) and _trusted(each)}
    fits: dict[str, CfaModel | OrdinalModel] = {}
    for name, model in trusted.items():
        fits |= {f"{MODEL_NAMES[name]}, ML": by_likelihood[name]} if name in by_likelihood else {}
        fits[f"{MODEL_NAMES[name]}, WLSMV"] = model
    if fits:
        note = (
            "WLSMV takes the answers as ordered categories: diagonally weighted least squares on polychoric "
            "correlations, with χ² scaled and shifted. Its loadings run higher, and its indices often look better, "
            "than those of maximum likelihood (ML), for which the bars were set."
        )
        yield _side_by_side("Ordinal fit", "Model", fits, note)
        yield _ordinal_loadings(trusted, by_likelihood)
    failed = {name: each.reason for name, each in asked.items() if each.reason not in (None, cfa.models[name].reason)}
    yield from _reasons(failed, "ordinal model")
    if alike := [
        MODEL_NAMES[name].lower()
        for name, each in asked.items()
        if name not in {*trusted, *failed} and not isinstance(each, Skipped)
    ]:
        yield Paragraph(text=f"WLSMV meets the same fault as maximum likelihood in: {listed(alike)}.", small=True)
    said = {text for model in by_likelihood.values() for text in model.cautions}
    yield from wording.cautions(text for model in trusted.values() for text in model.cautions if text not in said)


def _side_by_side(title: str, subject: str, fits: Mapping[str, CfaModel | OrdinalModel], note: str) -> Table:
    rows = (
        [name, number(fit.chi2), count(fit.df), *(index(getattr(fit, key)) for key in bars.FIT), fit_verdict(fit)]
        for name, fit in fits.items()
    )
    columns = [subject, "χ²", "df", *(key.upper() for key in bars.FIT), "Verdict"]
    return wording.table(title, columns, rows, note)


def _ordinal_loadings(ordinal: Mapping[str, OrdinalModel], by_likelihood: Mapping[str, CfaModel]) -> Table:
    rows: list[list[Cell]] = []
    for name, model in ordinal.items():
        plain = _arrows(by_likelihood[name]) if name in by_likelihood else {}
        for arrow, each in _arrows(model).items():
            beside = plain[arrow].standardised if arrow in plain else None
            figures = each.estimate, each.se or None, each.standardised, beside
            rows.append([arrow, MODEL_NAMES[name], *map(index, figures)])
    columns = ["Path", "Model", "Estimate", "Standard error", "Standardised", "Standardised, ML"]
    return wording.table("Ordinal estimates", columns, rows, "By WLSMV, with robust standard errors.")


def _arrows(model: Estimates) -> dict[str, Path | Covariance]:
    paths = {f"{named(path.factor, 100)} → {named(path.indicator, 100)}": path for path in model.paths}
    return {**paths, **{" ↔ ".join(named(end, 100) for end in each.between): each for each in model.covariances}}


def _other_keys(cfa: Cfa) -> Iterator[Piece]:
    """The instrument's own dimensions against those of another key to the same items."""
    if not cfa.other_keys:
        return
    keys = {f"{named(name)}, {len(key.factors)} dimensions": key.model for name, key in cfa.other_keys.items()}
    models = {"This report's key": cfa.correlated, **keys}
    fits: dict[str, CfaModel | OrdinalModel] = {}
    for name, model in models.items():
        for title, each in ((f"{name}, ML", model), (f"{name}, WLSMV", model.ordinal)):
            fits |= {title: each} if isinstance(each, CfaModel | OrdinalModel) and _trusted(each) else {}
    about = " ".join(f"{named(name)} is {key.title}. {key.note}" for name, key in cfa.other_keys.items())
    yield Paragraph(text=f"The same answers were also fitted by another key to their dimensions. {about}")
    if fits:
        yield _side_by_side("Keys compared", "Key", fits, _better_key(models))
    yield from (Notice(text=f"{name}: {model.reason}") for name, model in keys.items() if model.reason)


def _better_key(models: Mapping[str, AnyModel]) -> str:
    """Neither key is nested in the other, so BIC decides. Under 6 is no strong evidence (Raftery 1995)."""
    trusted = {name: each for name, each in models.items() if isinstance(each, CfaModel) and _trusted(each)}
    if len(trusted) < 2 or len({len(each.loadings) for each in trusted.values()}) > 1:
        return "Correlated-factors models. Ranking the keys would take a trusted model of every item from each."
    bics = sorted((each.bic, name) for name, each in trusted.items())
    figures = "; ".join(f"{name}: {number(bic, 1)}" for bic, name in bics)
    verdict = f"{bics[0][1]} fits clearly better" if bics[1][0] - bics[0][0] >= 6 else "Neither fits clearly better"
    return f"Correlated-factors models. {verdict}, by BIC ({figures})."


def _fit(cfa: Cfa, models: Mapping[str, CfaModel]) -> Table:
    rows: list[list[Cell]] = [
        [name, str(bars.FIT.get(bar, "")), *map(read, [*models.values(), cfa.null])] for name, bar, read in _FIT
    ]
    robust = [model.robust for model in models.values()]
    rows += [
        [
            name,
            str(bars.FIT.get(bar, "")),
            *(None if isinstance(each, Skipped) else read(each) for each in robust),
            None,
        ]
        for name, bar, read in _ROBUST
    ]
    rows.append(["Verdict", "", *map(fit_verdict, models.values()), None])
    notes = [
        f"Maximum likelihood, on {wording.people(cfa.n)}. Robust figures allow for answers that are not normally "
        "distributed. Lower AIC and BIC are better. CFI and TLI measure from the null model, of unrelated items.",
        *dict.fromkeys(each.reason for each in robust if isinstance(each, Skipped)),
    ]
    columns = ["Measure", "Bar", *(MODEL_NAMES[name] for name in [*models, "null"])]
    return wording.table("Model fit", columns, rows, " ".join(notes))


def _nested(cfa: Cfa, trusted: Mapping[str, CfaModel]) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for test in cfa.nested:
        if {test.simpler, test.fuller} <= {*trusted, "null"}:
            better = "Fits clearly better" if bars.P.met((test.robust or test).p) else "Not clearly better"
            figures = [
                number(test.chi2),
                count(test.df),
                p_value(test.p),
                p_value(test.robust.p) if test.robust else None,
            ]
            rows.append([MODEL_NAMES[test.fuller], MODEL_NAMES[test.simpler], *figures, better])
    if rows:
        columns = ["Model", "Against", "χ² difference", "df", "p", "Robust p", "Verdict"]
        note = "Likelihood-ratio tests. The verdict uses the robust (Satorra-Bentler scaled) test where there is one."
        yield wording.table("Nested models", columns, rows, note)


def _diagram(name: str, model: CfaModel, labels: Mapping[str, str]) -> Sketch:
    factors = {path.factor for path in model.paths}
    loadings: dict[str, dict[str, float]] = defaultdict(dict)
    higher: dict[str, dict[str, float]] = defaultdict(dict)
    for path in model.paths:
        # An item may share its name with a factor.
        first = model.loadings.get(path.indicator)
        is_item = path.indicator not in factors or (first is not None and first.factor == path.factor)
        (loadings if is_item else higher)[path.factor][path.indicator] = path.standardised or 0
    drawn = {top: below for top, below in higher.items() if set(below) <= set(loadings)}
    arcs = {each.between: each.standardised or 0 for each in model.covariances if set(each.between) <= set(loadings)}
    curves = ", and curves the correlations between factors" if arcs else ""
    description = f"Arrows carry standardised loadings{curves}. {_judged(loadings, labels)}"
    title = f"{MODEL_NAMES[name]} model"
    drawing = partial(path_diagram, loadings, arcs, drawn, labels)
    return Sketch(name.replace("_", "-"), title, description, drawing, _estimates(title, model), fits_a_phone=False)


def _judged(loadings: Mapping[str, Mapping[str, float]], labels: Mapping[str, str]) -> str:
    values = [
        (f"“{named(labels.get(key, key), 90)}”", value) for own in loadings.values() for key, value in own.items()
    ]
    weak = [item for item, value in values if not bars.CFA_LOADING.met(abs(value))]
    against = [item for item, value in values if value < 0]
    bar = f"the bar of {bars.CFA_LOADING.level}"
    text = f"Under {bar} in size: {listed(weak)}." if weak else f"Every item's loading is over {bar} in size."
    return text + (f" Running against their factor: {listed(against)}." if against else "")


def _estimates(title: str, model: CfaModel) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{named(path.factor)} → {named(path.indicator)}",
            *map(index, (path.estimate, path.se or None, path.standardised)),
            bars.CFA_LOADING.judge(abs(path.standardised or 0)),
        ]
        for path in model.paths
    ]
    rows += [
        [" ↔ ".join(map(named, each.between)), *map(index, (each.estimate, each.se, each.standardised)), None]
        for each in model.covariances
    ]
    columns = ["Path", "Estimate", "Standard error", f"Standardised ({bars.CFA_LOADING})", "Verdict"]
    return wording.table(
        f"{title}: estimates", columns, rows, "A loading that sets its factor's scale has no standard error."
    )


def _distinctness(cfa: Cfa) -> Iterator[Table]:
    if cfa.cr_ave:
        lines = ([name, index(each.cr), index(each.ave)] for name, each in cfa.cr_ave.items())
        columns = ["Dimension", "Composite reliability", "Average variance extracted"]
        yield wording.table("Convergence", columns, lines, "From the correlated-factors model.")
    if cfa.htmt:
        rows = (
            [
                " and ".join(map(named, each.between)),
                index(each.value),
                bars.HTMT.judge(each.value, "Can be told apart", "Cannot be told apart here"),
            ]
            for each in cfa.htmt
        )
        columns = ["Dimensions", f"Heterotrait-monotrait ratio ({bars.HTMT})", "Verdict"]
        yield wording.table("Distinct dimensions", columns, rows)
