"""From a file to its chunks, with every step going through the store."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

from kbbench.chunkers.base import ChunkContext
from kbbench.embedders.base import Vectors
from kbbench.endpoint import Endpoint
from kbbench.errors import KbbenchError, ParseError
from kbbench.kb.parse_task import parse_to_json
from kbbench.model.chunk import Chunking
from kbbench.model.document import Document
from kbbench.model.formats import FORMATS, MAX_FILE_BYTES, File, format_of
from kbbench.model.record import Record
from kbbench.model.value import Value, digest
from kbbench.parsers.base import Parser
from kbbench.pipeline import Pipeline
from kbbench.runners.base import WorkerLostError, Workers
from kbbench.stage import Stage
from kbbench.store import default_store, derived_from

Embed = Callable[[Sequence[str]], Vectors]


class NotCachedError(KbbenchError):
    """A dry run has come to work that takes time or costs money."""


def read_document(file: File | str | Path, pipeline: Pipeline, password: str | None = None) -> Document:
    """One file, parsed and with its structure recovered as the pipeline does it."""
    if not isinstance(file, File):
        file = _load(Path(file), password)
    with pipeline.runner.start() as workers:
        return Reading(file, pipeline, workers).document()


class Reading:
    """One file's way through a pipeline. Each step is keyed by the content of the one before."""

    def __init__(self, file: File, pipeline: Pipeline, workers: Workers | None) -> None:
        """With no workers, nothing is parsed and no endpoint is called."""
        self._file = file
        self._pipeline = pipeline
        self._workers = workers
        self._content_hash = self._input = sha256(file.data).hexdigest()
        self.parsed = False
        """The parser's result was not in the store."""

    def document(self) -> Document:
        reader, structure = self._pipeline.parser.reader(self._file.type), self._pipeline.structure
        data = self._step(reader, [reader.fingerprint(), self._file.type], lambda: self._parse(reader))
        if structure is not None:
            parsed = data
            data = self._step(
                structure,
                structure.fingerprint(),
                lambda: _as_json(structure.recover(Document.model_validate_json(parsed))),
            )
        return Document.model_validate_json(data)

    def chunking(self, document: Document, record: Record, embed: Embed) -> Chunking:
        """The chunks of what `document` has just returned."""
        chunker, embedder = self._pipeline.chunker, self._pipeline.embedder
        context = ChunkContext(embedder.tokens(), embedder.limit(), embed, record.id, record.title, record.metadata)
        settings = [chunker.fingerprint(), embedder.fingerprint(), record.id, record.title, record.metadata]
        data = self._step(chunker, settings, lambda: _as_json(_checked(chunker.chunk(document, context), document)))
        return Chunking.model_validate_json(data)

    def _step(self, stage: Stage, settings: object, compute: Callable[[], bytes]) -> bytes:
        def guarded() -> bytes:
            if self._workers is None and stage.kind != "parser" and _calls_out(stage):
                raise NotCachedError
            try:
                return compute()
            except KbbenchError:
                raise
            except Exception as error:  # A user's stage may raise anything, and the other files go on.
                fault = error if isinstance(error, WorkerLostError) else f"failed: {type(error).__name__}: {error}"
                raise ParseError(f"{self._file.name}: the {stage.kind} '{stage.name}' {fault}") from error

        with derived_from(self._content_hash):
            # What a password protects is not left readable in the cache.
            is_private = self._file.password is not None
            result = guarded() if is_private else default_store().cached(digest(settings, self._input), guarded)
        self._input = sha256(result).hexdigest()
        return result

    def _parse(self, reader: Parser) -> bytes:
        self.parsed = True
        if self._workers is None:
            raise NotCachedError
        return self._workers.call(parse_to_json, reader, self._file)


def _calls_out(stage: Stage) -> bool:
    return any(isinstance(option, Endpoint) for option in vars(stage).values())


def _checked(chunking: Chunking, document: Document) -> Chunking:
    if not chunking.chunks:
        raise ValueError("it made no chunks")
    blocks = document.blocks
    for number, chunk in enumerate(chunking.chunks):
        inside = (0 <= i < len(blocks) and 0 <= start <= end <= len(blocks[i].text) for i, start, end in chunk.spans)
        if not chunk.spans or not all(inside):
            raise ValueError(f"chunk {number} has no spans, or one that lies outside the document")
    return chunking


def _load(path: Path, password: str | None) -> File:
    file_type = format_of(path.name)
    if file_type is None:
        raise KbbenchError(f"{path}: kbbench reads files that end in {', '.join(FORMATS)}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise KbbenchError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes for one document.")
    return File(path.name, file_type, path.read_bytes(), password)


def _as_json(value: Value) -> bytes:
    return value.model_dump_json(exclude_defaults=True).encode()
