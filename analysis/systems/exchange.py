"""The operator's file of benchmark entries: a row per system and instrument, with a column per dimension."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction

from analysis.models import BenchmarkEntry
from analysis.reports.subtraction import SMALLEST_GROUP
from analysis.systems.benchmark import entries
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.instruments.scoring import Formula, formulas
from surveys.refusal import Refusal
from surveys.spreadsheets import small_csv
from surveys.tables.files import Source, read_bytes
from surveys.tables.words import folded, one_line, quoted

MAX_BYTES = 5_000_000
MAX_ENTRIES = 20_000
SYSTEM, INSTRUMENT, PEOPLE, OVERALL = "system", "instrument", "n", "overall"
ROUNDING = 0.051
"""How far a score printed to one decimal can lie from the mean of its dimensions."""


@dataclass(frozen=True)
class Imported:
    added: int
    updated: int
    contributions: int

    def __str__(self) -> str:
        kept = f" Left {self.contributions:,} as they are, since they belong to teams here." * bool(self.contributions)
        return f"Entries added: {self.added:,}. Entries replaced: {self.updated:,}.{kept}"


def export_entries() -> bytes:
    rows = list(entries())
    factors = _dimensions(sorted({entry.instrument for entry in rows} or {"xeq"}))
    cells = ([each.name, each.instrument, each.people, each.overall, *map(each.factors.get, factors)] for each in rows)
    return small_csv([SYSTEM, INSTRUMENT, PEOPLE, OVERALL, *factors], cells)


def _dimensions(names: list[str]) -> list[str]:
    return list(dict.fromkeys(factor for name in names for factor in catalogue.builtin(name).factors))


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"A file of entries may be at most {MAX_BYTES // 1_000_000} MB. Split it.")


def import_entries(source: Source) -> Imported:
    """Add the file's systems, or replace those of the same name. One bad row and nothing changes."""
    found = _read(source)
    with transaction.atomic():
        rows = BenchmarkEntry.objects.values_list("instrument", "folded_name", "contributed")
        known = {(instrument, name): contributed for instrument, name, contributed in rows}
        own = [entry for key, entry in found.items() if not known.get(key)]
        BenchmarkEntry.objects.bulk_create(
            own,
            update_conflicts=True,
            unique_fields=["instrument", "folded_name"],
            update_fields=["name", "people", "overall", "factors", "updated_at"],
        )
    added = len(found.keys() - known.keys())
    return Imported(added, len(own) - added, len(found) - len(own))


def _read(source: Source) -> dict[tuple[str, str], BenchmarkEntry]:
    from surveys.tables.table import read_table  # It loads pandas, which exporting from a web process must not.

    content = read_bytes(source)
    check_size(len(content))
    table = read_table(content, [SYSTEM, INSTRUMENT], [PEOPLE, OVERALL, *_dimensions(catalogue.names())])
    if not 0 < len(table) <= MAX_ENTRIES:
        raise Refusal(f"The file has {len(table):,} entries. Give from 1 to {MAX_ENTRIES:,}, a row for each system.")
    found: dict[tuple[str, str], tuple[int, BenchmarkEntry]] = {}
    for row, cells in table.to_dict("index").items():
        try:
            entry = _entry(cells)
        except Refusal as refusal:
            raise Refusal(f"Row {row}: {refusal}") from None
        first, same = found.setdefault((entry.instrument, entry.folded_name), (row, entry))
        if (same.overall, same.factors) != (entry.overall, entry.factors):
            raise Refusal(f"Rows {first} and {row} both score {quoted(entry.name)}. A system counts once: delete one.")
    return {key: entry for key, (_, entry) in found.items()}


def _entry(cells: Mapping[str, str]) -> BenchmarkEntry:
    name, wanted = one_line(cells[SYSTEM]), folded(cells[INSTRUMENT])
    if not 0 < len(name) <= 100:
        raise Refusal("the system needs a name of at most 100 characters.")
    if wanted not in catalogue.names():
        fault = f"{quoted(cells[INSTRUMENT])} is not" if wanted else f"{quoted(name)} needs"
        raise Refusal(f"{fault} one of the instruments {', '.join(catalogue.names())}.")
    instrument = catalogue.builtin(wanted)
    factors = {factor: _score(cells, factor, formula) for factor, formula in formulas(instrument).factors.items()}
    return BenchmarkEntry(
        instrument=instrument.name,
        name=name,
        folded_name=folded(name),
        people=_people(cells.get(PEOPLE, "")),
        overall=_overall(cells, instrument, factors),
        factors=factors,
    )


def _overall(cells: Mapping[str, str], instrument: Instrument, factors: Mapping[str, float]) -> float:
    formula = formulas(instrument).system
    if instrument.scoring.method != "factor_mean":
        return _score(cells, OVERALL, formula)
    mean = sum(factors.values()) / len(factors)
    if cells.get(OVERALL) and abs(_score(cells, OVERALL, formula) - mean) > ROUNDING:
        raise Refusal(
            f"the overall score {cells[OVERALL]} is not the mean of the dimensions, {mean:.2f}. "
            "The benchmark weights them equally: correct it, or leave it empty."
        )
    return mean


def _score(cells: Mapping[str, str], column: str, formula: Formula) -> float:
    span = f"a mean from {formula.low:g} to {formula.high:g}"
    if not (text := cells.get(column)):
        raise Refusal(f"there is no score under '{column}'. Give {span}.")
    with suppress(ValueError):
        if formula.low <= (score := float(text.replace(",", "."))) <= formula.high:
            return score
    raise Refusal(f"{quoted(text)} under '{column}' is not {span}.")


def _people(text: str) -> int | None:
    if not text:
        return None
    # A count is whole, so three digits after a point or comma are thousands.
    whole = re.fullmatch(r"\+?(\d{1,9}|\d{1,3}(?:[,.' ]\d{3}){1,2})(?:[.,]00?)?", folded(text))
    if not whole or (people := int(re.sub(r"\D", "", whole[1]))) < SMALLEST_GROUP:
        raise Refusal(f"{quoted(text)} under '{PEOPLE}' is not a number of people, from {SMALLEST_GROUP} up.")
    return people
