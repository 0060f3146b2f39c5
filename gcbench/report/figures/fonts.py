"""Fonts that have a label's letters. One that no installed font has is spelled out, never drawn as a box."""

from collections.abc import Iterable
from functools import cache

from matplotlib import rcParams
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font

from gcbench.text import printable

MAIN_FONT = "DejaVu Sans"  # it comes with Matplotlib


def fonts_for(labels: Iterable[str]) -> list[str]:
    fonts, lacking = [MAIN_FONT], set(map(ord, printable("".join(labels)))) - _letters(MAIN_FONT)
    for name in sorted({font.name for font in fontManager.ttflist if _is_regular(font)}):
        # "Last Resort" claims every letter, and draws each as a box.
        if lacking and not name.startswith("Last Resort") and lacking & _letters(name):
            fonts.append(name)
            lacking -= _letters(name)
    return fonts


def drawable(text: str) -> str:
    """The text on one line, in letters that the fonts in use have."""
    fonts = [_letters(name) for name in rcParams["font.family"]]
    return "".join(
        letter if any(ord(letter) in font for font in fonts) else letter.encode("unicode_escape").decode()
        for letter in printable(text)
    )


def _is_regular(font: FontEntry) -> bool:
    return (font.weight, font.style, font.stretch) == (400, "normal", "normal")


@cache
def _letters(name: str) -> frozenset[int]:
    try:
        font = get_font(findfont(FontProperties(family=[name])))
    except OSError, RuntimeError:  # such as a font of coloured bitmaps
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
