"""One version of one document as a base holds it: its index rows and their Merkle tree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import groupby

from kbbench.model.chunk import Chunk, Chunking
from kbbench.model.corpus import Card
from kbbench.model.document import Document
from kbbench.model.naming import metadata_words, name_words
from kbbench.model.record import Record
from kbbench.model.value import digest

ID_DIGITS = 32
OPENING_CHARACTERS = 1500
"""About half a page: a cover, a title and abstract, or a contract's preamble."""


@dataclass(frozen=True)
class Manifest:
    record: Record
    document: Document
    chunking: Chunking

    @cached_property
    def chunk_ids(self) -> list[str]:
        """An id hashes what the index holds and not where the text lies, so text that moves keeps its row."""
        seen: Counter[tuple[str, str]] = Counter()
        ids = []
        for chunk in self.chunking.chunks:
            seen[texts := (chunk.indexed, chunk.keywords)] += 1
            ids.append(self._row_id(texts, seen[texts]))
        return ids

    @cached_property
    def card(self) -> Card:
        record, opening = self.record, ""
        for block in self.document.blocks:
            if len(opening) >= OPENING_CHARACTERS:
                break
            opening += block.text + "\n"
        names = "\n".join([name_words(record.id), record.title, metadata_words(record.metadata)])
        return Card(record.id, names, opening[:OPENING_CHARACTERS])

    @cached_property
    def card_id(self) -> str:
        return self._row_id(card_text(self.card), 0)

    @property
    def row_ids(self) -> list[str]:
        return [self.card_id, *self.chunk_ids]

    @cached_property
    def serialised_blocks(self) -> list[str]:
        return [block.model_dump_json(exclude_defaults=True) for block in self.document.blocks]

    @cached_property
    def hash(self) -> str:
        """Over sections, over chunks. It leaves out where the source lies and when it was read."""
        blocks, record = self.document.blocks, self.record
        leaves = zip(self.chunking.chunks, self.chunk_ids, strict=True)
        sections = [
            digest(path, [(row, chunk.spans, chunk.parent, chunk.derived) for chunk, row in members])
            for path, members in groupby(leaves, key=lambda leaf: blocks[leaf[0].spans[-1].block].section_path)
        ]
        # What is delivered can change where what is indexed does not.
        delivered = sha256("\n".join(self.serialised_blocks).encode()).hexdigest()
        described = record.type, record.title, record.published, record.language, record.metadata
        return digest(record.id, record.content_hash, record.access, described, self.card_id, delivered, sections)

    def _row_id(self, text: object, occurrence: int) -> str:
        return digest(self.record.id, self.record.access, text, occurrence)[:ID_DIGITS]


def searched_text(chunk: Chunk) -> str:
    return f"{chunk.indexed}\n{chunk.keywords}" if chunk.keywords else chunk.indexed


def card_text(card: Card) -> str:
    return f"{card.names}\n{card.opening}"


def merkle_root(document_hashes: Iterable[str], embedder: str) -> str:
    """`embedder` is the fingerprint of what gave the rows their vectors."""
    return digest(embedder, sorted(document_hashes))
