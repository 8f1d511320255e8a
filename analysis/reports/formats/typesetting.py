"""Running Typst, with the system's fonts and matplotlib's DejaVu Sans, which every installation has.

Typst never gives back the memory that a document and its fonts took. So each document is set by a process of its own,
which runs this file. The file imports nothing else of Clarimeter's, so that the process starts quickly.
"""

import json
import logging
import re
import subprocess
import sys
import unicodedata
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

TIME_LIMIT_SECONDS = 300
_IN_DEJAVU = re.compile("[\x00-\u024f\u0391-\u03ce\u0400-\u045f\u2010-\u2027\u2190-\u2265]")
"""Latin, Greek, Cyrillic, punctuation and signs. Most reports have nothing else, and need no search of the fonts."""
_CJK = {"Han", "Hiragana", "Katakana", "Hangul", "Bopomofo"}
_MOST_FONTS_NAMED = 4

log = logging.getLogger(__name__)


def typeset(source: str, data: dict[str, Any], **options: Any) -> bytes:
    """The source finds `data` as JSON in `sys.inputs.document`, and any advice on fonts in `sys.inputs.advice`."""
    request = json.dumps({"source": source, "data": data, "options": options}).encode()
    process = subprocess.run(
        [sys.executable, "-P", __file__], input=request, capture_output=True, timeout=TIME_LIMIT_SECONDS
    )
    if process.returncode:
        raise RuntimeError(f"Typst ended with status {process.returncode}: {process.stderr.decode(errors='replace')}")
    advice, _, output = process.stdout.partition(b"\n")
    if advice:
        log.warning(advice.decode())
    return output


def _answer(source: str, data: dict[str, Any], options: dict[str, Any]) -> bytes:
    """A line of advice, which may be empty, and then the file."""
    import typst

    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    fonts = typst.Fonts(include_embedded_fonts=False, font_paths=[str(folder)])
    # Last Resort has a placeholder for every character.
    files = {font.path for font in fonts.fonts() if font.path and not font.family.startswith("Last Resort")}
    advice = _advice(_without_a_font(json.dumps(data, ensure_ascii=False), files))
    inputs = {"document": json.dumps(data), "advice": advice}
    compiler = typst.Compiler(source.encode(), root=Path(__file__).parent, font_paths=fonts, sys_inputs=inputs)
    output = compiler.compile(**options)
    assert isinstance(output, bytes)
    return advice.encode() + b"\n" + output


def _without_a_font(text: str, files: set[str]) -> set[str]:
    missing = {each for each in set(_IN_DEJAVU.sub("", text)) if each.isprintable() and not _selects_a_variant(each)}
    if missing:
        from matplotlib.ft2font import FT2Font

        for file in files:
            with suppress(RuntimeError):  # Typst may list a font that FreeType cannot read.
                font = FT2Font(file)
                missing = {each for each in missing if not font.get_char_index(ord(each))}
    return missing


def _selects_a_variant(character: str) -> bool:
    return unicodedata.name(character, "").startswith("VARIATION SELECTOR")


def _advice(missing: set[str]) -> str:
    if not missing:
        return ""
    wanted = sorted({_font_for(character) for character in missing})[:_MOST_FONTS_NAMED]
    fonts, packages = (dict.fromkeys(column) for column in zip(*wanted, strict=True))
    return (
        f"Some characters have no font on this machine. Install {', '.join(fonts)} "
        f"(on Debian or Ubuntu: {' '.join(packages)}), and make this file again."
    )


def _font_for(character: str) -> tuple[str, str]:
    """The Noto font for the character's script, and Debian's package of it."""
    from fontTools.unicodedata import block, script, script_name

    name, area = script_name(script(character)), block(character)
    if name in _CJK or area in _CJK or "CJK" in area or "Fullwidth" in area:
        return "Noto Sans CJK", "fonts-noto-cjk"
    if name in ("Common", "Inherited") and (
        unicodedata.east_asian_width(character) == "W" or character >= "\U0001f000"
    ):
        return "Noto Color Emoji", "fonts-noto-color-emoji"
    if name in ("Common", "Inherited", "Unknown", "Latin", "Greek", "Cyrillic"):
        return "Noto Sans", "fonts-noto-core"
    return f"Noto Sans {name}", "fonts-noto-core"


if __name__ == "__main__":
    sys.stdout.buffer.write(_answer(**json.load(sys.stdin.buffer)))
