"""A data set as CSV, a batch at a time."""

from collections.abc import Iterator

from analysis.exports.dataset import Dataset
from surveys.spreadsheets import csv_lines, inert, small_csv


def stream_csv(data: Dataset) -> Iterator[bytes]:
    yield small_csv([variable.name for variable in data.variables], [])
    texts = [place for place, variable in enumerate(data.variables) if variable.kind == "text"]
    times = [place for place, variable in enumerate(data.variables) if variable.kind == "time"]
    for batch in data.batches:
        for row in batch:
            for place in texts:
                if row[place] and isinstance(row[place], str):  # Decisions may mix options and numbers.
                    row[place] = inert(row[place])
            for place in times:
                if row[place]:
                    # Excel reads a time only without its zone, which the codebook gives.
                    row[place] = row[place].isoformat(" ", "seconds")[:19]
        yield csv_lines(batch)
