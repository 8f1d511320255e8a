"""What a study's steps mean for its analysis: the variables, the outcomes and which of them leads.

Nothing here loads the scientific stack.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from analysis.psychometrics.results.decisions import MEASURES
from analysis.psychometrics.results.effects import MAX_CELLS, MAX_VARIABLES
from analysis.psychometrics.results.experiment import SCORE
from surveys import columns
from surveys.definitions import outcomes
from surveys.definitions.study import FrozenFlow
from surveys.instruments.schema import Instrument
from surveys.models import Study
from surveys.models.studies import flow_of
from surveys.studies.history import History
from surveys.studies.setup import Setup, setup_of
from surveys.studies.trial_rows import NUMERIC


@dataclass(frozen=True)
class StudyDesign:
    history: History

    @cached_property
    def setup(self) -> Setup:
        return setup_of(self.history.study)

    @cached_property
    def flows(self) -> list[FrozenFlow]:
        """The flows of the revisions that people answered, the latest first."""
        return [flow_of(revision.pk) for revision in self.history.answered]

    @cached_property
    def has_blocks(self) -> bool:
        return any(flow.has_blocks for flow in self.flows)

    @cached_property
    def has_trials(self) -> bool:
        return any(step.count for flow in self.flows for step in flow.trials.values())

    @cached_property
    def trials_within(self) -> tuple[str, ...]:
        """The variables that any scored trials are repeated under."""
        leaves = (leaf for flow in self.flows for leaf, step in flow.trials.items() if step.count)
        return self.setup.flow.in_order({name for leaf in leaves for name in leaf.within})

    @cached_property
    def is_experiment(self) -> bool:
        """Whether it is analysed as an experiment. With only conditions and scales, its groups are simply compared."""
        chosen = self.setup.analysis.covariates or self.primary_question
        return bool(self.setup.flow.variables or self.has_blocks or self.has_trials or chosen)

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each variable's levels, in the order written. A control's name stands for its level of each."""
        flow, conditions = self.setup.flow, self.setup.conditions.values()
        controls = {
            name: [flow.between_levels(each)[name] for each in conditions] for name in flow.between_levels(None)
        }
        found = {name: (*levels, *filter(None, controls.get(name, ()))) for name, levels in flow.levels.items()}
        found[columns.CONDITION] = tuple(each.name for each in conditions)
        return {name: tuple(dict.fromkeys(levels)) for name, levels in found.items()}

    @cached_property
    def between(self) -> tuple[str, ...]:
        """The between-person variables of the model.

        The conditions are one variable where none is named, or where more are crossed than a model can take.
        """
        named, variables = tuple(self.setup.flow.between_levels(None)), self.setup.flow.levels
        if named and len(variables) <= MAX_VARIABLES and prod(len(self.levels[name]) for name in named) <= MAX_CELLS:
            return named
        return (columns.CONDITION,) * (len(self.setup.conditions) > 1)

    def flow_of_scale(self, instrument: Instrument) -> FrozenFlow:
        return flow_of(self.history.scales[instrument.name].asked_in[0].pk)

    def flow_of_question(self, key: str) -> FrozenFlow:
        return flow_of(self.history.fields[key][0][0].pk)

    @cached_property
    def numbers(self) -> list[str]:
        """The ids of the researcher's own questions that are answered with a number."""
        asked = dict.fromkeys(key for flow in self.flows for key in outcomes.numeric_questions(flow))
        return [key for key in asked if key in self.history.fields]

    @cached_property
    def primary_question(self) -> str | None:
        primary = (self.setup.primary or "").casefold()
        if primary in map(str.casefold, self.setup.flow.instruments):
            return None
        return next((key for key in outcomes.numeric_questions(self.setup.flow) if key.casefold() == primary), None)

    @cached_property
    def questions(self) -> dict[str, str]:
        """The ids of the questions that are outcomes, by their keys in the results."""
        tested = [
            key
            for key in self.numbers
            if key == self.primary_question
            or (
                key in outcomes.after_treatment(self.flow_of_question(key))
                and key not in self.setup.analysis.covariates
            )
        ]
        return {result_key(key): key for key in tested}

    @cached_property
    def side_questions(self) -> tuple[str, ...]:
        """Those outcomes that are asked once and do not lead. Most are facts about the person, such as age."""
        return tuple(
            name
            for name, key in self.questions.items()
            if key != self.primary_question and not self.flow_of_question(key).within_of[key]
        )

    @cached_property
    def rated_questions(self) -> tuple[str, ...]:
        rated = {each.id for flow in self.flows for each in flow.questions if each.is_scale}
        return tuple(name for name, key in self.questions.items() if key in rated)

    def is_outcome(self, instrument: Instrument) -> bool:
        """Whether the variables could affect this scale. They cannot if it is asked once, before any of them."""
        name = instrument.name.casefold()
        later = instrument.item_ids[0] in outcomes.after_treatment(self.flow_of_scale(instrument))
        is_covariate = name in map(str.casefold, self.setup.analysis.covariates)
        return name == (self.setup.primary or "").casefold() or (later and not is_covariate)

    def primary(self, measured: list[str]) -> str | None:
        """Which of the numeric questions and decision measures leads the report. None for the first scale."""
        if self.primary_question:
            return next(name for name, key in self.questions.items() if key == self.primary_question)
        chosen, scales = (self.setup.primary or "").casefold(), self.history.scales.values()
        if chosen in map(str.casefold, self.setup.flow.instruments):
            return None
        if chosen in MEASURES and chosen in measured:
            return chosen
        if any(self.is_outcome(each.instrument) for each in scales):
            return None
        return min(
            (name for name in measured if name not in self.side_questions),
            key=self.questions.__contains__,
            default=None,
        )

    def lacking_primary(self, measured: list[str]) -> tuple[str, ...]:
        """A notice, if the chosen decision measure is one that nobody has."""
        chosen = (self.setup.primary or "").casefold()
        named = chosen in map(str.casefold, self.setup.flow.instruments) or self.primary_question
        if named or chosen not in MEASURES or chosen in measured or not measured:
            return ()
        return (f"Nobody has the primary outcome, '{chosen}', so another leads this report.",)


def result_key(question: str) -> str:
    """The key of a question in the results: its id, marked if a score, measure or trial column has that name."""
    return f"{question} (question)" if question in (SCORE, NUMERIC, *MEASURES, *columns.TRIAL) else question


def varies_over(blocks: Sequence[Mapping[str, str]]) -> tuple[str, ...]:
    """The within-person variables of an id's blocks. What is asked on one occasion only does not vary over them."""
    return tuple(name for name in blocks[0] if len({levels[name] for levels in blocks}) > 1)


def has_results(study: Study) -> bool:
    """Whether there is a scale to score, or an outcome to test."""
    design = StudyDesign(History(study))
    return bool(design.history.scales or design.has_trials or (design.is_experiment and design.questions))
