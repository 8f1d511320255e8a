"""Writing a command's output so that it is either whole or not there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from surveys.refusal import Refusal


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder '{path.parent}' to write '{path.name}' in. Create it, or choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft in a scratch folder on the same disk. It becomes `path` only if the block ends well."""
    check_folder(path)
    try:
        with TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
            yield (draft := Path(scratch, "draft"))
            with draft.open("rb+") as file:
                os.fsync(file.fileno())  # Some disks say only now that they are full.
            if path.is_file():
                shutil.copymode(path, draft)  # A file that was private stays so.
            draft.replace(path)
    except OSError as error:
        raise Refusal(f"'{path}' cannot be written: {(error.strerror or 'unknown cause').lower()}.") from None
