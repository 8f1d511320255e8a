"""Storing a table of cases, as a CSV that names the images beside it.

Each file is named after its content and never changes. So a revision keeps the cases that it showed, and storing a
table again changes nothing.
"""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from surveys import confined
from surveys.definitions import dealing
from surveys.definitions.cases import MAX_ROWS, Cases, column_name, fault, is_image
from surveys.definitions.steps import all_steps
from surveys.definitions.study import StudyDefinition
from surveys.definitions.trials import MAX_TRIALS
from surveys.models import Team
from surveys.refusal import Refusal
from surveys.spreadsheets import small_csv
from surveys.studies import uploads
from surveys.studies.images import cleaned
from surveys.tables.words import quoted, tidy

MAX_MEGABYTES = 50
MAX_CELLS = 2_000_000
MAX_IMAGE_MEGABYTES = 2_000
"""Of all a table's images together."""
MAX_ZIP_LISTING = 10_000_000
"""The bytes of a ZIP's list of its files, enough for 50,000."""

Images = Callable[[str], IO[bytes]]
"""Opens the image that a cell names. Raises `Refusal` if there is none."""


class Sheet:
    """A table as it was sent. Making one checks every row, and stores nothing."""

    def __init__(self, file: IO[bytes]) -> None:
        from surveys.tables.files import read_sheets  # Participants' requests need none of its libraries.

        if len(content := file.read(MAX_MEGABYTES * 1_000_000 + 1)) > MAX_MEGABYTES * 1_000_000:
            raise Refusal(f"The table is over the limit of {MAX_MEGABYTES} MB.")
        # Of a workbook's sheets or a text's separators, the first whose header names the cases.
        sheets = [sheet for sheet in read_sheets(content) if any(map(any, sheet.head))]
        if not sheets:
            raise Refusal("The file is empty.")
        headers = ((each, place) for each in sheets for place, row in enumerate(each.head) if _is_header(row))
        sheet, above = next(headers, (sheets[0], 0))
        # A title above the header is emptied, not dropped, so that messages give the file's own row numbers.
        self.grid = [row if place >= above else [] for place, row in enumerate(_tidied(sheet.rows()))]
        self.cases = Cases(self.grid)

    def stage(self, team: Team, images: Images) -> str:
        """Check the images, and store them and the table provisionally, until `uploads.keep`.

        Returns the table's name.
        """
        owned, last = uploads.team_files(team) if self.cases.images else (), self.cases.rows[-1].row
        names = {name: name for name in self.cases.images if f"{uploads.FOLDER}/{name}" in owned}
        grid, room = [list(row) for row in self.grid[:last]], MAX_IMAGE_MEGABYTES * 1_000_000
        with TemporaryDirectory() as folder, confined.Process() as process:
            for case in self.cases.rows:
                for column, name in case.cells.items():
                    if is_image(column):
                        if name not in names:
                            image, ending = _vetted(images, name, case.row, column, process)
                            names[name] = _write(team, Path(folder), image, ending)
                            if (room := room - len(image)) < 0:
                                raise Refusal(f"The images come to over {MAX_IMAGE_MEGABYTES:,} MB. Save smaller ones.")
                        grid[case.row - 1][self.cases.columns.index(column)] = names[name]
            table = _write(team, Path(folder), small_csv(grid[0], grid[1:]), ".csv")
            uploads.stage_vetted(Path(folder).iterdir())
        return f"{uploads.FOLDER}/{table}"


def _is_header(row: Sequence[str]) -> bool:
    names = [column_name(cell) for cell in row if cell]
    return "case" in names and len(names) > 1


def _tidied(rows: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    cells = characters = 0
    # A spreadsheet can write a million empty rows after the last case.
    for row in islice(rows, 11 * MAX_ROWS):
        if not any(row):
            yield []
            continue
        cells, characters = cells + len(row), characters + sum(map(len, row))
        if cells > MAX_CELLS or characters > MAX_MEGABYTES * 1_000_000:
            raise Refusal(f"The table has more than {MAX_CELLS:,} cells or {MAX_MEGABYTES} MB of text.")
        yield [tidy(cell.replace("\r\n", "\n")) for cell in row]


def _vetted(images: Images, name: str, row: int, column: str, process: confined.Process) -> tuple[bytes, str]:
    try:
        with images(name) as file:
            content = file.read(uploads.MAX_MEGABYTES["image"] * 1_000_000 + 1)
        uploads.check_size("image", len(content))
        return cleaned(content, process)
    except Refusal as refusal:
        raise fault(row, column, f"{quoted(name)} cannot be used. {refusal}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise fault(row, column, f"{quoted(name)} cannot be read. It may be damaged, or have a password.") from None


def _write(team: Team, folder: Path, content: bytes, ending: str) -> str:
    """The team is part of the name, since a file goes when its team no longer shows it."""
    name = sha256(f"{team.pk} ".encode() + content).hexdigest()[:32] + ending
    (folder / name).write_bytes(content)
    return name


def no_images(_name: str) -> IO[bytes]:
    raise Refusal("Upload a ZIP of the images together with the table.")


def images_in_folder(folder: Path) -> Images:
    def open_image(name: str) -> IO[bytes]:
        path = (folder / name.replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            raise Refusal(f"It is not in the folder '{folder}'.")
        return path.open("rb")

    return open_image


@contextmanager
def images_in_zip(file: Path | IO[bytes]) -> Iterator[Images]:
    """Find the images of a ZIP by name. A cell can give an image's path in the archive, or only the end of it."""
    try:
        _check_listing(file)
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise Refusal("The images are not in a ZIP file that can be read.") from None
    by_name = defaultdict(list)
    for member in archive.infolist():
        path = _path(member.filename)
        by_name[path.name].append((path, member))

    def open_image(name: str) -> IO[bytes]:
        wanted = _path(name)
        found = {path: each for path, each in by_name[wanted.name] if path.parts[-len(wanted.parts) :] == wanted.parts}
        if wanted not in found and len(found) != 1:
            raise Refusal("The ZIP has several of that name, so give its folder." if found else "It is not in the ZIP.")
        member = found.get(wanted) or found.popitem()[1]
        # With the other methods, Python unpacks a whole file however little of it is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("The ZIP is compressed in an unusual way. Make it again with the ordinary method, Deflate.")
        return archive.open(member)

    with archive:
        yield open_image


def _check_listing(file: Path | IO[bytes]) -> None:
    """`ZipFile` reads the whole list at once, and has no public way to tell its size first."""
    with file.open("rb") if isinstance(file, Path) else nullcontext(file) as opened:
        end = zipfile._EndRecData(opened)  # type: ignore[attr-defined]
    if end and end[zipfile._ECD_SIZE] > MAX_ZIP_LISTING:  # type: ignore[attr-defined]
        raise Refusal("The ZIP holds too many files. Leave out those that the table does not name.")


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(tidy(name).replace("\\", "/").casefold())


def with_counts(definition: StudyDefinition, tables: dealing.Tables = uploads.cases_in) -> StudyDefinition:
    """The study with a number wherever a step leaves the count to its table."""
    if all(None not in (step.count, step.practice) for step in definition.trials.values()):
        return definition
    data, sizes = definition.to_data(), dealing.sizes_of(definition, tables)
    written = (step["trials"] for step in all_steps(data["steps"]) if "trials" in step)
    for own, (leaf, step) in zip(written, definition.trials.items(), strict=True):
        if None in (step.count, step.practice):
            if sizes[leaf] > MAX_TRIALS:
                raise Refusal(f"Give the trials a count: a person may have {MAX_TRIALS}, and the table has more.")
            own["count" if step.count is None else "practice"] = sizes[leaf] - step.size
    return StudyDefinition.parse(data)


def misfits(definition: StudyDefinition) -> list[str]:
    try:
        dealing.check(definition, uploads.cases_in)
    except Refusal as refusal:
        return [f"The cases do not fit the study. {refusal}"]
    return []


def check_new(definition: StudyDefinition, sheets: Mapping[str, Sheet]) -> None:
    """Refuses tables that do not fit the study. `sheets` are those not stored yet, by the names that its steps give."""

    def tables(name: str) -> Cases:
        return sheets[name].cases if name in sheets else uploads.cases_in(name)

    dealing.check(with_counts(definition, tables), tables)
