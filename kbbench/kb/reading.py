"""From a file to its chunks, with every step going through the store."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

from kbbench.chunkers.base import ChunkContext
from kbbench.embedders.base import Vectors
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
from kbbench.store import default_store


def read_document(file: File | str | Path, pipeline: Pipeline, password: str | None = None) -> Document:
    """One file, parsed and with its structure recovered as the pipeline does it."""
    if not isinstance(file, File):
        file = _load(Path(file), password)
    with pipeline.runner.start() as workers:
        return Reading(pipeline, workers).document(file)


class Reading:
    """One document's way through a pipeline. Each step is keyed by the content of the one before."""

    def __init__(self, pipeline: Pipeline, workers: Workers) -> None:
        self._pipeline = pipeline
        self._workers = workers
        self._content = ""
        self._private = False
        self.keys: list[str] = []
        """The entries of the store that hold this document's text."""

    def document(self, file: File) -> Document:
        # What a password protects is not left readable in the cache.
        self._private = file.password is not None
        self._content = sha256(file.data).hexdigest()
        reader, structure = self._pipeline.parser.reader(file.type), self._pipeline.structure
        data = self._step([reader.fingerprint(), file.type], lambda: self._parse(reader, file))
        if structure is not None:
            parsed = data
            data = self._step(
                structure.fingerprint(),
                lambda: _as_json(structure.recover(Document.model_validate_json(parsed))),
            )
        return Document.model_validate_json(data)

    def chunking(self, document: Document, record: Record, embed: Callable[[Sequence[str]], Vectors]) -> Chunking:
        """The chunks of what `document` has just returned."""
        chunker, embedder = self._pipeline.chunker, self._pipeline.embedder

        def compute() -> bytes:
            context = ChunkContext(
                tokens=embedder.tokens(),
                limit=embedder.limit(),
                embed=embed,
                name=record.id,
                title=record.title,
                metadata=record.metadata,
            )
            return _as_json(chunker.chunk(document, context))

        settings = [chunker.fingerprint(), embedder.fingerprint(), record.id, record.title, record.metadata]
        return Chunking.model_validate_json(self._step(settings, compute))

    def _step(self, settings: object, compute: Callable[[], bytes]) -> bytes:
        self.keys.append(digest(settings, self._content))
        result = compute() if self._private else default_store().cached(self.keys[-1], compute)
        self._content = sha256(result).hexdigest()
        return result

    def _parse(self, reader: Parser, file: File) -> bytes:
        try:
            return self._workers.call(parse_to_json, reader, file)
        except WorkerLostError as error:
            raise ParseError(f"{file.name}: the parser '{reader.name}' {error}") from None


def _load(path: Path, password: str | None) -> File:
    file_type = format_of(path.name)
    if file_type is None:
        raise KbbenchError(f"{path}: kbbench reads files that end in {', '.join(FORMATS)}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise KbbenchError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes for one document.")
    return File(path.name, file_type, path.read_bytes(), password)


def _as_json(value: Value) -> bytes:
    return value.model_dump_json(exclude_defaults=True).encode()
