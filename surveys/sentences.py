"""Counts and lists as they stand in a sentence."""

from collections.abc import Sequence


def counted(amount: int, one: str, several: str = "") -> str:
    return f"{amount:,} {one if amount == 1 else several or one + 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def in_quotes(names: Sequence[str]) -> str:
    """Names for a sentence: 'a', 'b' and 'c'."""
    return listed([f"'{name}'" for name in names])
