"""What a font's name and flags say about its type."""

import ctypes
import re
from functools import lru_cache

from kbbench.parsers.layout.geometry import Face
from kbbench.parsers.layout.pdfium import function, string

SUBSET = re.compile(r"^[A-Z]{6}\+")
BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|semib|-medi(?!um)|^(?:cm|sf|ec)(?:ss)?(?:bx|b\d|sx))|[-,.](?:Bd|B|BI|Blk|Hv|Sb)(?![a-z])"
    r"|Bd(?:Cn|It)?$|LinLibertine\w?[BZ]I?$|LinBiolinum\w?B$|-W[6-9]$"
)
NOT_BOLD = re.compile(r"regu|roman(?!.*bold)|light|book|thin|normal", re.IGNORECASE)
ITALIC = re.compile(r"(?i:ital|obli|slant|^(?:cm|sf|ec)(?:bx)?(?:ti|sl|bi))|It(?![a-z])|[-,.]B?I$|LinLibertine\w+I$")
MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|sourcecode|nimbusmon|^(?:cm|sf|ec|t1?x)b?tt", re.I
)
MATH = re.compile(r"math|^(?:cmmi|cmsy|cmex|msbm|msam|mtmi|mtsy|r?[tp]x(?:mi|sy|ex))", re.IGNORECASE)
DINGBATS = re.compile(r"dings|dingbat", re.IGNORECASE)
ITALIC_FLAG, FORCE_BOLD_FLAG = 1 << 6, 1 << 18
TYPEWRITER_WIDTHS = (0.51, 0.63)
"""In ems."""
BOLD_WEIGHT = 600
"""PDFium derives a weight from the stem width, which producers fill in loosely, so the name is believed first."""


def font_face(font: int) -> Face:
    """The face of a PDFium font, as yet with no size or colour."""
    name = string("FPDFFont_GetBaseFontName", font, encoding="utf-8")
    return _face(
        name, max(function("FPDFFont_GetFlags")(font), 0), function("FPDFFont_GetWeight")(font), _is_fixed_pitch(font)
    )


def _is_fixed_pitch(font: int) -> bool:
    """By the letters' widths, since the flag that says so is set on half the fonts for Chinese and few for code."""
    width, widths = ctypes.c_float(), set()
    for letter in "ietm":
        function("FPDFFont_GetGlyphWidth")(font, ord(letter), 1, ctypes.addressof(width))
        if not TYPEWRITER_WIDTHS[0] < width.value < TYPEWRITER_WIDTHS[1]:
            return False
        widths.add(width.value)
    return len(widths) == 1


@lru_cache(1024)
def _face(full_name: str, flags: int, weight: int, fixed_pitch: bool) -> Face:
    name, heavy = SUBSET.sub("", full_name), flags & FORCE_BOLD_FLAG or weight >= BOLD_WEIGHT
    return Face(
        size=0,
        font=name,
        bold=bool(BOLD.search(name) or (heavy and not NOT_BOLD.search(name))),
        italic=bool(ITALIC.search(name) or flags & ITALIC_FLAG),
        mono=fixed_pitch or bool(MONO.search(name)),
        math=bool(MATH.search(name)),
    )
