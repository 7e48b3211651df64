import random

import pytest
from langchain_text_splitters import RecursiveCharacterTextSplitter

from kbbench.chunkers.base import Chunker
from kbbench.errors import ConfigError
from kbbench.model.document import Block, Document, Locator
from tests.support.documents import chunk_context, paragraph


def paged(*texts):
    pages = (Block(kind="paragraph", text=text, locators=(Locator(page=n),)) for n, text in enumerate(texts, 1))
    return Document(blocks=tuple(pages))


def indexed(spec, document, **context):
    return [chunk.indexed for chunk in Chunker.build(spec).chunk(document, chunk_context(**context)).chunks]


def test_recursive_gives_langchains_own_pieces_page_by_page():
    rng = random.Random(0)
    pages = ["\n".join(paragraph(rng, 2) for _ in range(8)) for _ in range(3)]
    splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=50)
    assert indexed("recursive", paged(*pages)) == [piece for page in pages for piece in splitter.split_text(page)]


def test_fixed_windows_overlap():
    spec = {"use": "fixed", "size": 4, "overlap": 1}
    assert indexed(spec, paged("a b c d e f g h")) == ["a b c d", "d e f g", "g h"]


def test_a_page_chunk_ends_where_a_paragraph_crosses_the_page():
    block = Block(
        kind="paragraph", text="ends here and goes on", locators=(Locator(page=1), Locator(page=2, offset=10))
    )
    assert indexed("page", Document(blocks=(block,))) == ["ends here", "and goes on"]


def test_semantic_cuts_where_the_subject_changes():
    cooking = "Simmer the onions in butter. Stir the onions until soft. Add more butter to the onions."
    tax = "The tax return is due in April. A late tax return draws a fine. File the tax return online."
    assert indexed("semantic", paged(f"{cooking} {tax}")) == [cooking, tax]


def test_a_flat_chunk_can_stand_under_the_files_name():
    spec = {"use": "recursive", "header": ["name"]}
    assert indexed(spec, paged("Book early."), name="hr/travel_policy.pdf") == ["hr travel policy\nBook early."]


def test_an_overlap_as_large_as_the_chunk_is_refused():
    with pytest.raises(ConfigError, match=r"overlap \(50\) must be less than size \(50\)"):
        Chunker.build({"use": "recursive", "size": 50})
