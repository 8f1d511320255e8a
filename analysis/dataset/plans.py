"""What a study's analysis settings mean for its design: which groups can be compared, and how."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from analysis.psychometrics.plan import DEFAULT_SEED, Plan
from surveys import columns
from surveys.definitions.kinds.choice import SingleChoice
from surveys.definitions.settings import Analysis
from surveys.models import Study
from surveys.models.studies import flow_of
from surveys.studies.history import History
from surveys.studies.setup import setup_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Division:
    """A way of dividing people into groups."""

    column: str
    title: str
    groups: tuple[str, ...]

    @property
    def is_question(self) -> bool:
        return self.column not in columns.RESERVED


def divisions(study: Study) -> dict[str, Division]:
    """Those that have at least two groups, by column, the default first."""
    setup = setup_of(study)
    polarities = {condition.polarity for condition in setup.conditions.values()}
    history = History(study)
    languages = (code for revision in history.answered for code in flow_of(revision.pk).languages)
    found = [
        Division(columns.POLARITY, "Polarity", tuple(side for side in ("positive", "negative") if side in polarities)),
        Division(columns.CONDITION, "Condition", tuple(row.name for row in setup.conditions.values())),
        Division(columns.GROUP, "Stakeholder group", tuple(row.name for row in setup.groups.values())),
        Division(columns.LANGUAGE, "Language", tuple(dict.fromkeys(languages))),
        *_by_question(history),
    ]
    return {division.column: division for division in found if len(division.groups) > 1}


def _by_question(history: History) -> Iterator[Division]:
    for key, forms in history.fields.items():
        if isinstance(field := forms[0][1], SingleChoice) and history.blocks_of(key) == [{}]:
            yield Division(key, field.plain_text, history.options_of(key))


def compared(
    study: Study, settings: Analysis, frame: "pd.DataFrame | None" = None
) -> tuple[Division | None, tuple[str, ...]]:
    """The division to compare by, and the groups chosen from it in order, or none for all.

    A choice that the design no longer offers gives way to the default. Neither a question nor the language is ever
    the default, and given the responses, nor is a division that they lack: an imported file may have groups but no
    conditions.
    """
    offered = divisions(study)
    defaults = [each for each in offered.values() if not each.is_question and each.column != columns.LANGUAGE]
    answered = [each for each in defaults if frame is not None and frame[each.column].notna().any()]
    default = next(iter(answered or defaults), None)
    division = default if settings.compare == columns.POLARITY else offered.get(settings.compare, default)
    chosen = tuple(dict.fromkeys(name for name in settings.contrast if division and name in division.groups))
    return division, chosen if len(chosen) > 1 else ()


def plan_of(settings: Analysis, column: str | None, chosen: tuple[str, ...], *, multilingual: bool = False) -> Plan:
    """The main instrument's plan."""
    default_contrast = ("positive", "negative") if column == columns.POLARITY else None
    return Plan(
        group=column,
        contrast=(chosen[0], chosen[1]) if len(chosen) == 2 else default_contrast,
        breakdowns=(columns.CONDITION, columns.GROUP, *[columns.LANGUAGE] * multilingual),
        factor_weights=settings.factor_weights,
        factors=settings.factors,
        polychoric_efa=settings.polychoric_efa,
        seed=DEFAULT_SEED if settings.seed is None else settings.seed,
        model=settings.model,
        signed_rank=settings.signed_rank,
    )
