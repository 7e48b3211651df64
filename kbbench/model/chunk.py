"""What a chunker makes of a document: spans into its blocks, and the strings that are indexed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kbbench.model.document import Block, Locator
from kbbench.model.value import Value

Blocks = Sequence[Block] | Mapping[int, Block]
"""A document's blocks by position; a mapping holds only those that are needed."""


class Span(NamedTuple):
    """The characters `start` to `end` of the block at position `block`."""

    block: int
    start: int
    end: int


class Chunk(Value):
    """What is ranked. Its neighbours are the chunks before and after it."""

    spans: tuple[Span, ...]
    indexed: str
    """The exact string that is embedded and searched, header included."""
    keywords: str = ""
    """More text for keyword search alone, such as a table's figures, which mean nothing to an embedder."""
    parent: int | None = None
    """A position in `Chunking.parents`; a chunk with none is delivered by itself."""
    derived: bool = False
    """`indexed` is generated text, such as a table's description. A hit still delivers the spans."""


class Chunking(Value):
    """A document's chunks in reading order, and the parents that they hydrate to."""

    chunks: tuple[Chunk, ...]
    parents: tuple[tuple[Span, ...], ...] = ()


def render(blocks: Blocks, spans: Iterable[Span]) -> str:
    """The text of some spans: a blank line between blocks, and a line break at a gap inside one."""
    parts: list[str] = []
    previous = None
    for span in spans:
        if previous and previous.block != span.block:
            parts.append("\n\n")
        elif previous and previous.end != span.start:
            parts.append("\n")
        parts.append(blocks[span.block].text[span.start : span.end])
        previous = span
    return "".join(parts)


def locate(blocks: Blocks, spans: Iterable[Span]) -> list[Locator]:
    """The distinct places where some spans lie."""
    return list(dict.fromkeys(place for span in spans for place in blocks[span.block].locate(span.start, span.end)))


def merge(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The same characters in reading order, each once, in as few spans as can be."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and merged[-1].block == span.block and span.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return tuple(merged)
