"""The researcher's part in deriving a scale: its settings, and the instrument as it is published."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from analysis.models.development import Development
from analysis.psychometrics.plan import DEFAULT_SEED, Choices, Seed
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.development import Derivation
from analysis.reports.source import Source
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.records import Definition, first_repeat
from surveys.refusal import Refusal
from surveys.studies import history

FEWEST_ITEMS = 3


class Names(Definition):
    """What the researcher last called the instrument and, by item id, each item's factor."""

    instrument: str = ""
    factor_of: dict[str, str] = {}


class DerivationSettings(Definition):
    seed: Seed = DEFAULT_SEED
    factors: Annotated[int, Field(ge=1, le=50)] | None = None
    choices: Choices = Choices()
    names: Names = Names()


def pools(study: Study) -> dict[str, Instrument]:
    """The instruments that a scale could be derived from, by name."""
    scales = history.instruments(study).items()
    return {name: pool for name, pool in scales if len(pool.items) >= FEWEST_ITEMS and not pool.sample}


def is_expected(study: Study) -> bool:
    """Whether to show the Derive tab.

    A study of published scales seldom derives another, so it has the tab only once someone has tried.
    """
    return (
        bool(pools(study).keys() - catalogue.names())
        or study.developments.filter(kind=Development.Kind.DERIVATION).exists()
    )


def publishable(source: Source) -> Derivation | None:
    found = source.scales[0].results.derivation
    return found if isinstance(found, Derivation) and not isinstance(found.instrument, Skipped) else None


def named(source: Source, name: str, factor_names: Mapping[str, str]) -> Instrument:
    """The derived instrument under the researcher's names, with a note of where its weights came from."""
    if not (found := publishable(source)):
        raise Refusal("This derivation gave no instrument. Change its settings, and derive again.")
    if repeated := first_repeat(list(factor_names.values())):
        raise Refusal(f"Two factors are named '{repeated}'. Give each its own name.")
    assert isinstance(found.instrument, Instrument)
    data, scoring = found.instrument.to_data(), found.instrument.scoring
    people = f"{found.explored + found.confirmed:,} {'simulated ' * source.cover.simulated}responses"
    seed = source.scales[0].results.plan.seed
    changes = {
        "name": name,
        "title": name,
        "note": f"Derived from {people} to “{source.cover.title}”, with seed {seed}.",
        "items": [item | {"factor": factor_names[item["factor"]]} for item in data["items"]],
        "scoring": {
            "method": scoring.method,
            "lower_is_better": scoring.lower_is_better,
            "factor_weights": {factor_names[factor]: weight for factor, weight in scoring.factor_weights.items()},
        },
    }
    return Instrument.parse(data | changes)
