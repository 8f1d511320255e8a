"""The largest file that is read. Forms check the size from here, without loading pandas."""

from surveys.refusal import Refusal

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
STATEMENT = (
    f"up to {MAX_BYTES // 1_000_000} MB ({MAX_UNPACKED_BYTES // 1_000_000} MB unpacked), {MAX_ROWS:,} rows, "
    f"{MAX_COLUMNS:,} columns and {MAX_CELLS // 1_000_000} million cells"
)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The file is over the limit of {MAX_BYTES // 1_000_000} MB. Split it, or delete unused columns.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Refusal(f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 1_000_000} MB. Save the answers as CSV.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
    if columns > MAX_COLUMNS:
        raise Refusal(f"The file has more than {MAX_COLUMNS:,} columns. Delete those that are not needed.")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Refusal(f"The file has more than {MAX_CELLS:,} cells. Split it, or delete unused columns.")
