"""What a study can test, lead its report with, or adjust for."""

from typing import TYPE_CHECKING

from surveys.sentences import listed

if TYPE_CHECKING:
    from surveys.definitions.study import Flow, StudyDefinition

DECISION_MEASURES = (
    *("accuracy", "first_accuracy", "agreement", "switch", "over_reliance", "under_reliance", "rair", "rsr"),
    *("error", "first_error", "weight_of_advice", "confidence", "seconds"),
)
"""Those that describe what a person did."""


def numeric_questions(flow: "Flow") -> list[str]:
    """The ids of the researcher's own questions that are answered with a number or on a scale."""
    return list(dict.fromkeys(each.id for each in flow.questions if each.is_scale or each.kind == "number"))


def after_treatment(flow: "Flow") -> set[str]:
    """The ids whose answers the variables may have changed: those asked after the first stimulus, or in blocks."""
    start = next((place for place, leaf in enumerate(flow.leaves) if not leaf.step.ask), 0)
    pages = [leaf.step.ask for place, leaf in enumerate(flow.leaves) if place >= start or leaf.within]
    return {key for page in flow.questionnaires if page in pages for key in page.answer_ids}


def possible_covariates(flow: "Flow") -> list[str]:
    """The instruments and numeric questions that are asked once."""
    scales = [name for name, each in flow.instruments.items() if not flow.within_of[each.item_ids[0]]]
    return scales + [key for key in numeric_questions(flow) if not flow.within_of[key]]


def possible_primaries(flow: "Flow") -> list[str]:
    return [*flow.instruments, *numeric_questions(flow), *(DECISION_MEASURES if flow.trials else ())]


def check(study: "StudyDefinition") -> None:
    primary = (study.primary or "").casefold()
    if primary and primary not in map(str.casefold, possible_primaries(study)):
        raise ValueError(
            f"primary: this study does not ask an instrument called '{study.primary}', "
            "and has no such numeric question or decision measure"
            + (f"; choose from {listed(names, 20)}" if (names := possible_primaries(study)) else "")
        )
    for name in study.analysis.covariates:
        if name not in possible_covariates(study):
            raise ValueError(f"the covariate '{name}' must be an instrument or a numeric question that is asked once")
        if name.casefold() == primary:
            raise ValueError(f"'{name}' cannot be both the primary outcome and a covariate")
