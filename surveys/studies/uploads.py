"""The images, videos, captions and tables of cases that steps show."""

import csv
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import dropwhile
from mmap import mmap
from pathlib import Path
from tempfile import TemporaryFile

import filetype
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from surveys import confined
from surveys.definitions.cases import Cases
from surveys.models import Revision, Team
from surveys.models.studies import stimulus_path
from surveys.refusal import Refusal
from surveys.studies import images, video
from surveys.tables.words import tidy

FOLDER = "stimuli"
MAX_MEGABYTES = {"image": 20, "video": 500, "captions": 1}
TO_ADD = "[Add the {} here.]"
"""Stands in a stimulus's text for a file that did not come with its study file."""
STAGED_SECONDS = 24 * 3600
_ENDINGS = {"image": "png|jpeg|gif|webp", "video": "mp4", "captions": "vtt", "cases": "csv"}
_TIME = r"(?:(\d{1,3}):)?(\d\d:\d\d)[.,](\d{3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(.*)")


def vet(kind: str, upload: File) -> File:
    """The `image`, `video` or `captions` file as it should be stored: named by its content, and without metadata."""
    check_size(kind, upload.size)
    upload.seek(0)
    return {"image": _image, "video": _video, "captions": _captions}[kind](upload)


def check_size(kind: str, size: int) -> None:
    if size > MAX_MEGABYTES[kind] * 1_000_000:
        raise Refusal(f"The {kind} file is over the limit of {MAX_MEGABYTES[kind]} MB. Save a smaller one.")


def _image(upload: File) -> File:
    with confined.Process() as process:
        content, ending = images.cleaned(upload.read(), process)
    return ContentFile(content, f"image{ending}")


def _video(upload: File) -> File:
    if filetype.guess_extension(upload.read(8192)) not in ("mp4", "m4v"):
        raise Refusal(f"Only MP4 video plays on every phone, and this is something else. {video.FIX}")
    upload.seek(0)
    copy = TemporaryFile()  # noqa: SIM115 (the caller reads it)
    shutil.copyfileobj(upload, copy)
    copy.flush()
    with mmap(copy.fileno(), 0) as data:
        video.prepare(data)
    copy.seek(0)
    return File(copy, "video.mp4")


def _captions(upload: File) -> File:
    """WebVTT, from WebVTT or SRT. Only the cues are kept, since a title or a note could name the condition."""
    try:
        text = "\n".join(line.strip() for line in upload.read().decode("utf-8-sig").splitlines())
    except UnicodeDecodeError:
        raise Refusal("These captions are not UTF-8 text. Save them as WebVTT or SRT, in UTF-8.") from None
    cues = []
    for block in re.split(r"\n{2,}", text):
        lines = list(dropwhile(lambda line: "-->" not in line, block.splitlines()))
        if lines:
            cues.append("\n".join(_timing(line) if "-->" in line else line for line in lines))
    if not cues:
        raise Refusal("This file has no timed captions. Save them as WebVTT or SRT, in UTF-8.")
    return ContentFile("\n\n".join(["WEBVTT", *cues]).encode() + b"\n", "captions.vtt")


def _timing(line: str) -> str:
    if not (found := _TIMING.fullmatch(line)):
        raise Refusal(f"The caption time '{line[:60]}' cannot be read. Write it as 00:00:01.000 --> 00:00:04.000.")
    *times, placing = found.groups("0")
    return "{:0>2}:{}.{} --> {:0>2}:{}.{}".format(*times) + placing


def stage(kind: str, upload: File) -> str:
    """Vet an upload, and set it aside under the name that it will have once `keep` is called.

    The slow part is then over before the study is locked, and a form that is shown again still has its files.
    """
    with vet(kind, upload) as vetted:
        name = stimulus_path(None, vetted.name or "")
        default_storage.save(f"staged/{name}", vetted)
    _clear_old_staged()
    return name


def stage_vetted(files: Iterable[Path]) -> None:
    """Set aside files that are named after their content already."""
    for path in files:
        with path.open("rb") as content:
            whole = default_storage.save(f"staged/{stimulus_path(None, '')}", File(content))
        Path(default_storage.path(whole)).replace(_staged(f"{FOLDER}/{path.name}"))
    _clear_old_staged()


def _clear_old_staged() -> None:
    for path in _staged(FOLDER).iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - STAGED_SECONDS:
                path.unlink()


def _staged(name: str) -> Path:
    return Path(default_storage.path(f"staged/{name}"))


def is_staged(kind: str, name: str) -> bool:
    return bool(re.fullmatch(rf"stimuli/[0-9a-f]{{32}}\.({_ENDINGS[kind]})", name)) and _staged(name).exists()


@lru_cache(maxsize=64)
def cases_in(name: str) -> Cases:
    """Read a table of cases, stored or staged. Its name is a digest of its content, so it can be cached."""
    for path in (Path(default_storage.path(name)), _staged(name)):
        with suppress(FileNotFoundError), path.open(encoding="utf-8-sig", newline="") as file:
            return Cases([*map(tidy, row)] for row in csv.reader(file))
    raise Refusal(f"The table of cases '{name}' is missing from the data folder. Upload it again.")


def with_images(names: Iterable[str]) -> set[str]:
    """These files, and the images that any table of cases among them shows."""
    found = set(names)
    for name in [name for name in found if name.endswith(".csv")]:
        # A study whose table has been lost must stay open to the edit that replaces it.
        with suppress(Refusal):
            found |= {f"{FOLDER}/{image}" for image in cases_in(name).images}
    return found


def keep(names: Iterable[str]) -> None:
    """Move whichever of these files are staged into place."""
    for name in with_images(names):
        if _staged(name).exists():
            place = Path(default_storage.path(name))
            place.parent.mkdir(exist_ok=True)
            _staged(name).replace(place)


def files_of(revisions: Iterable[Revision]) -> set[str]:
    return with_images(name for revision in revisions for name in revision.flow.files)


def team_files(team: Team) -> set[str]:
    return files_of(Revision.objects.filter(study__team=team).only("pk"))


def discard_unused(team: Team, names: set[str]) -> None:
    """Delete those of the files that no revision shows. Duplicated studies share their files."""
    for name in with_images(names) - team_files(team):
        transaction.on_commit(partial(default_storage.delete, name))
