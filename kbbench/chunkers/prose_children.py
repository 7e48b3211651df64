"""The children of a section's running text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbbench.chunkers.body import BLOCK_BREAK, whole
from kbbench.chunkers.breaks import LINE_BREAKS, divide
from kbbench.chunkers.packing import Item, pack
from kbbench.model.chunk import Span, merge, render
from kbbench.model.document import Block, Document
from kbbench.text.sentences import sentences
from kbbench.tokens import Tokens

SHORT_CLAUSE_TOKENS = 100
"""A block up to this long is one thought, and is never cut."""
_CALLOUT = re.compile(r"\W*(warning|caution|danger|important|attention|notice|note|tip)\s*[:!.\n—–-]", re.IGNORECASE)
AT_BLOCK, AT_SENTENCE, IN_SENTENCE = 1.0, 0.5, 0.0


@dataclass(frozen=True)
class ProseChild:
    spans: tuple[Span, ...]
    text: str
    size: int
    """The tokens that it delivers."""


@dataclass(frozen=True)
class _Unit:
    read: Span
    """What is indexed."""
    delivered: Span
    """The same, or all of a block that must not be cut but is too long to embed at once."""
    item: Item


def prose_children(
    document: Document, positions: Sequence[int], room: int, by_sentence: bool, tokens: Tokens
) -> Iterator[ProseChild]:
    """Consecutive blocks as children of at most `room` tokens, cut between blocks or sentences."""
    blocks = document.blocks
    sizes = dict(zip(positions, tokens.counts([blocks[i].text for i in positions]), strict=True))
    units = [unit for i in positions for unit in _units(document, i, sizes[i], room, by_sentence, tokens)]
    items = [unit.item for unit in units]
    for group in _single_sentences(items, room) if by_sentence else pack(items, room):
        spans = merge(units[i].delivered for i in group)
        uncut = {units[i].read.block for i in group if units[i].read != units[i].delivered}
        size = sum(sizes[i] for i in uncut) + sum(items[i].size for i in group if units[i].read.block not in uncut)
        # Where a page ends with a sentence, a break between paragraphs comes and goes as the text reflows.
        text = render(blocks, merge(units[i].read for i in group)).strip().replace(BLOCK_BREAK, " ")
        yield ProseChild(spans, text, size)


def _single_sentences(items: Sequence[Item], room: int) -> list[range]:
    starts = [i for i, item in enumerate(items) if i == 0 or item.strength > IN_SENTENCE]
    return [
        range(start + group.start, start + group.stop)
        for start, stop in zip(starts, [*starts[1:], len(items)], strict=False)
        for group in pack(items[start:stop], room)
    ]


def _stays_whole(block: Block) -> bool:
    return block.kind in ("code", "formula") or bool(_CALLOUT.match(block.text))


def _units(
    document: Document, position: int, size: int, room: int, by_sentence: bool, tokens: Tokens
) -> Iterator[_Unit]:
    block, all_of_it = document.blocks[position], whole(document, position)
    text = block.text
    # A paragraph with no layout is a whole page of plain text, whatever word it opens with.
    uncut = size <= SHORT_CLAUSE_TOKENS or (_stays_whole(block) and (block.kind != "paragraph" or size <= 2 * room))
    if size <= room and uncut and not (by_sentence and block.kind != "code"):
        yield _Unit(all_of_it, all_of_it, Item(size, AT_BLOCK, text))
        return
    ranges = [(0, len(text))] if block.kind == "code" else sentences(text)
    for (start, end), length in zip(ranges, tokens.counts([text[a:b] for a, b in ranges]), strict=True):
        if length <= room:
            parts = [(start, end, length)]
        elif block.kind == "code":
            parts = list(divide(text, start, end, room, tokens, LINE_BREAKS))
        else:
            parts = list(divide(text, start, end, room, tokens))
        for left, right, part_size in parts:
            span = Span(position, left, right)
            strength = AT_BLOCK if left == 0 else AT_SENTENCE if left == start else IN_SENTENCE
            yield _Unit(span, all_of_it if uncut else span, Item(part_size, strength, text[left:right]))
