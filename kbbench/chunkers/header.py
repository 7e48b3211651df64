"""The header that a chunk is indexed under, which tells it apart from its like in other documents and sections."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from kbbench.chunkers.base import ChunkContext, Chunker
from kbbench.chunkers.body import BLOCK_BREAK
from kbbench.endpoint import Endpoint
from kbbench.model.chunk import Chunk, Chunking, Span, render
from kbbench.model.document import Document
from kbbench.model.naming import metadata_words, name_words

HeaderPart = Literal["name", "title", "metadata", "summary", "section"]

PART_SHARE = 1 / 10
"""The most of the embedder's limit that one part takes, or one heading of the section path."""
HEADER_SHARE = 2 / 5
SUMMARY_SOURCE_CHARACTERS = 6000
PROSE_CHARACTERS = 120
"""Separates a document's first real paragraph from the lines of its cover."""
_SERIAL = re.compile(r"(?<!\S)(?=\S*\d)\S{6,}")
"""A long code in a file's name, which takes many tokens and means nothing to an embedder."""


class HeadedChunker(Chunker):
    header: tuple[HeaderPart, ...] = ()
    """What each chunk is indexed under. A document with no title goes by its name."""
    headings: int = Field(2, ge=1)
    """How many of the section path's innermost headings the header holds."""
    summarizer: Endpoint | None = None
    """Writes the header's summary, which is otherwise the opening of the first paragraph."""

    def headers(self, document: Document, context: ChunkContext) -> "Headers":
        parts = {
            "name": lambda: name_words(context.name),
            "title": lambda: context.title or _SERIAL.sub("", name_words(context.name)),
            "metadata": lambda: metadata_words(context.metadata),
            "summary": lambda: self._summary(document),
        }
        # What tells a file from its like often comes at the end of its name.
        shares = {part: HEADER_SHARE if part == "name" else PART_SHARE for part in self.header if part != "section"}
        about = (_short(parts[part](), share, context) for part, share in shares.items())
        return Headers(about, self.headings if "section" in self.header else 0, context)

    def plain(self, document: Document, context: ChunkContext, pieces: Iterable[tuple[Span, ...]]) -> Chunking:
        """Each piece as a chunk that is indexed and delivered as it stands."""
        headers, blocks = self.headers(document, context), document.blocks
        return Chunking(
            chunks=tuple(
                Chunk(spans=spans, indexed=headers.over(blocks[spans[0].block].path_with_heading) + text)
                for spans in pieces
                if (text := render(blocks, spans).strip())
            )
        )

    def _summary(self, document: Document) -> str:
        paragraphs = [block.text for block in document.blocks if block.kind in ("paragraph", "heading")]
        if self.summarizer is None:
            return next((text for text in paragraphs if len(text) >= PROSE_CHARACTERS), "")
        opening = BLOCK_BREAK.join(paragraphs)[:SUMMARY_SOURCE_CHARACTERS]
        return self.summarizer.chat(f"Say in at most 15 words what this document is.\n\n{opening}")


class Headers:
    """One document's headers."""

    def __init__(self, about: Iterable[str], headings: int, context: ChunkContext) -> None:
        self._context = context
        self._headings = headings
        self._about = " | ".join(dict.fromkeys(filter(None, about)))
        self._made: dict[tuple[str, ...], str] = {}

    def over(self, path: tuple[str, ...]) -> str:
        """The header of one section, ending in a line break unless it is empty."""
        path = path[-self._headings :] if self._headings else ()
        if path not in self._made:
            headings = [
                _short(heading, PART_SHARE, self._context) for heading in path if heading != self._context.title
            ]
            while True:
                header = "".join(f"{line}\n" for line in (self._about, " > ".join(headings)) if line)
                if len(headings) <= 1 or self._context.tokens.count(header) <= HEADER_SHARE * self._context.limit:
                    break
                del headings[0]  # The innermost headings say most about a chunk.
            self._made[path] = header
        return self._made[path]


def _short(text: str, share: float, context: ChunkContext) -> str:
    return context.tokens.cut(" ".join(text.split()), int(share * context.limit))
