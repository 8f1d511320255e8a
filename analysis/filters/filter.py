"""A researcher's choice of responses, as an address holds it: `?is.condition=A&from.finished_at=2027-01-01`.

A response must meet every term, and any one of a term's options.
"""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.db.models import Q, QuerySet

from analysis.filters.facets import TESTS, Facet, Test, facets
from surveys.definitions.kinds.number import number_in
from surveys.models import Response, Study
from surveys.refusal import Refusal

MAX_TERMS = 20
MAX_WORDS = 200
_PREFIXES = tuple(f"{test}." for tests in TESTS.values() for test in tests)


@dataclass(frozen=True)
class Term:
    facet: Facet
    test: Test
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        self.wanted()

    @property
    def name(self) -> str:
        return f"{self.test}.{self.facet.column}"

    def wanted(self) -> Any:
        """The values as the facet takes them. Raises `Refusal` for one that it does not know."""
        facet, text = self.facet, self.values[-1]
        if facet.kind == "options":
            if unknown := [value for value in self.values if value not in facet.options]:
                raise Refusal(f"The filter asks for “{unknown[0][:100]}”, which “{facet.title}” does not have.")
            return list(self.values)
        if facet.kind == "words":
            if len(text) > MAX_WORDS:
                raise Refusal(f"A filter can look for at most {MAX_WORDS} characters.")
            return text
        try:
            return datetime.date.fromisoformat(text) if facet.kind == "dates" else number_in(text)
        except ValueError:
            example = "a date such as 2027-01-31" if facet.kind == "dates" else "a number"
            raise Refusal(f"The filter on “{facet.title}” needs {example}, not “{text[:100]}”.") from None

    def __str__(self) -> str:
        subject = "Finished" if self.facet.kind == "dates" else self.facet.title.rstrip(":")
        values = " or ".join(self.values)
        said = {"is": values, "from": f"from {values}", "to": f"up to {values}", "has": f"contains “{values}”"}
        return f"{subject}{'' if subject.endswith('?') else ':'} {said[self.test]}"


@dataclass(frozen=True)
class Filter:
    """False when it has no terms."""

    terms: tuple[Term, ...] = ()

    @classmethod
    def read(cls, study: Study, query: str, *, among_others: bool = False) -> "Filter":
        """A term that does not fit is a `Refusal`. `among_others` passes over a page's own parameters."""
        given: dict[str, dict[str, None]] = {}
        for name, value in parse_qsl(query.removeprefix("?"), keep_blank_values=True):
            if not name.startswith(_PREFIXES):
                if not among_others:
                    raise Refusal(f"“{name[:100]}” is no filter. Write one as is.condition=A, or copy it from Results.")
            elif text := value.replace("\0", "").strip():
                given.setdefault(name, {})[text] = None
        if not given:
            return cls()
        if len(given) > MAX_TERMS:
            raise Refusal(f"A filter can have at most {MAX_TERMS} terms.")
        offered, terms = facets(study), []
        for name, values in given.items():
            test: Any
            test, _, column = name.partition(".")
            if not (facet := offered.get(column)) or test not in TESTS[facet.kind]:
                raise Refusal(f"This study cannot be filtered by “{name[:100]}”. Its design may have changed.")
            terms.append(Term(facet, test, tuple(values) if test == "is" else tuple(values)[-1:]))
        return cls(tuple(terms))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __str__(self) -> str:
        return "; ".join(map(str, self.terms))

    @property
    def notice(self) -> str:
        """For whoever is handed a file and does not know how it was made."""
        return f"Filtered, so this is not everyone. {self}." if self else ""

    @property
    def query(self) -> str:
        return urlencode([(term.name, value) for term in self.terms for value in term.values])

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """By within-person variable: the levels whose blocks and trials are kept."""
        return {term.facet.column: term.values for term in self.terms if term.facet.is_within}

    def narrow(self, responses: QuerySet[Response]) -> QuerySet[Response]:
        """Those that meet the filter. A later wave goes with the person's first."""
        if not (
            met := Q(*(term.facet.match(term.test, term.wanted()) for term in self.terms if not term.facet.is_within))
        ):
            return responses
        # With a correlated subquery here, PostgreSQL expects such a cost that it spends half a second compiling.
        people = Response.objects.filter(
            met, wave=1, participant__in=responses.filter(wave__gt=1).values("participant")
        )
        return responses.filter((Q(wave=1) & met) | Q(wave__gt=1, participant__in=people.values("participant")))

    def keeps(self, levels: Mapping[str, Any]) -> bool:
        """Whether a block or a trial is kept. One that stands outside a variable's repeat is."""
        return all(levels.get(name) in (None, *kept) for name, kept in self.levels.items())

    def without_each(self) -> Iterator[tuple[Term, str]]:
        """Each term, with the query of the others."""
        for term in self.terms:
            yield term, Filter(tuple(other for other in self.terms if other is not term)).query
