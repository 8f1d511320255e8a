"""The data as an SPSS file, with variable and value labels."""

import errno
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from analysis.exports.dataset import Dataset, Progress
from analysis.exports.variables import Variable, free_name

# SPSS's limits are in bytes.
NAME_BYTES, LABEL_BYTES, VALUE_LABEL_BYTES, FILE_LABEL_BYTES = 64, 255, 120, 64
_KEYWORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_FORMATS = {"integer": "F8.0", "number": "F12.4"}


def spss_names(variables: list[Variable]) -> list[str]:
    """A name that SPSS accepts for each variable. Those that it accepts as they are come first, and never change."""
    taken = set(_KEYWORDS)
    names = sorted((variable.name for variable in variables), key=lambda name: _legal(name) != name)
    given = {name: free_name(_candidates(_legal(name)), taken) for name in names}
    return [given[variable.name] for variable in variables]


def _legal(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_.]+", "_", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))
    name = name.strip("_.")
    return (name if name[:1].isalpha() else f"v{name}")[:NAME_BYTES].rstrip("_.")


def _candidates(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name[: NAME_BYTES - 6]}_{number}" for number in count(2))


def write_sav(data: Dataset, path: Path, progress: Progress) -> None:
    """Write the data as an SPSS file.

    Single-choice answers become numbers with value labels, as SPSS's procedures want them.
    """
    # Both load the scientific stack, which a web process that only lists names must not pay for.
    import pandas as pd
    import pyreadstat

    named = dict(zip(spss_names(data.variables), data.variables, strict=True))

    def frame(rows: list[list[Any]]) -> pd.DataFrame:
        cells = dict(zip(named, zip(*rows, strict=True) if rows else [()] * len(named), strict=True))
        named.update({name: _with_options(named[name], column) for name, column in cells.items()})
        return pd.DataFrame({name: _series(named[name], column) for name, column in cells.items()})

    whole = pd.concat([*map(frame, data.batches)] or [frame([])], ignore_index=True)
    progress("Writing the SPSS file", 0, 1)
    try:
        pyreadstat.write_sav(
            whole,
            path,
            file_label=_clipped(data.notice or data.title, FILE_LABEL_BYTES),
            column_labels=[_clipped(_label(name, variable), LABEL_BYTES) for name, variable in named.items()],
            variable_value_labels={name: labels for name, each in named.items() if (labels := _value_labels(each))},
            variable_measure={name: _measure(variable) for name, variable in named.items()},
            variable_format={name: form for name, each in named.items() if (form := _format(each))},
            row_compress=True,
        )
        # pyreadstat misses most writes that fail, so the file is read back.
        is_whole = len(pyreadstat.read_sav(path, usecols=list(named)[:1])[0]) == len(whole)
    except pyreadstat.ReadstatError as error:
        raise OSError(errno.EIO, f"{error}, so the disk may be full") from error
    if not is_whole:
        raise OSError(errno.EIO, "It was cut short, so the disk may be full")


def _with_options(variable: Variable, cells: tuple[Any, ...]) -> Variable:
    """An imported response may hold an option that only the study it came from offered."""
    if not variable.options:
        return variable
    return replace(variable, options=tuple(dict.fromkeys([*variable.options, *filter(None, cells)])))


def _series(variable: Variable, cells: tuple[Any, ...]) -> Any:
    import pandas as pd

    if variable.options:
        codes = {option: code for code, option in enumerate(variable.options, 1)}
        return pd.Series([codes[cell] if cell else None for cell in cells], dtype=float)
    if variable.kind == "time":
        return pd.Series([cell and cell.replace(tzinfo=None, microsecond=0) for cell in cells], dtype="datetime64[ns]")
    if variable.kind == "text":
        return pd.Series(["" if cell is None else str(cell) for cell in cells], dtype=object)
    return pd.Series(cells, dtype=float)


def _label(name: str, variable: Variable) -> str:
    return variable.label if name == variable.name else f"{variable.name}: {variable.label}"


def _value_labels(variable: Variable) -> dict[float, str]:
    labels = variable.points or dict(enumerate(variable.options, 1))
    return {float(code): _clipped(text, VALUE_LABEL_BYTES) for code, text in labels.items()}


def _measure(variable: Variable) -> str:
    return {"text": "nominal", "integer": "ordinal"}.get(variable.kind, "scale")


def _format(variable: Variable) -> str | None:
    return _FORMATS.get("integer" if variable.options else variable.kind)


def _clipped(text: str, size: int) -> str:
    return " ".join(text.split()).encode()[:size].decode(errors="ignore")
