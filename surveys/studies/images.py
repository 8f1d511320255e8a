"""An uploaded image, turned upright and encoded again without its metadata."""

from io import BytesIO
from itertools import islice
from typing import Any

from surveys import confined
from surveys.refusal import Refusal

MAX_PIXELS = 50_000_000
"""Over all the frames of an animation."""


def cleaned(content: bytes, process: confined.Process) -> tuple[bytes, str]:
    """The image encoded again without its metadata, and its file extension."""
    try:
        return process.call(_encode, content, advice="Save it smaller, as PNG or JPEG.")
    except confined.Damaged:
        raise Refusal("This is not a whole PNG, JPEG, GIF or WebP image. Save it as PNG or JPEG.") from None


def _encode(content: bytes) -> tuple[bytes, str]:
    from PIL import Image, ImageOps, ImageSequence

    Image.MAX_IMAGE_PIXELS = None  # The limit below is lower, and says what it is.
    image = Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP"))
    # Phones save a JPEG with a second, hidden picture, which Pillow calls MPO.
    form = "JPEG" if image.format == "MPO" else str(image.format)
    count = 1 if form == "JPEG" else getattr(image, "n_frames", 1)
    if image.width * image.height * count > MAX_PIXELS:
        raise Refusal(f"This image has more than {MAX_PIXELS // 1_000_000} million pixels. Save a smaller one.")
    frames = [ImageOps.exif_transpose(frame) for frame in islice(ImageSequence.Iterator(image), count)]
    options: dict[str, Any] = {key: image.info[key] for key in ("icc_profile", "loop") if key in image.info}
    if count > 1:
        frames = [frame.convert("RGBA") for frame in frames]
        durations = [frame.info.get("duration", 100) for frame in frames]
        options |= {"save_all": True, "append_images": frames[1:], "duration": durations}
    for frame in frames:
        frame.info = {key: value for key, value in frame.info.items() if key == "transparency"}
    frames[0].save(encoded := BytesIO(), form, quality=92, **options)
    return encoded.getvalue(), f".{form.lower()}"
