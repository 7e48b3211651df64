"""Parsed documents, made directly, for the stages that come after parsing."""

import random

from kbbench.chunkers.base import ChunkContext
from kbbench.embedders.base import Embedder
from kbbench.model.document import Block, Document, Locator

VOCABULARY = (
    "the pump valve shall be inspected each quarter by a supplier under clause 4.2 and pressure exceeds 1,250 kPa "
    "when naïve façade hydroxymethylcellulose invoice (net) warranty period ends 水泵 or operator must report"
)
WORDS = VOCABULARY.split()


def chunk_context(**fields):
    embedder = Embedder.build("local")
    return ChunkContext(embedder.tokens(), embedder.limit(), lambda texts: embedder.embed(texts, "passage"), **fields)


def sentence(rng, most=30):
    return " ".join(rng.choices(WORDS, k=rng.randint(4, most))).capitalize() + "."


def paragraph(rng, sentences):
    return " ".join(sentence(rng) for _ in range(sentences))


def random_document(seed, blocks=40):
    """Every kind of block, with the awkward ones: no full stop, no space, repeated text, a row of prose."""
    rng = random.Random(seed)
    made, path, page = [], (), 1
    for _ in range(blocks):
        kind = rng.choice(["heading", "heading", "paragraph", "paragraph", "table", "code", "furniture", "awkward"])
        page += rng.random() < 0.3
        if kind == "heading":
            path = path[: rng.randint(0, len(path))]
        fields = {"section_path": path, "locators": (Locator(page=page),)}
        if kind == "table":
            width = rng.choice([2, 4, 40])
            cells = [lambda: str(rng.randint(0, 9999)), lambda: rng.choice(WORDS), lambda: ""]
            rows = [[rng.choice(cells)() for _ in range(width)] for _ in range(rng.choice([1, 3, 25]))]
            rows[-1][-1] = paragraph(rng, rng.choice([1, 20]))
            made.append(Block.table(rows, header_rows=rng.randint(0, 1), **fields))
        elif kind == "code":
            lines = (f"  call({rng.choice(WORDS)})" for _ in range(rng.choice([3, 120])))
            made.append(Block(kind="code", text="\n".join(lines), **fields))
        elif kind == "awkward":
            text = rng.choice([" ".join(rng.choices(WORDS, k=500)), "x-" * 400, "Same again. " * 150, "泵" * 600])
            made.append(Block(kind="paragraph", text=text, **fields))
        elif kind == "paragraph":
            text = paragraph(rng, rng.choice([1, 4, 25]))
            page += 1
            fields["locators"] += (Locator(page=page, offset=text.index(" ", len(text) // 3) + 1),) * (len(text) > 200)
            made.append(Block(kind="paragraph", text=text, **fields))
        else:
            made.append(Block(kind=kind, text=sentence(rng, rng.choice([5, 40])), **fields))
            path += (made[-1].text,) * (kind == "heading")
    return Document(blocks=tuple(made))
