"""Which documents a search's filters admit."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kbbench.errors import KbbenchError, suggest
from kbbench.model.record import Record

Filters = Mapping[str, Any]
"""By `document`, a field of `Record` or a metadata key: a value, a list of them, or bounds such as `{"gte": 2020}`."""

_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_FIELDS = [name for name in Record.model_fields if name != "metadata"]


def admitted(records: Iterable[Record], filters: Filters) -> frozenset[str]:
    """The ids of the records that pass every filter. A key that none of them has is refused as a slip."""
    records = list(records)
    for key in filters:
        if key != "document" and key not in _FIELDS and records and not any(key in r.metadata for r in records):
            known = {"document", *_FIELDS, *(name for record in records for name in record.metadata)}
            raise KbbenchError(f"No document has a field '{key}' to filter by. {suggest(key, known)}")
    for key, wanted in filters.items():
        passes = _test(key, wanted)
        records = [record for record in records if any(map(passes, _values(record, key)))]
    return frozenset(record.id for record in records)


def _values(record: Record, key: str) -> list[Any]:
    # A user's own field wins over the record's of the same name, such as `type`.
    value = record.id if key == "document" else record.metadata.get(key, vars(record).get(key))
    return [each for each in as_list(value) if each not in (None, "")]


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _test(key: str, wanted: Any) -> Callable[[Any], bool]:
    if not isinstance(wanted, Mapping):
        choices = {_text(choice) for choice in as_list(wanted)}
        return lambda value: _text(value) in choices
    for name in wanted:
        if name not in _BOUNDS:
            raise KbbenchError(f"The filter on '{key}' has an unknown bound '{name}'. {suggest(name, _BOUNDS)}")
    return lambda value: all(_BOUNDS[name](*_comparable(value, bound)) for name, bound in wanted.items())


def _text(value: Any) -> str:
    """A command line gives `2020` and `true` as text, and a spreadsheet gives 2020.0."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _comparable(value: Any, bound: Any) -> tuple[float, float] | tuple[str, str]:
    try:
        return float(value), float(bound)
    except (TypeError, ValueError):
        # A date is compared to the bound's own precision, so `lte: 2024-05-01` takes in all of that day.
        return _text(value)[: len(_text(bound))], _text(bound)
