"""Parsers ranked on a data set's PDFs: how much gold evidence survives each one, and at what cost."""

import os
import platform
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mean, median

from kbbench.bench.dataset import Dataset
from kbbench.bench.quotes import FOUND
from kbbench.bench.scoring.matching import share
from kbbench.bench.views import parsers as views
from kbbench.chunkers.body import pages
from kbbench.display.markup import View
from kbbench.display.table import Table
from kbbench.errors import KbbenchError, MissingExtraError, NotFoundError, suggest
from kbbench.kb.parse_task import parse_to_json
from kbbench.model.chunk import render
from kbbench.model.document import Document
from kbbench.model.formats import File, format_of
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence
from kbbench.model.value import digest
from kbbench.parsers.base import Parser
from kbbench.pipeline import Pipeline
from kbbench.progress import progress
from kbbench.runners.base import WorkerLostError, Workers
from kbbench.store import default_store, derived_from
from kbbench.structure.base import Structure
from kbbench.structure.report import ExtractionReport, extraction_report


@dataclass
class ParserResult:
    """What one parser made of every PDF."""

    name: str
    shares: dict[Evidence, float] = field(default_factory=dict)
    """How much of each piece of evidence is in the body of its page: 0 where the file failed."""
    reports: dict[str, ExtractionReport] = field(default_factory=dict, repr=False)
    failures: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict, repr=False)
    """CPU time for each file that it read."""
    keys: dict[str, str] = field(default_factory=dict, repr=False)
    """Where the store holds each document, so that a large set need not stay in memory."""

    @property
    def surviving(self) -> float:
        """The mean share of each piece of evidence that survives."""
        return mean(self.shares.values())

    @property
    def lost(self) -> list[Evidence]:
        """The evidence that no retriever could be credited with finding."""
        return [evidence for evidence, found in self.shares.items() if found < FOUND]

    @property
    def seconds_per_page(self) -> float | None:
        page_count = sum(len(report.statuses) for report in self.reports.values())
        return sum(self.seconds.values()) / page_count if page_count else None

    @property
    def median_seconds_per_page(self) -> float | None:
        """In the median file, which one scan's OCR does not move."""
        rates = [self.seconds[name] / len(report.statuses) for name, report in self.reports.items() if report.statuses]
        return median(rates) if rates else None


@dataclass(frozen=True)
class ParserComparison:
    dataset: Dataset
    results: dict[str, ParserResult]
    """Best first: by evidence surviving to the nearest half percent, then by speed."""
    not_installed: dict[str, str]
    """The parsers that were asked for and could not run, each with its install command."""

    def document(self, parser: str, document_id: str) -> Document:
        """One PDF as one parser read it."""
        result = self._result(parser)
        if document_id in result.failures:
            raise NotFoundError(result.failures[document_id])
        if document_id not in result.keys:
            raise NotFoundError(f"There is no PDF '{document_id}'. {suggest(document_id, result.keys)}")
        if (stored := default_store().get(result.keys[document_id])) is None:
            raise NotFoundError(f"The cache no longer holds {document_id}. Compare the parsers again.")
        return _unpack(stored)[0]

    def most_disputed(self) -> Evidence:
        """The evidence on which the parsers differ most, in a file that they all read if there is one."""

        def spread(evidence: Evidence) -> tuple[bool, bool, float]:
            shares = [result.shares[evidence] for result in self.results.values()]
            all_read = all(evidence.document in result.keys for result in self.results.values())
            return all_read, evidence.page is not None, max(shares) - min(shares)

        return max(next(iter(self.results.values())).shares, key=spread)

    def ranking(self) -> Table:
        return views.ranking(self)

    def chart(self) -> View:
        """Evidence surviving against seconds a page."""
        return views.survival(self)

    def losses(self) -> Table:
        """Each piece of evidence that a parser lost, with the share of it that every parser kept."""
        return views.losses(self)

    def page(self, document_id: str | None = None, page: int | None = None) -> View:
        """A page with each parser's boxes, reading order and tree; by default, the most disputed one."""
        if not document_id:
            disputed = self.most_disputed()
            document_id, page = disputed.document, page or disputed.page
        pdfs = [name for result in self.results.values() for name in (*result.keys, *result.failures)]
        if document_id not in pdfs:
            raise NotFoundError(f"There is no PDF '{document_id}'. {suggest(document_id, set(pdfs))}")
        return views.page(self, document_id, page or 1)

    def reports(self, parser: str | None = None) -> Table:
        """The extraction report of every PDF, those that need review first; by default, the best parser's."""
        return views.reports(self._result(parser or next(iter(self.results))))

    def _result(self, parser: str) -> ParserResult:
        if parser not in self.results:
            raise NotFoundError(f"No parser '{parser}' was compared. {suggest(parser, self.results)}")
        return self.results[parser]

    def __repr__(self) -> str:
        return repr(self.ranking())

    def _repr_html_(self) -> str:
        return self.ranking()._repr_html_()


def compare_parsers(
    dataset: Dataset,
    parsers: Sequence[str] | Mapping[str, object] = ("layout", "pypdf"),
    pipeline: Pipeline | None = None,
    retime: bool = False,
) -> ParserComparison:
    """Read every PDF with each parser, then recover structure as `pipeline` does, and look for the gold evidence.

    `parsers` are names, or a mapping from a label to a stage such as `{"use": "layout", "ocr": False}`. Results are
    cached with the time that they took; `retime` measures again.
    """
    pipeline = pipeline or Pipeline.default()
    specs = parsers if isinstance(parsers, Mapping) else {name: name for name in parsers}
    stages = {name: Parser.build(spec) for name, spec in specs.items()}
    pdfs = [document.id for document in dataset.documents if format_of(document.path) == "pdf"]
    evidence: dict[str, list[Evidence]] = {document_id: [] for document_id in pdfs}
    for piece in dict.fromkeys(piece for question in dataset.questions for piece in question.evidence):
        evidence.get(piece.document, []).append(piece)
    if not any(evidence.values()):
        raise KbbenchError(f"{dataset.name} has no gold evidence in a PDF, so there is nothing to rank parsers by.")
    results, not_installed = [], {}
    with pipeline.runner.start() as workers:
        for name, parser in stages.items():
            try:
                trial = _Trial(dataset, parser, pipeline.structure, workers, retime)
            except MissingExtraError as error:
                not_installed[name] = str(error)
            else:
                results.append(trial.run(name, evidence))
    if not results:
        raise KbbenchError(" ".join(["There is no parser to compare.", *not_installed.values()]))
    results.sort(key=lambda result: (-round(200 * result.surviving), result.seconds_per_page or 0))
    return ParserComparison(dataset, {result.name: result for result in results}, not_installed)


class _Trial:
    def __init__(
        self, dataset: Dataset, parser: Parser, structure: Structure | None, workers: Workers, retime: bool
    ) -> None:
        if "pdf" not in parser.formats:
            raise KbbenchError(f"The parser '{parser.name}' does not read PDFs.")
        self._dataset, self._workers, self._retime = dataset, workers, retime
        self._stages = parser, structure
        # A time means nothing on another machine that shares the cache.
        self._settings = digest("timed", parser.fingerprint(), structure and structure.fingerprint(), platform.node())

    def run(self, name: str, evidence: Mapping[str, Sequence[Evidence]]) -> ParserResult:
        result = ParserResult(name)
        by_size = sorted(evidence, key=lambda document_id: self._dataset.path(document_id).stat().st_size)
        with progress(f"Parsing with {name}", len(by_size)) as advance:
            for document_id in by_size:
                content = self._dataset.content_hash(document_id)
                key = digest(self._settings, content)
                passages: list[Passage] = []
                try:
                    with derived_from(content):
                        document, seconds = _unpack(self._read(document_id, key))
                except KbbenchError as error:
                    result.failures[document_id] = str(error)
                except WorkerLostError as error:
                    result.failures[document_id] = f"{document_id}: the parser {error}"
                else:
                    result.keys[document_id], result.reports[document_id] = key, extraction_report(document)
                    result.seconds[document_id] = seconds
                    passages = list(_page_passages(document_id, document))
                result.shares.update((piece, share(piece, passages)) for piece in evidence[document_id])
                advance(1)
        return result

    def _read(self, document_id: str, key: str) -> bytes:
        stored = None if self._retime else default_store().get(key)
        if stored is None:
            file = File(document_id, "pdf", self._dataset.path(document_id).read_bytes())
            stored = self._workers.call(_timed_read, *self._stages, file, self._settings)
            default_store().put(key, stored)
        return stored


_warm: set[str] = set()


def _timed_read(parser: Parser, structure: Structure | None, file: File, settings: str) -> bytes:
    """Runs in a worker. Its first file is read twice, so that loading libraries is not counted against the pages."""
    for _ in range(1 if settings in _warm else 2):
        # Children count too: some parsers run OCR as another program.
        started = sum(os.times()[2:4]) + time.process_time()
        document = Document.model_validate_json(parse_to_json(parser, file))
        document = structure.recover(document) if structure else document
        seconds = sum(os.times()[2:4]) + time.process_time() - started
    _warm.add(settings)
    return f"{seconds}\n{document.model_dump_json(exclude={'native'}, exclude_defaults=True)}".encode()


def _unpack(stored: bytes) -> tuple[Document, float]:
    seconds, _, document = stored.partition(b"\n")
    return Document.model_validate_json(document), float(seconds)


def _page_passages(document_id: str, document: Document) -> Iterable[Passage]:
    for spans in pages(document):
        place = document.blocks[spans[0].block].locate(spans[0].start, spans[0].start + 1)
        if text := render(document.blocks, spans).strip():
            yield Passage(document=document_id, text=text, page=place[0].page if place else None)
