"""Which items of a short form one person is asked."""

import random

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
        shuffled = random.Random(f"{seed} {instrument.name} {number} {round_}").sample(pool, len(pool))
        places += [shuffled[(seat * size + step) % len(pool)] for step in range(size)]
    return [instrument.item_ids[place] for place in sorted(places)]
