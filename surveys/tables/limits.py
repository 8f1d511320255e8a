"""The largest file that is read. Forms check the size from here, without loading pandas."""

from surveys.refusal import Refusal

MAX_BYTES = 200_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_ROW_CHARACTERS = 1_000_000
MAX_LINES = 5_000_000
"""Of a text file. A cell may have many."""
MAX_SHEETS = 100
MAX_MEMORY = 500_000_000
"""For the file and its different values."""
STATEMENT = (
    f"up to {MAX_BYTES // 1_000_000} MB, {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
    f"and {MAX_CELLS // 1_000_000} million cells"
)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The file is over the limit of {MAX_BYTES // 1_000_000} MB. Split it, or delete unused columns.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
    if columns > MAX_COLUMNS:
        raise Refusal(f"The file has more than {MAX_COLUMNS:,} columns. Delete those that are not needed.")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Refusal(f"The file has more than {MAX_CELLS:,} cells. Split it, or delete unused columns.")


def check_row(number: int, characters: int) -> None:
    if characters > MAX_ROW_CHARACTERS:
        raise Refusal(f"Row {number} has more than {MAX_ROW_CHARACTERS:,} characters. Shorten or delete its long cell.")


def check_memory(size: int) -> None:
    if size > MAX_MEMORY:
        raise Refusal(
            f"The table would take more than {MAX_MEMORY // 1_000_000} MB of memory. "
            "Split it, or delete unused columns, above all those with long or ever-different cells."
        )
