"""The one way to do background work.

Register a function with `kind`, and `ask` for it by name in the transaction that makes it necessary.
"""

from surveys.jobs.asking import ask, ask_if_changed, end_pauses, state_of
from surveys.jobs.kinds import kind
from surveys.jobs.leases import Lease, LeaseLost
from surveys.jobs.running import TryAgain, catch_up, do_if_ready, finish, take

__all__ = [
    "Lease",
    "LeaseLost",
    "TryAgain",
    "ask",
    "ask_if_changed",
    "catch_up",
    "do_if_ready",
    "end_pauses",
    "finish",
    "kind",
    "state_of",
    "take",
]
