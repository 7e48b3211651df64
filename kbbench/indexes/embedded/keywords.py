"""BM25 over one layer of a collection's rows, by tantivy."""

from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import Query

from kbbench.indexes.base import PUBLIC, Hit, Row, Scope, readers
from kbbench.indexes.embedded.commit import SCHEMA, Commit, rows_ever
from kbbench.text.terms import Language, terms


class KeywordIndex:
    def __init__(self, folder: Path, language: Language) -> None:
        self._language = language
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(SCHEMA, str(folder))
        self._index.config_reader(reload_policy="manual")
        self._loaded: Commit | None = None

    def add(self, rows: Sequence[Row]) -> None:
        with self._writer() as writer:
            for row in rows:
                writer.delete_documents_by_term("id", row.id)
                writer.add_document(
                    tantivy.Document(
                        id=row.id,
                        document=row.document,
                        readers=readers(row.access) or [PUBLIC],
                        every="row",
                        terms=" ".join(terms(row.text, self._language)),
                    )
                )

    def delete(self, ids: Many[str]) -> None:
        with self._writer() as writer:
            for row_id in ids:
                writer.delete_documents_by_term("id", row_id)

    def erase(self) -> None:
        """A deleted row's terms stay in its segment until that is merged, so the living rows are written anew."""
        searcher = self._commit().searcher
        if rows_ever(searcher) > searcher.num_docs:
            with self._writer() as writer:
                writer.delete_all_documents()
                for _, address in searcher.search(Query.all_query(), max(searcher.num_docs, 1)).hits:
                    writer.add_document(searcher.doc(address))
        del searcher
        self._commit()
        with self._writer():
            pass  # Opening one removes the files that no commit names.

    def search(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        return self._commit().within(scope).search(terms(text, self._language), limit)

    def count(self, scope: Scope, term: str | None) -> int:
        within = self._commit().within(scope)
        return within.rows if term is None else within.holders(term)

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        return self._commit().within(scope).spread(term)

    def _commit(self) -> Commit:
        meta, loaded = (self._folder / "meta.json").read_bytes(), self._loaded
        if loaded is None or loaded.meta != meta:
            self._index.reload()
            loaded = self._loaded = Commit(meta, self._index.searcher())
        return loaded

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        try:
            writer = self._index.writer(num_threads=1)
            try:
                # A commit that was killed leaves files under the names that the next one will want.
                writer.garbage_collect_files()
                yield writer
                writer.commit()
            finally:
                writer.wait_merging_threads()
        except ValueError as error:
            # tantivy reports a full disk, like every other fault, as a ValueError.
            raise OSError(f"{self._folder} could not be written: {error}") from error
