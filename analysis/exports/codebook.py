"""What each column of the data means."""

from analysis.exports.formats.sav import spss_names
from analysis.exports.variables import Variable
from surveys.columns import SEPARATOR

HEADER = ("variable", "label", "type", "values", "note", "spss_name")
_TYPES = {"text": "text", "integer": "whole number", "number": "number", "time": "date and time"}


def codebook(variables: list[Variable]) -> list[list[str]]:
    """A row per variable, under `HEADER`."""
    return [
        [variable.name, variable.label, _TYPES[variable.kind], _values(variable), variable.note, spss_name]
        for variable, spss_name in zip(variables, spss_names(variables), strict=True)
    ]


def _values(variable: Variable) -> str:
    return SEPARATOR.join(variable.options or [f"{point} = {text}" for point, text in variable.points.items()])
