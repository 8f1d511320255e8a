"""Checking that an MP4 file plays on phones, and blanking its tags, without decoding it.

An MP4 file is a tree of boxes, each a length, a four-letter type and a body (ISO/IEC 14496-12).
"""

import struct
from collections.abc import Iterator
from mmap import mmap

from surveys.refusal import Refusal

FIX = "Export it as MP4 with H.264 and AAC, or run: ffmpeg -i YOUR_FILE -c:v libx264 -pix_fmt yuv420p -c:a aac out.mp4"
_DAMAGED = f"This video is damaged or incomplete. {FIX}"
_TAGS = (b"udta", b"meta", b"uuid")
_PHONE_PROFILES = (66, 77, 100)
"""H.264's Baseline, Main and High. The others have more colour than phones decode."""
_VISUAL_HEADER = 78
_MAX_BOXES = 1_000_000
"""Looked at, in all. An hour in fragments of a second takes 30,000."""
_BLANK = bytes(1 << 20)

Span = tuple[int, int]


def prepare(data: mmap) -> None:
    """Refuse a video that some phones cannot play. Otherwise blank, in place, the tags that may hold its title."""
    tree, whole = _Tree(data), (0, len(data))
    movies = tree.find(whole, b"moov")
    tracks = tree.find(whole, b"moov", b"trak")
    if not tree.find(whole, b"mdat") or b"vide" not in [_check_track(tree, track) for track in tracks]:
        raise Refusal(f"This file holds no video. {FIX}")
    for parent in (whole, *movies, *tracks):
        for kind, box, (start, end) in tree.boxes(parent):
            if kind in _TAGS:
                # The box keeps its length, since the index gives each frame's place in the file.
                data[box + 4 : box + 8] = b"free"
                for at in range(start, end, len(_BLANK)):
                    data[at : min(at + len(_BLANK), end)] = _BLANK[: end - at]


class _Tree:
    def __init__(self, data: mmap) -> None:
        self.data, self._seen = data, 0

    def find(self, parent: Span, *path: bytes) -> list[Span]:
        found = [parent]
        for step in path:
            found = [body for span in found for kind, _, body in self.boxes(span) if kind == step]
        return found

    def boxes(self, parent: Span) -> Iterator[tuple[bytes, int, Span]]:
        """Each child's type, start and body."""
        at, end = parent
        while end - at >= 8:
            (length, kind), header = struct.unpack_from(">I4s", self.data, at), 8
            if length == 1:
                length, header = int.from_bytes(self.data[at + 8 : at + 16]), 16
            length = length or end - at
            self._seen += 1
            if not header <= length <= end - at or self._seen > _MAX_BOXES:
                raise Refusal(_DAMAGED)
            yield kind, at, (at + header, at + length)
            at += length


def _check_track(tree: _Tree, track: Span) -> bytes:
    """The track's type."""
    handler = b"".join(tree.data[start + 8 : start + 12] for start, _ in tree.find(track, b"mdia", b"hdlr"))
    for start, end in tree.find(track, b"mdia", b"minf", b"stbl", b"stsd"):
        for codec, _, body in tree.boxes((start + 8, end)):
            if handler == b"soun" and codec != b"mp4a":
                raise Refusal(f"This video's sound is not AAC, so some phones cannot play it. {FIX}")
            if handler == b"vide" and not _plays_on_phones(tree, codec, body):
                raise Refusal(f"This video is not ordinary H.264, so some phones cannot play it. {FIX}")
    return handler


def _plays_on_phones(tree: _Tree, codec: bytes, body: Span) -> bool:
    if codec not in (b"avc1", b"avc3"):
        return False
    settings = tree.find((body[0] + _VISUAL_HEADER, body[1]), b"avcC")
    return any(end - start > 1 and tree.data[start + 1] in _PHONE_PROFILES for start, end in settings)
