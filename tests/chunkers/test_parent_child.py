import random

import pytest

from kbbench.chunkers.base import Chunker
from kbbench.model.chunk import render
from kbbench.model.document import Block, Document
from kbbench.text.sentences import sentences
from tests.support.documents import chunk_context, paragraph, random_document


def chunked(*blocks, context=None, **options):
    document = Document(blocks=blocks)
    chunking = Chunker.build({"use": "parent_child", **options}).chunk(document, context or chunk_context())
    return chunking, [render(blocks, chunk.spans) for chunk in chunking.chunks]


def prose(text, *path):
    return Block(kind="paragraph", text=text, section_path=path)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", [{}, {"tables": "markdown"}, {"children": "sentences"}, {"size": 64}])
def test_every_child_fits_the_embedder_with_its_header(seed, options):
    context = chunk_context(title="A very long title " * 30, metadata={"owner": "Maintenance " * 50})
    chunking, _ = chunked(*random_document(seed).blocks, context=context, **options)
    sizes = context.tokens.counts([chunk.indexed for chunk in chunking.chunks])
    assert context.limit == 254
    assert max(sizes) <= min(254, options.get("size", 300))


def test_a_child_is_indexed_under_title_metadata_and_section_path():
    chunking, delivered = chunked(
        Block(kind="heading", text="4 Fees"),
        Block(kind="heading", text="4.3 Late fees", section_path=("4 Fees",)),
        prose("Interest runs at 1.5% a month.", "4 Fees", "4.3 Late fees"),
        context=chunk_context(title="Supply Agreement", metadata={"year": 2024}),
    )
    assert [chunk.indexed for chunk in chunking.chunks] == [
        "Supply Agreement | 2024\n4 Fees > 4.3 Late fees\nInterest runs at 1.5% a month."
    ]
    assert delivered == ["4 Fees\n\n4.3 Late fees\n\nInterest runs at 1.5% a month."]


def test_long_prose_gives_full_children_on_sentence_ends_and_parents_of_section_size():
    rng, context = random.Random(1), chunk_context()
    blocks = [prose(paragraph(rng, rng.randint(2, 12))) for _ in range(120)]
    chunking, delivered = chunked(*blocks)
    parents = context.tokens.counts([render(blocks, spans) for spans in chunking.parents])
    children = context.tokens.counts(delivered)
    assert all(text.rstrip().endswith(".") for text in delivered)
    assert sum(children) / len(children) > 185
    assert max(parents) <= 1500
    assert sum(parents) / len(parents) > 1000
    assert min(parents) >= 750


@pytest.mark.parametrize("seed", range(5))
def test_an_edit_moves_only_the_boundaries_near_it(seed):
    rng = random.Random(seed)
    blocks = [prose(paragraph(rng, 5)) for _ in range(300)]
    before, _ = chunked(*blocks)
    blocks[10] = prose(blocks[10].text + " " + paragraph(rng, 3))
    after, _ = chunked(*blocks)
    assert len(after.chunks) > 150
    assert 1 <= len({chunk.indexed for chunk in after.chunks} - {chunk.indexed for chunk in before.chunks}) <= 8


def test_a_long_table_is_described_in_full_and_delivered_in_whole_rows_under_its_header():
    rows = [["Depot", "Fuel (litres)", "Cost"], *([f"Depot number {i}", f"{i}.5", f"${i},000"] for i in range(1, 400))]
    table = Block.table(rows, caption="Table 2: Fuel by depot")
    chunking, delivered = chunked(table)
    lines = table.text.split("\n")
    assert len(chunking.parents) > 1
    for text in [*delivered, *(render([table], spans) for spans in chunking.parents)]:
        assert text.split("\n")[:2] == lines[:2]
    assert [line for text in delivered for line in text.split("\n")[2:]] == lines[2:]
    for chunk, text in zip(chunking.chunks, delivered, strict=True):
        assert chunk.derived
        assert "Table 2: Fuel by depot\nTable: Depot; Fuel (litres); Cost" in chunk.indexed
        for label, fuel, _ in (line.strip("|").split("|") for line in text.split("\n")[2:]):
            assert label in chunk.indexed
            assert fuel in chunk.keywords.split()
    assert "Fuel (litres) from 1.5 to 399.5" in chunking.chunks[0].indexed


def test_every_column_name_of_a_wide_table_is_searchable():
    names = [f"sensor {i} reading" for i in range(150)]
    chunking, _ = chunked(Block.table([names, ["1"] * 150]))
    indexed = " ".join(" ".join(chunk.indexed for chunk in chunking.chunks).split())
    assert all(f" {i} " in indexed for i in range(150))


@pytest.mark.parametrize(
    "block",
    [
        Block(kind="code", text="\n".join(f"total += price({i})" for i in range(200))),
        prose("Warning: " + paragraph(random.Random(0), 12)),
        prose("The tenant pays. The landlord repairs. Either may end the lease."),
    ],
    ids=["code", "callout", "short clause"],
)
def test_what_must_stay_whole_is_never_cut(block):
    rng = random.Random(2)
    chunking, _ = chunked(prose(paragraph(rng, 9)), block, prose(paragraph(rng, 9)), parent_size=300)
    spans = {span for chunk in chunking.chunks for span in chunk.spans if span.block == 1}
    assert spans == {(1, 0, len(block.text))}
    assert sum(any(span.block == 1 for span in parent) for parent in chunking.parents) == 1


def test_sentences_do_not_end_at_abbreviations_or_clause_numbers():
    text = "4.3. See Fig. 2 of the U.S. Code, e.g. Part A. It costs 1.5 dollars. Pay now! 完成。下一个"
    assert [text[start:end].strip() for start, end in sentences(text)] == [
        "4.3. See Fig. 2 of the U.S. Code, e.g. Part A. It costs 1.5 dollars.",
        "Pay now!",
        "完成。",
        "下一个",
    ]
