"""Values as people type them, made the same whichever format held them."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from kbbench.errors import KbbenchError
from kbbench.text.squashing import squash

MISSPELT = 0.8
"""An unknown name this like a known one is a slip; any other is the user's own column, and is left alone."""
PIECE = ("document", "page", "quote")
_WHOLE = r"(\d+)(?:[.,]0{1,2})?(?:e\+?0+)?"
_UNSEEN = str.maketrans("\u00a0\u202f", "  ", "\0\u200b\ufeff")


@contextmanager
def at(where: str) -> Iterator[None]:
    """Turns a bad value into an error that says where it is."""
    try:
        yield
    except ValueError as error:
        raise KbbenchError(f"{where}: {error}") from None


def text(value: object) -> str:
    """One cell or scalar as text; empty for none."""
    if isinstance(value, list | dict):
        raise ValueError(f"expected one value, not a {'list' if isinstance(value, list) else 'mapping'}.")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        value = int(value) if value.is_integer() else f"{value:.15g}"
    typed = "" if value is None else str(value)
    # A lone surrogate, which JSON can spell, could be written to no file later.
    typed.encode()
    return unicodedata.normalize("NFC", typed).replace("\r\n", "\n").translate(_UNSEEN).strip()


def identifier(value: object) -> str:
    """Spreadsheets and data frames write the id 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", text(value))


def page(value: object) -> int | None:
    typed = text(value)
    if typed.casefold() in ("", "-", "n/a", "na", "nan", "none", "null"):
        return None
    number = re.fullmatch(rf"(?:p\.?|pg\.?|page)?\s*{_WHOLE}", typed, re.IGNORECASE)
    if not number or int(number[1]) < 1:
        raise ValueError(
            f"'{typed}' is not a page. Give one physical page, counted from 1 as a PDF viewer does; "
            "evidence on several pages takes one row for each."
        )
    return int(number[1])


def names(value: object) -> tuple[str, ...]:
    """A list, or one cell of names with commas, semicolons or bars between them."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    parts = value if isinstance(value, list) else re.split(r"[,;|\n]", text(value))
    bare = (text(part) if isinstance(value, list) else part.strip(" \t[]\"'") for part in parts)
    return tuple(dict.fromkeys(name for name in bare if name))


class Vocabulary:
    """The fields of a record, each with the other names that people give it."""

    def __init__(self, **synonyms: str) -> None:
        self._fields = {name: field for field, others in synonyms.items() for name in (field, *others.split())}
        self.keys = lru_cache(maxsize=256)(self._keys)

    def get(self, name: object) -> str | None:
        return self._fields.get(squash(str(name)))

    def _keys(self, given: tuple[str, ...]) -> dict[str, str]:
        """Which of the given names holds each field. A field's own name wins over a synonym."""
        own = {squash(name) for name in given}
        found: dict[str, str] = {}
        for name in given:
            field = self.get(name)
            if field is None or (squash(name) != field and field in own):
                continue
            if field in found:
                raise ValueError(f"both '{found[field]}' and '{name}' give the {field}. Rename or remove one.")
            found[field] = name
        for name in (name for name in given if not self.get(name)):
            self._refuse_slip(name, set(self._fields.values()) - set(found))
        return found

    def _refuse_slip(self, name: str, absent: set[str]) -> None:
        """Passing over a field under a name that is nearly right would drop labels."""
        plain = squash(name)
        if self.get(plain.rstrip("0123456789")) in PIECE:
            raise ValueError(f"'{name}' is not a known name. Give each piece of evidence a row, under the same id.")
        near = [field for field in PIECE if field in absent and field in re.split(r"[\W_]+", name.casefold())]
        if near := near or get_close_matches(plain, absent, n=1, cutoff=MISSPELT):
            raise ValueError(f"'{name}' is not a known name. Did you mean '{near[0]}'? If not, rename it.")

    def split(self, record: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """A record's values by field, and the rest of them, which are the user's own."""
        if not isinstance(record, Mapping):
            raise ValueError(f"expected keys and values, such as {', '.join(dict.fromkeys(self._fields.values()))}.")
        keys = self.keys(tuple(record))
        rest = {key: value for key, value in record.items() if key not in keys.values()}
        return {field: record[key] for field, key in keys.items()}, rest


QUESTION_FIELDS = Vocabulary(
    id="qid questionid queryid questionno questionnumber",
    question="questions query questiontext",
    answer="answers expectedanswer referenceanswer goldanswer groundtruth",
    evidence="",
    document="documents doc docid docname documentid documentname file filename source sourcedocument",
    page="pages pageno pagenum pagenumber",
    quote="quotes quotation excerpt evidencetext",
    tags="tag",
    roles="role",
    filters="filter",
)
