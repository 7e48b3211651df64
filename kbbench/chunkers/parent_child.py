"""Small children that are searched, inside the sections that they hydrate to."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Literal

from pydantic import Field

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.body import Section, sections, whole
from kbbench.chunkers.header import HeadedChunker, HeaderPart
from kbbench.chunkers.packing import Item, pack
from kbbench.chunkers.prose_children import prose_children
from kbbench.chunkers.table_children import table_children
from kbbench.endpoint import Endpoint
from kbbench.model.chunk import Chunk, Chunking, Span, merge
from kbbench.model.document import Document

TABLE_PROMPT = "Say in two sentences what this table shows and what questions it answers.\n\n{caption}\n{table}"
TABLE_PROMPT_CHARACTERS = 6000
IN_TABLE, IN_SECTION = 0.0, 0.25
"""How good a place these are for a parent to end. Any heading is better, and an outer one best."""


class ParentChildChunker(HeadedChunker):
    """Children on sentence boundaries within one section, and parents of whole sections, merged or split to size.

    Table rows, code, short clauses and callouts are never cut. A table that is divided repeats its header.
    """

    name = "parent_child"

    header: tuple[HeaderPart, ...] = ("title", "metadata", "section")
    """What each child is indexed under. A document with no title goes by its name."""
    size: int = Field(300, ge=32)
    """The most tokens in a child, header included. The embedder's limit wins."""
    parent_size: int = Field(1500, ge=32)
    """The most tokens in a parent, unless one block that may not be cut is longer."""
    children: Literal["passages", "sentences"] = "passages"
    """`sentences` makes each sentence a child."""
    tables: Literal["described", "markdown"] = "described"
    """How a table is searched: by its caption, column names and row labels, or as it is delivered."""
    table_describer: Endpoint | None = None
    """A language model that adds a description of each table."""

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        headers = self.headers(document, context)
        # Children that deliver the same uncut block or rows stay together.
        bundles: list[list[Chunk]] = []
        items: list[Item] = []
        for section in sections(document):
            strength = 0.5 + 0.5 / (1 + section.depth)
            for chunk, size in self._children(document, section, headers.over(section.path), context):
                last = bundles[-1][-1].spans[-1] if bundles else None
                if last in chunk.spans:
                    bundles[-1].append(chunk)
                    added = size if chunk.spans[-1] != last else 0
                    items[-1] = replace(items[-1], size=items[-1].size + added)
                else:
                    in_table = last and last.block == chunk.spans[0].block and document.blocks[last.block].rows
                    bundles.append([chunk])
                    items.append(Item(size, IN_TABLE if in_table else strength, chunk.indexed))
                strength = IN_SECTION
        families = [[chunk for i in group for chunk in bundles[i]] for group in pack(items, self.parent_size)]
        return Chunking(
            chunks=tuple(
                chunk.model_copy(update={"parent": n}) for n, family in enumerate(families) for chunk in family
            ),
            parents=tuple(merge(span for chunk in family for span in chunk.spans) for family in families),
        )

    def _children(
        self, document: Document, section: Section, header: str, context: ChunkContext
    ) -> Iterator[tuple[Chunk, int]]:
        """Each child, and the tokens that it delivers."""
        blocks, tokens = document.blocks, context.tokens
        most = min(self.size, context.limit)
        if tokens.count(header) > most // 2:
            header = tokens.cut(header, most // 2) + "\n"
        room = most - tokens.count(header)
        # What the header or a table's description already says is delivered with the next child, and not indexed twice.
        said = {blocks[i].caption for i in section.blocks if blocks[i].rows and self.tables == "described"}
        carried: list[Span] = []
        for is_table, run in groupby(section.blocks, key=lambda i: bool(blocks[i].rows)):
            positions = list(run)
            if is_table:
                children = [child for i in positions for child in self._table(document, i, header, room, context)]
            else:
                while positions and self._in_header(document, positions[0], header):
                    carried.append(whole(document, positions.pop(0)))
                if len(positions) == 1 and blocks[positions[0]].text in said and positions[0] != section.blocks[-1]:
                    carried.append(whole(document, positions.pop()))
                children = [
                    (Chunk(spans=child.spans, indexed=header + child.text), child.size)
                    for child in prose_children(document, positions, room, self.children == "sentences", tokens)
                    if child.text
                ]
                children += self._described(document, positions, header, room, context)
            for chunk, size in children:
                size += sum(tokens.count(blocks[span.block].text) for span in carried)
                yield chunk.model_copy(update={"spans": merge([*carried, *chunk.spans])}), size
                carried = []
        if carried:
            size = sum(tokens.count(blocks[span.block].text) for span in carried)
            yield Chunk(spans=tuple(carried), indexed=header.strip() or blocks[carried[0].block].text), size

    def _in_header(self, document: Document, position: int, header: str) -> bool:
        block = document.blocks[position]
        return block.kind == "heading" and " ".join(block.text.split()) in header

    def _table(
        self, document: Document, position: int, header: str, room: int, context: ChunkContext
    ) -> Iterator[tuple[Chunk, int]]:
        block, described = document.blocks[position], self.tables == "described"
        most_delivered = min(self.parent_size, 2 * self.size)
        for number, child in enumerate(
            table_children(block, position, described, room, most_delivered, context.tokens)
        ):
            chunk = Chunk(spans=child.spans, indexed=header + child.text, keywords=child.keywords, derived=described)
            yield chunk, child.size
            if number == 0 and self.table_describer:
                prompt = TABLE_PROMPT.format(caption=block.caption, table=block.text[:TABLE_PROMPT_CHARACTERS])
                description = context.tokens.cut(self.table_describer.chat(prompt), room)
                yield Chunk(spans=child.spans, indexed=header + description, derived=True), child.size

    def _described(
        self, document: Document, positions: list[int], header: str, room: int, context: ChunkContext
    ) -> Iterator[tuple[Chunk, int]]:
        """A figure is found by its description, and delivers its own text and its caption."""
        for i in positions:
            block = document.blocks[i]
            if block.description:
                captions = [j for j in (i - 1, i + 1) if j in positions and document.blocks[j].text == block.caption]
                spans = merge(whole(document, j) for j in (i, *captions))
                indexed = header + context.tokens.cut(f"{block.caption}\n{block.description}".strip(), room)
                yield Chunk(spans=spans, indexed=indexed, derived=True), 0
