"""The AI systems being rated, so that releases can be compared."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import combinations
from math import inf

from django.db import models
from django.utils import timezone

from surveys.models.teams import Team, TeamOwned

_NUMBERED = re.compile(r"(\D*)(\d+(?:[._-]\d+)*)")


class System(TeamOwned):
    team = models.ForeignKey(Team, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_system_per_name")]

    def __str__(self) -> str:
        return self.name


class SystemVersion(TeamOwned):
    team_path = "system__team"

    system = models.ForeignKey(System, models.CASCADE, related_name="versions")
    name = models.CharField("version", max_length=100)
    released_on = models.DateField(default=timezone.localdate, help_text="Versions are compared in this order.")
    place_in_day = models.PositiveSmallIntegerField(null=True, editable=False)
    """The team's answer to which came first, among versions of one day whose numbers do not tell."""

    class Meta:
        ordering = ["released_on", "pk"]
        constraints = [models.UniqueConstraint(fields=["system", "name"], name="one_version_per_name")]

    def __str__(self) -> str:
        return f"{self.system} {self.name}"

    @property
    def release_key(self) -> tuple[date, float, tuple[int, ...], int]:
        """Sorts the earlier version first: by release date, then the team's answer, then version number."""
        return self.released_on, self.place_in_day or inf, _numbered(self.name)[1], self.pk

    def has_known_order(self, other: "SystemVersion") -> bool:
        """Whether anything says which of the two came first. If not, report no change between them."""
        if self.released_on != other.released_on:
            return True
        if self.place_in_day or other.place_in_day:
            return bool(self.place_in_day and other.place_in_day)
        (word, number), (other_word, other_number) = _numbered(self.name), _numbered(other.name)
        return bool(number and other_number) and word == other_word and number != other_number


def in_release_order(versions: Iterable[SystemVersion]) -> list[SystemVersion]:
    """The earliest first. The database cannot give this order, in which 1.10 follows 1.9."""
    return sorted(versions, key=lambda version: version.release_key)


def is_in_known_order(versions: Iterable[SystemVersion]) -> bool:
    return all(a.has_known_order(b) for a, b in combinations(versions, 2))


def _numbered(name: str) -> tuple[str, tuple[int, ...]]:
    """The words before a name's first number, and that number's parts: ("model", (2, 1)) for "Model v2.1.0"."""
    if not (found := _NUMBERED.match(name.casefold())):
        return name, ()
    parts = [int(part) for part in re.findall(r"\d+", found[2])]
    while len(parts) > 1 and not parts[-1]:
        parts.pop()
    return re.sub(r"\bv(ersion)?\b|[\W_]", "", found[1]), tuple(parts)
