"""From the characters that a font claims to draw to the text that a reader sees."""

import re
import unicodedata

from kbbench.parsers.layout.fonts import DINGBATS
from kbbench.parsers.layout.geometry import Face

CJK = "\u2e80-\u303f\u3040-\u31ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
"""Scripts written with no spaces. Korean has them."""
UNSPACED = re.compile(f"[{CJK}\u0e00-\u0e7f]")
COMPATIBLE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]+")
"""Ligatures, shaped Arabic letters, and radicals that stand in for ideographs."""
UNPRINTED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ufeff\ufffe\uffff]")
UNUSUAL = re.compile("[^ -~\r\n\xa0§®°À-ÿ–—‘’“”•€™]")
UNKNOWN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
PRIVATE = re.compile("[\ue000-\uf8ff]")
LOOSE_ACCENT = re.compile("([´¨ˆ˜ˇ˘˚¸])([A-Za-zı])")
ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
TEX_LIGATURES = dict(
    zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "ffi", "ffl", "ff", "fi", "fl", "ffi", "ffl"), strict=True)
)
"""TeX's bitmap fonts have no name and no map, and keep their ligatures at these codes."""
TEX_LIGATURE = re.compile("(?<=[A-Za-z])[{0}]|[{0}](?=[a-z])".format("".join(TEX_LIGATURES)))
BOXES = {"☐": "[ ]", "☑": "[x]", "☒": "[x]"}
WINGDINGS = {
    0x6F: "☐",
    0x71: "☐",
    0xA8: "☐",
    0x78: "☒",
    0xFD: "☒",
    0xFE: "☑",
    0xFB: "✗",
    0xFC: "✓",
    0xE0: "→",
    0xE8: "→",
}
SYMBOL = dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
SYMBOL |= dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
SYMBOL |= dict(
    zip(b"\xa3\xb3\xb1\xb4\xb0\xb7\xae\xb9\xbb\xa5\xd2\xd3\xd4\xe2\xe3\xe4", "≤≥±×°•→≠≈∞®©™®©™", strict=True)
)
SYMBOL |= {code: chr(code) for code in b" !#%&()+,-./0123456789:;<=>?[]"}

UNKNOWN_SHARE = 0.25
"""More characters with no meaning than a sound font's few symbols account for."""
UNKNOWN_UNMAPPED_SHARE = 0.08
"""Where codes are glyph numbers, the space at least comes out as a control character."""
ACCENTED = re.compile("[À-ÖØ-öø-ÿ]")
ENOUGH_TO_JUDGE = 200
WORDLIKE = re.compile(r"[^\w\s]{0,2}(?:[A-Z]?[a-z]+|[A-Z]+|[\d.,:/%-]+)(?:[-'’/][A-Za-z]+)*[.,;:!?)\]\"'”’*%]{0,3}")
ALL_BUT_SIGNS = bytes(set(range(128)) - set(b"!\"#$%&'*+/;<=>?@\\^`-"))
ALL_BUT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
VOWEL_SHARE = 0.2
"""Languages in Latin letters have 30 to 50 per cent vowels; letters swapped at random have fewer."""


def clean(text: str, font: str) -> str:
    """Ligatures expanded, accents composed, symbols named and spaces made single."""
    if "dings" in font or "Dingbats" in font:
        text = "".join(_dingbat(char, font) for char in text)
    elif text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text
    elif not UNUSUAL.search(text):
        if text.isprintable() and "  " not in text:
            return text.strip()
        return " ".join(text.split())
    if not text.isprintable():
        if not font:
            text = TEX_LIGATURE.sub(lambda match: TEX_LIGATURES[match[0]], text)
        text = UNPRINTED.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = PRIVATE.sub(lambda match: _symbol(match[0], font), text)
        text = text.replace("\xad", "-")  # A soft hyphen that is drawn is a hyphen.
    text = COMPATIBLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = LOOSE_ACCENT.sub(_accented, text)
    for box, written in BOXES.items():
        text = text.replace(box, written)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _accented(match: re.Match[str]) -> str:
    composed = unicodedata.normalize("NFC", match[2].replace("ı", "i") + ACCENTS[match[1]])
    # An acute before "s" is far more often a mistyped apostrophe.
    return composed if len(composed) == 1 and match[0] != "´s" else match[0]


def _dingbat(char: str, font: str) -> str:
    if char.isspace() or 0x2000 <= ord(char) < 0xE000:
        return char
    return WINGDINGS.get(ord(char) & 0xFF, "•") if re.match(r"Wingdings(?![ -]?[23])", font) else "•"


def _symbol(char: str, font: str) -> str:
    """Word stores the Symbol font's characters at U+F000 and up."""
    code = ord(char) - 0xF000
    return SYMBOL.get(code, char) if "Symbol" in font else "•" if code in (0xB7, 0xA7) else char


def is_garbled(text: str, face: Face, unmapped: bool) -> bool:
    """Whether all that one font draws on a page reads as nonsense. `unmapped`: the font has no map to Unicode."""
    if face.math or DINGBATS.search(face.font) or "Symbol" in face.font:
        return False
    sample = text[: 3 * ENOUGH_TO_JUDGE]
    unknown = sample.count("\ufffd") if sample.isprintable() else len(UNKNOWN.findall(sample))
    if unknown > (UNKNOWN_UNMAPPED_SHARE if unmapped else UNKNOWN_SHARE) * len(sample):
        return True
    # Cyrillic or Greek in a font that claims to be Western.
    plain = sample.encode("ascii", "ignore")
    if len(sample) > max(20, 2 * len(plain)) and 2 * len(ACCENTED.findall(sample)) > len(sample):
        return True
    # A subset font that numbers its glyphs from the first printable code gives mostly punctuation.
    signs = plain.translate(None, ALL_BUT_SIGNS)
    if unmapped or (len(set(signs)) > 3 and len(signs) > UNKNOWN_SHARE * len(sample) and not face.mono):
        # The codes of a font with no map are often ASCII all the same.
        words = sample.split()
        if 2 * sum(len(word) for word in words if WORDLIKE.fullmatch(word)) < sum(map(len, words)):
            return True
    letters = plain.translate(None, ALL_BUT_LETTERS)
    if len(letters) < (ENOUGH_TO_JUDGE // 10 if unmapped else ENOUGH_TO_JUDGE) or face.mono:
        return False
    return len(letters) - len(letters.translate(None, b"aeiouyAEIOUY")) < VOWEL_SHARE * len(letters)


def separator(left: str, right: str) -> str:
    """What goes between two lines of one paragraph."""
    return "" if left[-1] > "\u0dff" and UNSPACED.match(left[-1]) and UNSPACED.match(right) else " "
