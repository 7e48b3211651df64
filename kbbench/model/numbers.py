"""Numbers as tables print them: `$ (1,577)`, `12.5%`, `1.234,5`."""

import re
from typing import Literal, NamedTuple

DecimalMark = Literal[".", ","]
MARKS: tuple[DecimalMark, ...] = (".", ",")

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|INR)"
_PRINTED = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<inside>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{0,40}[0-9])?)"
    rf" ?(?P<closed>\)?) ?(?P<suffix>%|‰|{_CURRENCY})? ?(?P<closed_late>\)?)(?: ?[*†‡§¹²³⁰⁴-⁹⁽⁾]+)?"
)
_PLAIN = str.maketrans("−–\u00a0\u202f\u2009’", "--   '")
_DIGITS = {
    # The third form of the whole part is India's: 12,34,567.
    ".": re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(\d+))?"),
    ",": re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)?(?:,(\d+))?"),
}


class Number(NamedTuple):
    readings: dict[DecimalMark, int | float]
    """Its value under each decimal mark that fits it: `1,577` has two, `12.5` one."""
    unit: str

    @property
    def ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def read_number(text: str) -> Number | None:
    """The number that a cell holds, less any footnote mark. Codes with leading zeros are not numbers."""
    match = _PRINTED.fullmatch(text.translate(_PLAIN).strip())
    if not match or (match["currency"] and match["suffix"]):
        return None
    signs = match["before"] + match["inside"] + match["closed"] + match["closed_late"]
    if signs not in ("", "+", "-", "()", "(-)"):
        return None
    sign = 1 if signs in ("", "+") else -1
    readings: dict[DecimalMark, int | float] = {}
    for mark in MARKS:
        if parts := _DIGITS[mark].fullmatch(match["digits"]):
            whole = re.sub(r"\D", "", parts[1] or "0")
            readings[mark] = sign * (float(f"{whole}.{parts[2]}") if parts[2] else int(whole))
    return Number(readings, match["currency"] or match["suffix"] or "") if readings else None
