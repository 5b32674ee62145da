"""The fonts that draw users' labels, which may be written in any script."""

from matplotlib import font_manager

_FALLBACKS = ("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS")
#: DejaVu Sans comes with Matplotlib, so figures look the same on every machine. The other fonts, if
#: they are installed, draw the scripts that DejaVu Sans lacks.
FAMILIES = [
    "DejaVu Sans",
    *(name for name in _FALLBACKS if name in font_manager.fontManager.get_font_names()),
]


def font_for(text: str) -> str:
    """Find the file of the font that covers the most characters of a text.

    This is for drawing libraries that take a single font and cannot fall back on another.
    """
    characters = set(map(ord, text))
    files = [font_manager.findfont(family) for family in FAMILIES]
    return max(
        files, key=lambda file: len(characters & set(font_manager.get_font(file).get_charmap()))
    )
