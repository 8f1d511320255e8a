"""A team's colour, made dark or light enough to read, by WCAG 2's contrast ratio."""

from colorsys import hls_to_rgb, rgb_to_hls
from functools import lru_cache
from typing import NamedTuple

LEAST_CONTRAST = 4.5
_LIGHT_BACKGROUND, _DARK_BACKGROUND = "#f5f7f9", "#1d242d"
"""Of the backgrounds in participant/pages.css, those on which a link is hardest to read."""


class Shades(NamedTuple):
    """For links and buttons on light pages, and on dark ones."""

    light: str
    dark: str


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=256)
def shades_of(colour: str) -> Shades:
    """Each is the colour itself if that can be read, and otherwise the nearest shade of it that can."""
    return Shades(_readable(colour, _LIGHT_BACKGROUND, towards=0), _readable(colour, _DARK_BACKGROUND, towards=1))


def _readable(colour: str, background: str, towards: int) -> str:
    hue, lightness, saturation = rgb_to_hls(*_channels(colour))
    steps = (hls_to_rgb(hue, lightness + (towards - lightness) * step / 100, saturation) for step in range(101))
    shades = ("#" + bytes(round(channel * 255) for channel in shade).hex() for shade in steps)
    return next(shade for shade in shades if contrast(shade, background) >= LEAST_CONTRAST)


def _channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]


def _luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
