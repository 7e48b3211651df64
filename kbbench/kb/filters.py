"""Which documents a search's filters admit."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from kbbench.errors import KbbenchError, suggest
from kbbench.kb.access import Access, may_read
from kbbench.model.record import Record

Filters = Mapping[str, Any]
"""By `document`, a field of `Record` or a metadata key: a value, a list of them, or bounds such as `{"gte": 2020}`."""

_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_FIELDS = ["document", *(name for name in Record.model_fields if name != "metadata")]


class UnknownFieldError(KbbenchError):
    """No document that the caller may read has a filter's key."""

    def __init__(self, key: str, known: Iterable[str]) -> None:
        super().__init__(f"No document has a field '{key}' to filter by. {suggest(key, set(known))}")
        self.key = key


class Directory:
    """Every record at one moment. Each key is indexed the first time that it is filtered by."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = {record.id: record for record in records}
        self._by_access: dict[Access, set[str]] = defaultdict(set)
        self._holders: dict[str, set[str]] = defaultdict(set)
        for record in self._records.values():
            self._by_access[record.access].add(record.id)
            for key in record.metadata:
                self._holders[key].add(record.id)
        self._indexes: dict[str, dict[str, set[str]]] = {}

    def admitted(self, roles: Access, filters: Filters) -> list[Record]:
        """The readable records that pass every filter. A key that none of the readable has is refused as a slip."""
        ids = set[str]().union(*(group for access, group in self._by_access.items() if may_read(access, roles)))
        for key in filters:
            if ids and key not in _FIELDS and ids.isdisjoint(self._holders.get(key, ())):
                known = [*_FIELDS, *(name for name, holders in self._holders.items() if not ids.isdisjoint(holders))]
                raise UnknownFieldError(key, known)
        for key, wanted in filters.items():
            index = self._index(key)
            ids &= set[str]().union(*(index[value] for value in _passing(key, wanted, index.keys())))
        return [self._records[name] for name in sorted(ids)]

    def _index(self, key: str) -> dict[str, set[str]]:
        if key not in self._indexes:
            index: dict[str, set[str]] = {}
            for record in self._records.values():
                for value in _values(record, key):
                    index.setdefault(_text(value), set()).add(record.id)
            self._indexes[key] = index
        return self._indexes[key]


def _values(record: Record, key: str) -> list[Any]:
    # A user's own field wins over the record's of the same name, such as `type`.
    value = record.id if key == "document" else record.metadata.get(key, vars(record).get(key))
    return [each for each in as_list(value) if each not in (None, "")]


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _passing(key: str, wanted: Any, values: Set[str]) -> Iterable[str]:
    if not isinstance(wanted, Mapping):
        return values & {_text(choice) for choice in as_list(wanted)}
    for name in wanted:
        if name not in _BOUNDS:
            raise KbbenchError(f"The filter on '{key}' has an unknown bound '{name}'. {suggest(name, _BOUNDS)}")
    return [v for v in values if all(_BOUNDS[name](*_comparable(v, bound)) for name, bound in wanted.items())]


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
