"""What holds for every chunker, on random documents."""

import pytest

from kbbench.chunkers.base import Chunker
from kbbench.model.chunk import render
from kbbench.model.document import Block, Document
from kbbench.stage import stages
from tests.support.documents import chunk_context, random_document

BUILT_IN = [name for name, stage in stages("chunker").items() if stage.__module__.startswith("kbbench.")]
VARIANTS = [
    *({"use": name} for name in BUILT_IN),
    {"use": "recursive", "size": 90, "overlap": 40, "per_page": False},
    {"use": "fixed", "size": 7, "overlap": 0, "per_page": False},
    {"use": "parent_child", "children": "sentences"},
    {"use": "parent_child", "tables": "markdown", "header": []},
    {"use": "parent_child", "size": 40, "parent_size": 100, "header": ["name", "summary", "section"]},
]


@pytest.mark.parametrize("spec", VARIANTS, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_no_text_is_lost_and_no_furniture_is_kept(spec, seed):
    document = random_document(seed, blocks=12 if spec["use"] == "semantic" else 40)
    chunking = Chunker.build(spec).chunk(document, chunk_context())
    covered = [set() for _ in document.blocks]
    for chunk in chunking.chunks:
        assert chunk.spans
        assert chunk.indexed.strip()
        for block, start, end in chunk.spans:
            assert 0 <= start <= end <= len(document.blocks[block].text)
            covered[block].update(range(start, end))
    for block, seen in zip(document.blocks, covered, strict=True):
        wanted = {i for i, character in enumerate(block.text) if character.isalnum()}
        assert not seen if block.kind == "furniture" else wanted <= seen


@pytest.mark.parametrize("name", ["fixed", "recursive", "section", "page", "semantic"])
def test_spans_give_back_exactly_what_is_indexed(name):
    document = random_document(7, blocks=12)
    chunks = Chunker.build(name).chunk(document, chunk_context()).chunks
    assert chunks
    assert [render(document.blocks, chunk.spans).strip() for chunk in chunks] == [chunk.indexed for chunk in chunks]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_document_of_furniture_alone_has_no_chunks(name):
    document = Document(blocks=(Block(kind="furniture", text="Page 1"),))
    assert Chunker.build(name).chunk(document, chunk_context()).chunks == ()
