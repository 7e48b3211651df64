"""The chunkers that other libraries provide, and the tracing of their chunks back to spans."""

import random

import pytest

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.by_title import ByTitle
from kbbench.chunkers.docling_hybrid import DoclingHybrid
from kbbench.chunkers.tracing import Trace, ink
from kbbench.errors import KbbenchError
from kbbench.model.chunk import render
from kbbench.model.document import Block, Document
from kbbench.tokens import tokens
from tests.support.samples import installed

WORDS = [
    "fee",
    "late",
    "a_b",
    "*",
    "<b>",
    "&amp;",
    "|",
    "#",
    "1.",
    "\n",
    "\n\n",
    "\t",
    "\u00a0",
    "規則",
    "x" * 150,
    "\\",
    "-",
    "\x0c",
    "\x02",
]


@pytest.fixture(params=[ByTitle(size=120), DoclingHybrid(size=48)], ids=lambda chunker: chunker.name)
def chunker(request):
    return installed(request.param)


def chunks_of(chunker, blocks):
    return chunker.chunk(Document(blocks=tuple(blocks)), ChunkContext(tokens(), 254, embed=None)).chunks


def random_block(generator):
    def text(most):
        return " ".join(generator.choices(WORDS, k=generator.randint(0, most)))

    kind = generator.choice(["heading", "paragraph", "paragraph", "list_item", "code", "furniture", "table"])
    if kind != "table":
        return Block(kind=kind, text=text(4 if kind == "heading" else 60))
    width = generator.randint(1, 3)
    rows = [[text(3) for _ in range(width)] for _ in range(generator.randint(1, 9))]
    return Block.table(rows, header_rows=generator.randint(0, min(2, len(rows))))


def test_no_text_is_lost_and_furniture_stays_out(chunker):
    for seed in range(150):
        generator = random.Random(seed)
        blocks = [random_block(generator) for _ in range(generator.randint(1, 8))]
        spans = [span for chunk in chunks_of(chunker, blocks) for span in chunk.spans]
        for position, block in enumerate(blocks):
            own = [span for span in spans if span.block == position]
            if block.kind == "furniture":
                assert not own, seed
            elif not block.rows:
                assert ink(render(blocks, own)) == ink(block.text), seed
            elif any(map(any, block.rows)):
                assert {n for span in own for n in range(span.start, span.end)} >= {
                    n for n, character in enumerate(block.text) if character != "\n"
                }, seed


def test_a_chunk_delivers_the_text_that_was_indexed(chunker):
    text = " ".join(f"Clause {number} sets a fee." for number in range(40))
    blocks = [Block(kind="heading", text="Fees", level=1), Block(kind="paragraph", text=text)]
    chunks = chunks_of(chunker, blocks)
    assert len(chunks) > 3
    assert all(chunk.indexed.endswith(render(blocks, chunk.spans[-1:])) for chunk in chunks)
    assert all(tokens().count(chunk.indexed) <= 48 for chunk in chunks)


def test_part_of_a_table_is_delivered_as_the_indexed_rows_under_the_header(chunker):
    table = Block.table([["Zone", "Rate"], *([f"z{number}", f"rate{number}x"] for number in range(60))])
    chunks = chunks_of(chunker, [table])
    assert len(chunks) > 3
    for chunk in chunks:
        header, _, *rows = render([table], chunk.spans).split("\n")
        rates = [row.split("|")[2] for row in rows]
        assert header == "|Zone|Rate|"
        assert "Rate" in chunk.indexed
        assert rates == [row[1] for row in table.rows[1:] if row[1] in chunk.indexed]


def test_text_that_cannot_be_traced_is_an_error():
    trace = Trace([Block(kind="paragraph", text="one two")])
    trace.add(0, "one two")
    with pytest.raises(KbbenchError, match="changed the text"):
        trace.follow("one three")
