"""A knowledge base as one caller sees it at one moment. Every read goes through here."""

from collections.abc import Callable, Mapping

from kbbench.errors import NotFoundError
from kbbench.kb.access import Access, may_read
from kbbench.kb.catalog import Catalog
from kbbench.kb.filters import Directory, Filters, as_list
from kbbench.model.record import Record


class Visible:
    """The catalog's documents that some roles may read. One that is forbidden looks just like one that is absent."""

    def __init__(self, catalog: Catalog, roles: Access, directory: Callable[[Catalog], Directory]) -> None:
        self._directory = directory
        self.catalog = catalog
        self.roles = roles
        self._records: dict[str, Record | None] = {}

    def find(self, document: str) -> Record | None:
        if document not in self._records:
            record = self.catalog.record(document)
            self._records[document] = record if record and may_read(record.access, self.roles) else None
        return self._records[document]

    def record(self, document: str) -> Record:
        if (record := self.find(document)) is None:
            raise NotFoundError(f"There is no document '{document}'.")
        return record

    def records(self, filters: Filters | None = None) -> list[Record]:
        if filters and set(filters) == {"document"} and not isinstance(filters["document"], Mapping):
            return [
                record for name in sorted(set(map(str, as_list(filters["document"])))) if (record := self.find(name))
            ]
        return self._directory(self.catalog).admitted(self.roles, filters or {})
