"""Deriving a weighted scale from a pool of items, after section 4 of the SSE paper."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.psychometrics.answering import pair_rates
from analysis.psychometrics.cfa.candidates import cfa
from analysis.psychometrics.efa import efa, extract
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.plan import Choices, Plan
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.development import Derivation, Dropped
from analysis.psychometrics.results.structure import Efa
from analysis.psychometrics.sample import select
from analysis.psychometrics.threads import one_thread
from analysis.psychometrics.weighting import weighted_instrument
from surveys.instruments.schema import Instrument
from surveys.records import first_repeat
from surveys.refusal import Refusal
from surveys.sentences import in_quotes

EXPLORED_SHARE = 200 / 459
MIN_LOADING = 0.4
MIN_GAP = 0.15
MIN_COMMUNALITY = 0.4
MIN_ITEMS = 3


def derive(
    frame: pd.DataFrame, pool: Instrument, plan: Plan | None = None, choices: Choices | None = None
) -> Derivation | Skipped:
    """Split the people at random, prune the pool by EFA on the smaller part, and confirm and weight it on the other."""
    with one_thread():
        return _derive(frame, pool, plan or Plan(), choices or Choices())


def _derive(frame: pd.DataFrame, pool: Instrument, plan: Plan, choices: Choices) -> Derivation | Skipped:
    dropped = _overruled(pool, choices)
    sample = select(frame, pool, plan)
    order = np.random.default_rng(plan.seed).permutation(sample.n)
    explored_rows, held_out_rows = np.split(order, [round(sample.n * EXPLORED_SHARE)])
    explored, held_out = (Moments.of(pool.item_ids, sample.raw[rows]) for rows in (explored_rows, held_out_rows))
    for item_id in dict.fromkeys(explored.constant + held_out.constant):
        dropped.setdefault(item_id, Dropped(item=item_id, round=0, reason="Its answers do not vary."))
    candidates = explored.subset([item_id for item_id in pool.item_ids if item_id not in dropped])
    first = _explore(candidates if len(candidates.ids) >= MIN_ITEMS else explored, plan)
    if isinstance(first, Skipped):
        return Skipped(reason=f"{explored.n} of the {sample.n} people go to the exploratory part. {first.reason}")
    if len(candidates.ids) < MIN_ITEMS:
        return Skipped(reason=f"A scale needs at least {MIN_ITEMS} items, and fewer are left to choose from.")
    kept, pruned, cautions = _prune(candidates, first.factors, choices.keep)
    final = _explore(kept, plan.model_copy(update={"factors": first.factors}))
    if isinstance(final, Skipped):
        return Skipped(reason=f"Pruning left {len(kept.ids)} items. {final.reason}")
    factors = _factors(final, pool, choices.factor_names)
    if thin := [name for name, ids in factors.items() if len(ids) < MIN_ITEMS]:
        return Skipped(reason=f"Fewer than {MIN_ITEMS} items load mainly on {in_quotes(thin)}. Ask for fewer factors.")
    confirmed = cfa(held_out.subset(kept.ids), factors)
    instrument, notes = weighted_instrument(pool, factors, confirmed, choices)
    if isinstance(instrument, Instrument) and any(item.reverse for item in instrument.items):
        # The fit is the same once keyed, but on raw answers loadings of both signs cancel in composite reliability.
        answers = pd.DataFrame(sample.raw[held_out_rows], columns=pool.item_ids)
        confirmed = cfa(select(answers, instrument, Plan()).moments, factors)
    return Derivation(
        cautions=(*cautions, *notes),
        explored=explored.n,
        confirmed=held_out.n,
        pairs=pair_rates(sample),
        dropped=(*dropped.values(), *pruned),
        factors={name: tuple(ids) for name, ids in factors.items()},
        first_efa=first,
        efa=final,
        cfa=confirmed,
        instrument=instrument,
    )


def faults(loadings: Sequence[float], communality: float) -> list[str]:
    """The SSE paper's reasons to drop an item."""
    first, second, *_ = [*sorted(map(abs, loadings), reverse=True), 0]
    found = []
    if first < MIN_LOADING:
        found.append(f"its largest loading, {first:.3f}, is under {MIN_LOADING}")
    if second > MIN_LOADING:
        found.append(f"it loads over {MIN_LOADING} on two factors ({first:.3f} and {second:.3f})")
    elif len(loadings) > 1 and first - second < MIN_GAP:
        found.append(f"its two largest loadings, {first:.3f} and {second:.3f}, are under {MIN_GAP} apart")
    if communality < MIN_COMMUNALITY:
        found.append(f"its communality, {communality:.3f}, is under {MIN_COMMUNALITY}")
    return found


def _overruled(pool: Instrument, choices: Choices) -> dict[str, Dropped]:
    paired = {item_id: other for a, b in choices.remove_pairs for item_id, other in ((a, b), (b, a))}
    if unknown := {*choices.keep, *choices.drop, *paired} - set(pool.item_ids):
        raise Refusal(f"There is no item '{min(unknown)}' in {pool.display_name}. Check its id.")
    if both := set(choices.keep) & {*choices.drop, *paired}:
        raise Refusal(f"'{min(both)}' is set to be both kept and dropped. Choose one.")
    reasons = {item_id: f"Its pair with '{other}' was removed by the researcher." for item_id, other in paired.items()}
    reasons |= dict.fromkeys(choices.drop, "The researcher dropped it.")
    return {item_id: Dropped(item=item_id, round=0, reason=reason) for item_id, reason in reasons.items()}


def _explore(moments: Moments, plan: Plan) -> Efa | Skipped:
    explored = efa(moments, plan)
    return explored if isinstance(explored, Skipped) else explored.extraction or explored


def _prune(moments: Moments, count: int, keep: Sequence[str]) -> tuple[Moments, list[Dropped], list[str]]:
    """Drop every faulty item and refit, until none goes. A factor's three best items stay, as do those in `keep`."""
    dropped: list[Dropped] = []
    cautions: list[str] = []
    for number in range(1, len(moments.ids) + 1):
        if isinstance(solution := extract(moments, count), Skipped):
            break
        communalities, pattern, _ = solution
        found = [faults(row, value) for row, value in zip(pattern.tolist(), communalities, strict=True)]
        stays = np.array([not own or item_id in keep for item_id, own in zip(moments.ids, found, strict=True)])
        home = np.abs(pattern).argmax(axis=1)
        for place in np.argsort(-np.abs(pattern).max(axis=1)):
            stays[place] |= stays[home == home[place]].sum() < MIN_ITEMS
        cautions = []
        for item_id, own, stay, row, value in zip(moments.ids, found, stays, pattern, communalities, strict=True):
            why = " and ".join(own)
            if not stay:
                reason = f"{why.capitalize()}."
                dropped.append(
                    Dropped(item=item_id, round=number, reason=reason, loadings=row.tolist(), communality=value)
                )
            elif own:
                ground = "by the researcher's choice" if item_id in keep else "so that its factor has three items"
                cautions.append(f"'{item_id}' is kept {ground}, though {why}.")
        if stays.all():
            break
        moments = moments.subset([item_id for item_id, stay in zip(moments.ids, stays, strict=True) if stay])
    return moments, dropped, cautions


def _factors(explored: Efa, pool: Instrument, chosen: Sequence[str]) -> dict[str, list[str]]:
    """Each item under its largest loading. A factor takes the chosen name, or that of most of its items in the pool."""
    if repeated := first_repeat(list(chosen)):
        raise Refusal(f"Two factors are named '{repeated}'. Give each its own name.")
    homes = {item_id: int(np.abs(row).argmax()) for item_id, row in explored.loadings.items()}
    factors: dict[str, list[str]] = {}
    for place in range(explored.factors):
        items = [item for item in pool.items if homes.get(item.id) == place]
        usual = [name for name, n in Counter(item.factor for item in items).items() if name and n > len(items) / 2]
        numbered = [f"Factor {place + extra}" for extra in range(1, explored.factors + 2)]
        name = next(name for name in (*chosen[place : place + 1], *usual, *numbered) if name not in factors)
        factors[name] = [item.id for item in items]
    return factors
