"""A folder of documents made searchable by one pipeline."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kbbench.errors import KbbenchError
from kbbench.kb import erasure, holdings, search, verification
from kbbench.kb.access import role_list
from kbbench.kb.catalog import FILE_NAME, Catalog, open_catalog
from kbbench.kb.corpus import SearchCorpus
from kbbench.kb.dry_run import rehearse
from kbbench.kb.duplicates import SIMILAR, Duplicate, find_duplicates
from kbbench.kb.export import Exported, export
from kbbench.kb.filters import Filters
from kbbench.kb.history import Change, changes
from kbbench.kb.listing import list_sources, settle
from kbbench.kb.originals import Originals
from kbbench.kb.report import SyncReport
from kbbench.kb.row_schema import RowSchema
from kbbench.kb.serving import Serving
from kbbench.kb.sync import Sync
from kbbench.kb.visible import Visible
from kbbench.model.chunk import Chunking
from kbbench.model.document import Document
from kbbench.model.passage import Answer, Passage
from kbbench.model.record import Record
from kbbench.pipeline import Pipeline
from kbbench.sources.base import Source
from kbbench.sources.resolve import as_source
from kbbench.store import derived_from

Roles = Iterable[str] | str
SourceLike = Source | str | Path


class KnowledgeBase:
    """Every read takes the caller's roles. With none, only public documents exist.

    One process writes at a time; `wait` is the seconds that another waits for its turn.
    """

    def __init__(self, folder: str | Path, pipeline: Pipeline | None = None) -> None:
        """With no pipeline, a base has the one that it was last synced with, and a new one has `structural`."""
        self.folder = Path(folder).expanduser().absolute()
        self._pipeline = pipeline
        self._serving = Serving(self.folder, pipeline)

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.folder)!r})"

    @property
    def pipeline(self) -> Pipeline:
        if self._pipeline is None and self._exists():
            with open_catalog(self.folder) as catalog:
                if text := catalog.setting("pipeline"):
                    return self._serving.stored_pipeline(text)
        return self._pipeline or Pipeline.default()

    def sync(
        self,
        sources: SourceLike | Iterable[SourceLike],
        *,
        dry_run: bool = False,
        rebuild: bool = False,
        wait: float = 0,
    ) -> SyncReport:
        """Match these sources and leave the others alone.

        `rebuild` writes every document and the index anew, which mends whatever `verify` finds.
        """
        given = [as_source(each) for each in ([sources] if isinstance(sources, SourceLike) else sources)]
        if dry_run and not self._exists():
            return rehearse(self.folder, None, self.pipeline, given, rebuild)
        if dry_run:
            with self.reading() as visible:
                return rehearse(self.folder, visible.catalog, self.pipeline, given, rebuild)
        # A first sync that is refused leaves no base behind.
        first_listing = None if self._exists() else list_sources(settle(given, {}), {})
        # It holds the text of documents whatever their access lists.
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._writing(wait, may_be_new=True) as catalog:
            return Sync(self.folder, catalog, self.pipeline).run(given, rebuild, first_listing)

    def search(
        self, query: str, roles: Roles = (), filters: Filters | None = None, k: int | None = None
    ) -> list[Passage]:
        """The best passages within the hydrator's `k` and budget, or the best `k` whatever their size."""
        with self.reading(roles) as visible:
            return self._search(query, visible, filters, k)

    def ranking(self, query: str, roles: Roles = (), filters: Filters | None = None) -> Iterator[Passage]:
        """The same passages as `search`, lazily and before anything cuts the list."""
        with self.reading(roles) as visible:
            yield from self._ranking(query, visible, filters)

    def fit(self, passages: Iterable[Passage], k: int | None = None) -> list[Passage]:
        """What `search` keeps of a ranking."""
        if self._pipeline is not None:
            return _fit(passages, self._pipeline, k)
        with self.reading() as visible:
            return _fit(passages, self._serving.pipeline(visible.catalog), k)

    def ask(self, question: str, roles: Roles = (), filters: Filters | None = None) -> Answer:
        with self.reading(roles) as visible:
            passages = self._search(question, visible, filters, None)
            answerer = self._serving.pipeline(visible.catalog).answerer
            files = [visible.record(passage.document).content_hash for passage in passages]
        with derived_from(*files):
            return answerer.answer(question, passages)

    def records(self, roles: Roles = (), filters: Filters | None = None) -> list[Record]:
        with self.reading(roles) as visible:
            return visible.records(filters)

    def record(self, document: str, roles: Roles = ()) -> Record:
        with self.reading(roles) as visible:
            return visible.record(document)

    def document(self, document: str, roles: Roles = ()) -> Document:
        with self.reading(roles) as visible:
            return visible.catalog.document(visible.record(document).id)

    def chunking(self, document: str, roles: Roles = ()) -> Chunking:
        with self.reading(roles) as visible:
            return visible.catalog.chunking(visible.record(document).id)

    def original(self, document: str, roles: Roles = ()) -> bytes:
        with self.reading(roles) as visible:
            return Originals(self.folder).read(visible.record(document).content_hash)

    def history(self, document: str, roles: Roles = ()) -> list[Change]:
        """Each change to a document, oldest first."""
        with self.reading(roles) as visible:
            return changes(visible.catalog.history(visible.record(document).id))

    def duplicates(
        self, roles: Roles = (), filters: Filters | None = None, threshold: float = SIMILAR
    ) -> list[Duplicate]:
        """Exact and near duplicates among the documents that these roles may read."""
        with self.reading(roles) as visible:
            return find_duplicates(visible.catalog, visible.records(filters), threshold)

    def export(
        self,
        target: str | Path,
        roles: Roles = (),
        filters: Filters | None = None,
        schema: Mapping[str, Any] | str | Path | None = None,
    ) -> Exported:
        """Write a folder for each document. `schema` is a JSON Schema that tables' rows are checked against."""
        rows = None if schema is None else RowSchema(schema)
        with self.reading(roles) as visible:
            return export(self.folder, visible.catalog, visible.records(filters), Path(target).absolute(), rows)

    def check(self) -> None:
        """Raise now whatever would keep every search from running."""
        with self.reading() as visible:
            self._serving.pipeline(visible.catalog)
            self._serving.collection(visible.catalog)

    def sources(self) -> list[holdings.Holding]:
        """For whoever runs the base: it takes no roles."""
        with self.reading() as visible:
            return holdings.holdings(visible.catalog)

    def forget(self, source: SourceLike, wait: float = 0) -> int:
        """Remove a source and its documents. Returns how many there were."""
        with self._writing(wait) as catalog:
            return holdings.forget(self.folder, catalog, source)

    def relocate(self, source: SourceLike, destination: SourceLike, wait: float = 0) -> None:
        """Note that a source has moved. It keeps its prefix and access list, and its documents their history."""
        with self._writing(wait) as catalog:
            holdings.relocate(catalog, source, destination)

    def verify(self, wait: float = 0) -> list[str]:
        """Whatever in the catalog, the originals and the index does not match the manifests."""
        with self._writing(wait) as catalog:
            return list(verification.problems(self.folder, catalog))

    def gc(self, wait: float = 0) -> erasure.Erased:
        """Erase the text of removed documents and earlier versions, from the base and from the cache."""
        with self._writing(wait) as catalog:
            return erasure.erase(self.folder, catalog)

    @contextmanager
    def reading(self, roles: Roles = ()) -> Iterator[Visible]:
        """One moment of the base, which no sync changes, as these roles see it."""
        self._require()
        with open_catalog(self.folder) as catalog, catalog.transaction():
            yield Visible(catalog, role_list(roles), self._serving.directory)

    def _search(self, query: str, visible: Visible, filters: Filters | None, k: int | None) -> list[Passage]:
        with closing(self._ranking(query, visible, filters)) as ranking:
            return _fit(ranking, self._serving.pipeline(visible.catalog), k)

    def _ranking(self, query: str, visible: Visible, filters: Filters | None) -> Generator[Passage, None, None]:
        pipeline = self._serving.pipeline(visible.catalog)
        if (collection := self._serving.collection(visible.catalog)) is not None:
            yield from search.ranking(query, SearchCorpus(visible, collection, pipeline, filters), pipeline)

    @contextmanager
    def _writing(self, wait: float, may_be_new: bool = False) -> Iterator[Catalog]:
        if not may_be_new:
            self._require()
        try:
            with FileLock(self.folder / "writer.lock", timeout=wait), open_catalog(self.folder) as catalog:
                yield catalog
        except Timeout:
            raise KbbenchError(
                f"Another process is writing to {self.folder}. Try again when it has finished, or use --wait."
            ) from None
        except OSError as error:
            raise KbbenchError(f"{self.folder} could not be written: {error}. Nothing in it is lost.") from error

    def _exists(self) -> bool:
        return (self.folder / FILE_NAME).exists()

    def _require(self) -> None:
        if not self._exists():
            raise KbbenchError(f"There is no knowledge base in {self.folder}. Make one with `kbbench sync`.")


def _fit(passages: Iterable[Passage], pipeline: Pipeline, k: int | None) -> list[Passage]:
    if k is not None and k < 1:
        raise KbbenchError(f"k must be 1 or more, not {k}.")
    return search.fit(passages, pipeline.hydrator) if k is None else list(islice(passages, k))
