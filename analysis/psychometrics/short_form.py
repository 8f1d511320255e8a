"""What a short form can and cannot show. Its scores are in `person_scores`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.invariance import NotChecked
from analysis.psychometrics.results.structure import SkippedCfa
from analysis.psychometrics.sample import Sample
from surveys.instruments.schema import Instrument

REMAINDERS = 64
UNEVEN_BELOW = 0.0001
"""The p at which items were answered too unevenly to have been drawn at random."""

NOT_EVERY_ITEM = Skipped(reason="This needs everyone to answer every item, and a short form asks only some.")
NO_PERSONAL_SCORE = Skipped(reason="A short form gives no personal score.")
SKIPPED = {
    **dict.fromkeys(("reliability", "efa", "order_effects"), NOT_EVERY_ITEM),
    "cfa": SkippedCfa.because(NOT_EVERY_ITEM.reason),
    "invariance": NotChecked(reason=NOT_EVERY_ITEM.reason),
    "other_invariance": (),
    "retest": NO_PERSONAL_SCORE,
    "pairs": (),
}
"""In place of these sections of the results."""


def described(instrument: Instrument) -> str:
    """Such as "4 of the 18 items (1 from each dimension), drawn at random"."""
    each = f" ({instrument.sample} from each dimension)" if len(instrument.pools) > 1 else ""
    return f"{instrument.asked} of the {len(instrument.items)} items{each}, drawn at random"


def cautions(sample: Sample) -> Iterator[str]:
    instrument = sample.instrument
    if not instrument.sample:
        return
    given = ~np.isnan(sample.raw)
    short = given[~given.all(axis=1)]
    who = "each person" if len(short) == sample.n else "some people"
    yield (
        f"Short form: {who} answered {described(instrument)}. This form is Clarimeter's own, and not from the "
        "scale's authors. It gives no personal score and no factor analysis."
    )
    if len(short) and any(_is_uneven(short[:, pool].sum(axis=0)) for pool in instrument.pools):
        yield (
            "Some items were answered far more often than others, so they were not drawn at random. "
            "The score leans towards those items."
        )


def _is_uneven(counts: np.ndarray) -> bool:
    """By Pearson's chi-squared test against equal counts."""
    expected = counts.mean()
    return (
        len(counts) > 1 and special.chdtrc(len(counts) - 1, ((counts - expected) ** 2).sum() / expected) < UNEVEN_BELOW
    )


def digests(sample: Sample) -> np.ndarray:
    """For each person, a number below `REMAINDERS` that depends only on their answers."""
    answers = pd.DataFrame(np.nan_to_num(sample.raw, nan=np.inf), columns=sample.instrument.item_ids).sort_index(axis=1)
    return (pd.util.hash_pandas_object(answers, index=False).to_numpy() >> 32).astype(int) % REMAINDERS
