"""How a knowledge base with the embedded index behaves as it grows: python benchmarks/scale.py [CHUNKS ...]

One base is grown to each size in turn by a real sync, and searched through `KnowledgeBase.search`. The source, the
chunker and the embedder are synthetic, so the times are those of the cache, the catalog and the index alone.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

import numpy as np
import synthetic
from measuring import MEGABYTE, disk_bytes, in_fresh_process, print_table

from kbbench.chunkers.base import ChunkContext, Chunker
from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.model.chunk import Chunk, Chunking, Span
from kbbench.model.document import Document
from kbbench.pipeline import Pipeline
from kbbench.sources.base import Entry, Known, Source
from kbbench.tokens import Tokens, tokens

QUESTIONS = 60
RECALL_QUESTIONS = 50
TOP = 10
ROLE = synthetic.ROLES[0]
FILTERS: dict[str, Callable[[int], Mapping[str, Any] | None]] = {
    "a role": lambda number: None,
    "a role and half the years": lambda number: {"year": {"gte": 2015 + number % 6, "lt": 2020 + number % 6}},
    "a role and one team in 100": lambda number: {"team": number % synthetic.TEAMS},
}
"""By a question's number, so that filters vary as they do in use."""

_passages: dict[str, Vectors] = {}
_question: dict[str, Vectors] = {}


class SyntheticSource(Source):
    name = "synthetic"

    documents: tuple[int, int]

    @property
    def key(self) -> str:
        return f"synthetic:{self.documents}"

    def scan(self, known: Mapping[str, Known]) -> Iterator[Entry]:
        for number in range(*self.documents):
            name, metadata, access = synthetic.name(number), synthetic.metadata(number), synthetic.access(number)
            yield Entry(
                name, f"synthetic:{name}", "text", "1", partial(_read, number), metadata=metadata, access=access
            )


class SyntheticChunker(Chunker):
    """A chunk for each paragraph."""

    name = "synthetic"

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        texts = enumerate(block.text for block in document.blocks)
        return Chunking(chunks=tuple(Chunk(spans=(Span(i, 0, len(text)),), indexed=text) for i, text in texts))


class SyntheticEmbedder(Embedder):
    """Gives each text the vector that was made with it."""

    name = "synthetic"

    def tokens(self) -> Tokens:
        return tokens()

    def limit(self) -> int:
        return 1000

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        return np.array([_vector(text) if role == "passage" else _question["vector"] for text in texts])


def _vector(text: str) -> Vectors:
    """A retriever may embed texts of its own, which are then like those of some unrelated document."""
    return _passages.pop(text) if text in _passages else synthetic.vectors(crc32(text.encode()))[0]


def _read(document: int) -> bytes:
    texts = synthetic.texts(document)
    _passages.update(zip(texts, synthetic.vectors(document), strict=True))
    return "\n\n".join(texts).encode()


def opened(folder: Path, retriever: object = "flat") -> KnowledgeBase:
    stages = {"parser": "text", "chunker": "synthetic", "embedder": "synthetic"}
    return KnowledgeBase(folder / "base", Pipeline.from_mapping({**stages, "retriever": retriever}))


def ingest(folder: Path, first: int, end: int) -> dict[str, float]:
    started = time.perf_counter()
    report = opened(folder).sync(SyntheticSource(documents=(first, end)))
    if report.failures or report.chunks != end * synthetic.CHUNKS:
        raise SystemExit(f"The sync gave {report.chunks} chunks, and the failures {report.failures}.")
    return {"Sync, µs a chunk": (time.perf_counter() - started) * 1e6 / ((end - first) * synthetic.CHUNKS)}


def search(folder: Path, documents: int) -> dict[str, float]:
    """Each question is asked once, so that nothing is counted or embedded ahead of it."""
    figures, number = {}, 0
    for retriever in dict.fromkeys(["flat", Pipeline.default().retriever.name]):
        base = opened(folder, retriever)
        figures[f"`{retriever}`, first search, ms"] = _timed(base, number := number + 1, documents, {"team": 0})
        for label, filters in FILTERS.items():
            times = [_timed(base, number := number + 1, documents, filters(each)) for each in range(QUESTIONS)]
            figures[f"`{retriever}`, {label}, p50 ms"] = float(np.median(times))
            figures[f"`{retriever}`, {label}, p95 ms"] = float(np.percentile(times, 95))
    return figures


def _timed(base: KnowledgeBase, number: int, documents: int, filters: Mapping[str, Any] | None) -> float:
    text, _question["vector"] = synthetic.question(number, documents)
    started = time.perf_counter()
    if not base.search(text, [ROLE], filters):
        raise SystemExit(f"Nothing was found under {filters}. Use at least 100,000 chunks.")
    return (time.perf_counter() - started) * 1000


def recall(folder: Path, documents: int) -> float:
    """The share of the true top ten, by float32 vectors that are made again, that a dense search gives."""
    questions = [synthetic.question(1_000_000 + number, documents) for number in range(RECALL_QUESTIONS)]
    readable = [number for number in range(documents) if synthetic.access(number) in ((), (ROLE,))]
    asked = np.array([vector for _, vector in questions])
    cosines = np.concatenate([asked @ synthetic.vectors(number).T for number in readable], axis=1)
    base, found = opened(folder, {"use": "flat", "mode": "dense"}), 0
    for (text, _question["vector"]), row in zip(questions, cosines, strict=True):
        places = (divmod(int(place), synthetic.CHUNKS) for place in np.argpartition(row, -TOP)[-TOP:])
        wanted = {synthetic.texts(readable[document])[chunk] for document, chunk in places}
        found += len(wanted & {passage.text for passage in base.search(text, [ROLE], k=TOP)})
    return found / (TOP * len(questions))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chunks", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--scratch", help="where the base is built; it takes about 10 GB for a million chunks")
    arguments = parser.parse_args()
    columns, held = {}, 0
    with TemporaryDirectory(dir=arguments.scratch) as scratch:
        folder = Path(scratch)
        os.environ["KBBENCH_CACHE"] = str(folder / "cache")
        for chunks in sorted(set(arguments.chunks)):
            documents = chunks // synthetic.CHUNKS
            synced, sync_memory = in_fresh_process(ingest, folder, held, documents)
            searched, search_memory = in_fresh_process(search, folder, documents)
            columns[f"{chunks:,} chunks"] = {
                **synced,
                "Sync, peak memory without mapped files, MB": sync_memory.private / MEGABYTE,
                **searched,
                "Search, peak memory with mapped files, MB": search_memory.resident / MEGABYTE,
                "Share of the exact top 10 found, %": 100 * in_fresh_process(recall, folder, documents)[0],
                "Base on disk, bytes a chunk": disk_bytes(folder / "base") / chunks,
                "Cache on disk, bytes a chunk": disk_bytes(folder / "cache") / chunks,
            }
            held = documents
            print_table(columns)


if __name__ == "__main__":
    main()
