"""Turning a confirmed factor model into an instrument that is scored as SSE is."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.psychometrics.cfa.candidates import admissible
from analysis.psychometrics.plan import Choices
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.structure import Cfa, CfaModel, SkippedCfa
from surveys.instruments.schema import Instrument
from surveys.sentences import in_quotes

WEAK_FACTOR = 0.4


def weighted_instrument(
    pool: Instrument, factors: Mapping[str, Sequence[str]], confirmed: Cfa | SkippedCfa, choices: Choices
) -> tuple[Instrument | Skipped, list[str]]:
    """The instrument, and cautions about it.

    Weights are the sizes of standardised loadings: items' on their factors, and factors' on the general one. An item is
    reversed where the two differ in sign. The whole scale runs the way that most of the pool's own keys do.
    """
    if isinstance(confirmed, Skipped):
        return Skipped(reason=f"The held-out part cannot confirm the scale. {confirmed.reason}"), []
    first_order = confirmed.correlated if len(factors) > 1 else confirmed.one_factor
    model = admissible(confirmed.second_order) or admissible(first_order)
    if not model:
        return Skipped(reason=f"The held-out part does not confirm the scale. {first_order.reason}"), []
    general, cautions = _general_loadings(model, list(factors))
    homes = {item_id: name for name, ids in factors.items() for item_id in ids}
    loadings = {item_id: loading.standardised or 0 for item_id, loading in model.loadings.items()}
    signed = {item_id: value * general[homes[item_id]] for item_id, value in loadings.items()}
    items = [item for item in pool.items if item.id in homes]
    agreement = sum(-signed[item.id] if item.reverse else signed[item.id] for item in items)
    direction = -1 if (agreement < 0) != choices.flip else 1
    reverse = {item_id: direction * value < 0 for item_id, value in signed.items()}
    if turned := [item.id for item in items if reverse[item.id] != item.reverse]:
        cautions.append(
            f"The key of {in_quotes(turned)} differs from the pool's. Check that high scores mean what they should."
        )
    name = choices.name or f"{pool.name[:90]}-derived"
    definition = pool.restricted(set(homes)) | {
        "name": name,
        "title": choices.name or f"{pool.display_name[:900]} (derived)",
        "items": [
            item.to_data()
            | {"factor": homes[item.id], "reverse": reverse[item.id], "weight": _weight(loadings[item.id])}
            for item in items
        ],
        "scoring": {
            "method": "min_max",
            "factor_weights": {factor: _weight(value) for factor, value in general.items()},
            "lower_is_better": pool.scoring.lower_is_better,
        },
    }
    return Instrument.parse(definition), cautions


def _general_loadings(model: CfaModel, names: list[str]) -> tuple[dict[str, float], list[str]]:
    """Each factor's loading on the general one. Without a second-order model, ±1 by how the factors correlate."""
    if len(names) == 1:
        return {names[0]: 1}, []
    if above := {path.indicator: path.standardised or 0 for path in model.paths if path.factor not in names}:
        weak = [name for name, value in above.items() if abs(value) < WEAK_FACTOR]
        return above, [
            f"The factors share little ({in_quotes(weak)}), so read their scores, not the total."
        ] if weak else []
    matrix = np.eye(len(names))
    matrix[np.triu_indices(len(names), 1)] = [each.standardised for each in model.covariances]
    signs = np.copysign(1, np.linalg.eigh(matrix, UPLO="U")[1][:, -1])
    caution = "The second-order model cannot be trusted here, so the factors have equal weights."
    return dict(zip(names, signs.tolist(), strict=True)), [caution]


def _weight(loading: float) -> float:
    return max(round(abs(loading), 6), 1e-6)
