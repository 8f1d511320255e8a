"""Which items of a short form one person is asked."""

import random
from functools import lru_cache

from surveys.instruments.schema import Instrument


def items_for(instrument: Instrument, seed: object, turn: int) -> list[str]:
    """The ids for the person whose turn this is, from 0, in the instrument's order.

    A dimension of k items is shuffled anew for every k people, who take their items from it in turn. So each person's
    items are a simple random sample, and no item has been dealt more than once more than another of its dimension.
    """
    places = []
    for number, pool in enumerate(instrument.pools):
        size = min(instrument.sample or len(pool), len(pool))
        round_, seat = divmod(turn, len(pool))
        shuffled = _shuffled(f"{seed} {instrument.name} {number} {round_}", len(pool))
        places += [pool[shuffled[(seat * size + step) % len(pool)]] for step in range(size)]
    return [instrument.item_ids[place] for place in sorted(places)]


@lru_cache(maxsize=256)
def _shuffled(seed: str, size: int) -> list[int]:
    return random.Random(seed).sample(range(size), size)
