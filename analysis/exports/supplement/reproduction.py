"""The tables that reproduce.R reads. The script never changes, so a user's text reaches R only as data."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.dataset.designs import varies_over
from analysis.exports.answers import block_column
from analysis.psychometrics import model_syntax
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.comparison import Comparison
from analysis.psychometrics.results.consistency import Consistency, OrdinalConsistency
from analysis.psychometrics.results.invariance import Invariance
from analysis.psychometrics.results.structure import AnyModel, AnyOrdinal, CfaModel, Efa, Estimates
from analysis.reports.source import Scale
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas, system_without
from surveys.spreadsheets import inert, small_csv
from surveys.studies.history import History

SCRIPT = Path(__file__).with_name("reproduce.R")
_SCALES = (
    *("scale", "lowest", "highest", "score_offset", "system_offset"),
    *("wave", "group_column", "a", "b", "models", "custom_model"),
    *("ordinal", "ordinal_models", "polychoric_factors", "revisions", "group_revisions", "sample"),
)
_KEYS = ("scale", "model", "syntax")
_CHECKS = ("scale", "check", "column", "model", "group", "weights_without")
_MAIN_INDICES = ("chi2", "df", "cfi", "rmsea", "srmr")
_ITEMS = ("scale", "id", "column", "factor", "reverse", "score_weight", "system_weight")

Figures = Iterator[tuple[str, float | None]]


def files(scales: Sequence[Scale], header: Sequence[str], first_wave: int, history: History) -> dict[str, bytes]:
    """The script and the tables that it reads.

    `header` is that of data.csv, whose columns go by number so that no name need suit R.
    """
    places = {name: place for place, name in enumerate(header, 1)}
    figures = [
        [scale.instrument.name, statistic, value]
        for scale in scales
        for statistic, value in _figures(scale)
        if value is not None
    ]
    return {
        SCRIPT.name: SCRIPT.read_bytes(),
        "reproduce/scales.csv": small_csv(
            _SCALES,
            [
                _scale(scale, places, first_wave) + _revisions(scale, history) + [scale.instrument.sample]
                for scale in scales
            ],
        ),
        "reproduce/items.csv": small_csv(_ITEMS, [row for scale in scales for row in _items(scale, places, history)]),
        "reproduce/groups.csv": small_csv(("scale", "group"), [row for scale in scales for row in _groups(scale)]),
        "reproduce/keys.csv": small_csv(_KEYS, [row for scale in scales for row in _keys(scale)]),
        "reproduce/invariance.csv": small_csv(_CHECKS, [row for scale in scales for row in _checked(scale, places)]),
        "reproduce/figures.csv": small_csv(("scale", "statistic", "clarimeter"), figures),
    }


def _scale(scale: Scale, places: Mapping[str, int], first_wave: int) -> list[Any]:
    instrument, results = scale.instrument, scale.results
    tests, models, ordinal = results.comparison, _models(scale), _ordinal_models(scale)
    groups = [None] * 3 if isinstance(tests, Skipped) else [_group_column(tests, places), tests.a, tests.b]
    custom = _plain_model(results.plan.model, instrument) if "custom" in {*models, *ordinal} else ""
    scoring = [instrument.lowest, instrument.highest, *(formula.offset for formula in _formulas(scale))]
    has_ordinal_alpha = isinstance(getattr(results.reliability, "ordinal", None), OrdinalConsistency)
    explored = _polychoric_efa(results)
    polychoric = [str(has_ordinal_alpha).lower(), " ".join(ordinal), explored.factors if explored else None]
    return [instrument.name, *scoring, first_wave, *groups, " ".join(models), custom, *polychoric]


def _formulas(scale: Scale) -> tuple[Formula, Formula]:
    """The score that groups are compared on, and the system score."""
    found, tests = formulas(scale.instrument, scale.results.plan.factor_weights), scale.results.comparison
    on_system = scale.instrument.sample or (isinstance(tests, Comparison) and tests.weighted)
    return found.system if on_system else found.person, found.system


def _revisions(scale: Scale, history: History) -> list[str]:
    """Those that answered this version of the scale, and those in which the compared question meant the same."""
    question = getattr(scale.results.comparison, "column", "").removeprefix("chosen ")
    meant = history.with_latest_meaning(question) if question in history.fields else history.past
    numbers = (sorted(history.scales[scale.instrument.name].numbers), [revision.number for revision in meant])
    return [" ".join(map(str, each)) for each in numbers]


def _group_column(tests: Comparison, places: Mapping[str, int]) -> int:
    """A comparison of some of a column's groups is named "chosen COLUMN"."""
    return places.get(tests.column) or places[tests.column.removeprefix("chosen ")]


def _groups(scale: Scale) -> list[list[str]]:
    tests = scale.results.comparison
    return [] if isinstance(tests, Skipped) else [[scale.instrument.name, name] for name in tests.groups]


def _items(scale: Scale, places: Mapping[str, int], history: History) -> Iterator[list[Any]]:
    """A repeated scale's item has a column for each block, and the block that was validated comes first."""
    found, repeated, first = _formulas(scale), scale.results.repeated, scale.instrument.item_ids[0]
    asked_in = history.blocks_of(first, history.scales[scale.instrument.name])
    within, validated = varies_over(asked_in), repeated and repeated.validated_level
    blocks = sorted(asked_in, key=lambda levels: ", ".join(map(levels.__getitem__, within)) != validated)
    for item in scale.instrument.items:
        weights = [formula.coefficients.get(item.id, 0) for formula in found]
        own = " ".join(str(places[block_column(item.id, levels)]) for levels in blocks)
        yield [scale.instrument.name, item.id, own, item.factor, str(item.reverse).lower(), *weights]


def _all_models(scale: Scale) -> dict[str, AnyModel]:
    """By their paths under `cfa`. Over two factors, the second-order model only restates the correlated one."""
    cfa = scale.results.cfa
    if isinstance(cfa, Skipped):
        return {}
    restated = "second_order" if len(scale.instrument.factors) == 2 else None
    keys = {f"other_keys.{name}.model": key.model for name, key in cfa.other_keys.items()}
    return {name: model for name, model in cfa.models.items() if name != restated} | keys


def _models(scale: Scale) -> dict[str, AnyModel]:
    """Those that were fitted."""
    return {name: model for name, model in _all_models(scale).items() if not isinstance(model, Skipped)}


def _ordinal_models(scale: Scale) -> dict[str, AnyOrdinal]:
    models = _all_models(scale).items()
    return {name: each.ordinal for name, each in models if each.ordinal and not isinstance(each.ordinal, Skipped)}


def _polychoric_efa(results: Results) -> Efa | None:
    return results.efa if isinstance(results.efa, Efa) and results.efa.polychoric and results.efa.loadings else None


def _keys(scale: Scale) -> Iterator[list[str]]:
    cfa, numbers = scale.results.cfa, {key: number for number, key in enumerate(scale.instrument.item_ids, 1)}
    for name, key in {} if isinstance(cfa, Skipped) else cfa.other_keys.items():
        lines = [
            f"f{number} =~ {' + '.join(f'v{numbers[each]}' for each in ids)}"
            for number, ids in enumerate(key.factors.values(), 1)
        ]
        yield [scale.instrument.name, f"other_keys.{name}.model", "\n".join(lines)]


def _checks(results: Results) -> dict[str, Invariance]:
    others = {f"other_invariance.{place}": each for place, each in enumerate(results.other_invariance)}
    return {
        path: each
        for path, each in ({"invariance": results.invariance} | others).items()
        if isinstance(each, Invariance)
    }


def _checked(scale: Scale, places: Mapping[str, int]) -> Iterator[list[Any]]:
    """A row for each group of each check of invariance."""
    instrument = scale.instrument
    for path, check in _checks(scale.results).items():
        formula = system_without(instrument, check.differing, scale.results.plan.factor_weights)
        weights = [repr(formula.coefficients.get(key, 0.0)) for key in instrument.item_ids] if formula else []
        for name in check.groups:
            # The leading 0 keeps a negative weight from being taken for a spreadsheet's formula.
            yield [instrument.name, path, places[check.column], check.model, name, " ".join(["0", *weights])]


def _plain_model(syntax: str, instrument: Instrument) -> str:
    """The researcher's model, written again with generated names, since lavaan evaluates parts of its syntax."""
    model = model_syntax.parse(syntax, instrument)
    names = {model_syntax.Variable(key): f"v{number}" for number, key in enumerate(instrument.item_ids, 1)}
    names |= {factor: f"f{number}" for number, factor in enumerate(model.factors, 1)}
    labels = list(dict.fromkeys(each.label for each in model.parameters))

    def line(each: model_syntax.Parameter) -> str:
        right = names[each.right]
        terms = [f"NA*{right}" if each.fixed is None else f"{each.fixed:.12f}*{right}"]
        terms += [f"same{labels.index(each.label)}*{right}"] if each.label and each.fixed is None else []
        return f"{names[each.left]} {'=~' if each.loading else '~~'} {' + '.join(terms)}"

    return "\n".join(map(line, model.parameters))


def _figures(scale: Scale) -> Figures:
    """Clarimeter's value of everything that the script computes, by its path in results.json."""
    results: Results = scale.results
    yield "n.complete", results.n.complete
    if not isinstance(results.scores, Skipped):
        yield from _fields("scores.overall", results.scores.overall, "mean", "sd")
    if not isinstance(results.reliability, Skipped):
        yield from _consistency("reliability", results.reliability)
        for name, factor in results.reliability.factors.items():
            yield from _consistency(f"reliability.factors.{inert(name)}", factor)
    for name, model in _models(scale).items():
        yield from _model(f"cfa.{name}", model)
    for name, ordinal in _ordinal_models(scale).items():
        yield from _model(f"cfa.{name}.ordinal", ordinal)
    if explored := _polychoric_efa(results):
        yield from ((f"efa.communalities.{inert(key)}", value) for key, value in explored.communalities.items())
    for path, check in _checks(results).items():
        yield from _invariance(path, check)
    if not isinstance(results.comparison, Skipped):
        yield from _comparison(results.comparison)


def _fields(path: str, record: object, *names: str) -> Figures:
    """A section that was skipped has none of them."""
    for name in names:
        value = getattr(record, name, None)
        if isinstance(value, tuple):
            yield from ((f"{path}.{name}.{end}", bound) for end, bound in zip(("low", "high"), value, strict=True))
        else:
            yield f"{path}.{name}", value


def _consistency(path: str, found: Consistency | Skipped) -> Figures:
    yield from _fields(path, found, "alpha", "alpha_ci", "omega")
    yield from _fields(f"{path}.ordinal", getattr(found, "ordinal", None), "alpha", "omega")
    for key, item in {} if isinstance(found, Skipped) else found.items.items():
        yield from _fields(f"{path}.items.{inert(key)}", item, "item_total", "item_rest", "alpha_if_deleted")


def _model(path: str, model: AnyModel | AnyOrdinal) -> Figures:
    yield f"{path}.admissible", int(model.status == "ok")
    if isinstance(model, Estimates) and model.status == "ok":
        yield from _fields(path, model, *_MAIN_INDICES, "tli")
        if isinstance(model, CfaModel):
            yield from _fields(path, model, "rmsea_ci", "aic", "bic")
            yield from _fields(f"{path}.robust", model.robust, "chi2", "cfi", "tli", "rmsea")
        for key, loading in model.loadings.items():
            yield from _fields(f"{path}.loadings.{inert(key)}", loading, "standardised")


def _invariance(path: str, check: Invariance) -> Figures:
    for name in ("configural", "metric", "scalar", "partial"):
        if (step := getattr(check, name)) and step.status == "ok":
            yield from _fields(f"{path}.{name}", step, *_MAIN_INDICES)
    for name, group in check.groups.items():
        yield from _fields(f"{path}.groups.{inert(name)}", group, "alpha", "omega")
        yield from _fields(f"{path}.groups.{inert(name)}.fit", group.fit, *_MAIN_INDICES)
        for factor, latent in group.latent.items():
            yield from _fields(f"{path}.groups.{inert(name)}.latent.{inert(factor)}", latent, "estimate", "se")
    yield f"{path}.differing", len(check.differing)
    for key, item in check.items.items():
        yield f"{path}.items.{inert(key)}.chi2", item.chi2
        for name, own in item.groups.items():
            yield from _fields(f"{path}.items.{inert(key)}.groups.{inert(name)}", own, "shift", "loading")
    for pair in check.without:
        yield f"{path}.without.{inert(pair.a)}.{inert(pair.b)}", pair.difference


def _comparison(tests: Comparison) -> Figures:
    for name, group in tests.groups.items():
        yield f"comparison.groups.{inert(name)}.mean", group.mean
    yield from _fields("comparison.welch", tests.welch, "t", "df", "p")
    yield from _fields("comparison.student", tests.student, "t", "df", "p")
    yield from _fields("comparison", tests, "cohen_d")
    yield from _fields("comparison.mann_whitney", tests.mann_whitney, "u", "p")
    yield from _fields("comparison.anova", tests.anova, "f", "p")
    yield from _fields("comparison.kruskal_wallis", tests.kruskal_wallis, "chi2", "p")
    for pair in tests.games_howell:
        yield from _fields(f"comparison.games_howell.{inert(pair.a)}.{inert(pair.b)}", pair, "t", "p")
