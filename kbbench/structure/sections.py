"""The default structure recovery."""

from kbbench.model.document import Block, Document
from kbbench.structure.base import Structure


class Sections(Structure):
    """Builds a section tree over any parser's flat blocks."""

    name = "sections"

    def recover(self, document: Document) -> Document:
        return document.model_copy(update={"blocks": tuple(_with_paths(document.blocks))})


def _with_paths(blocks: tuple[Block, ...]) -> list[Block]:
    above: list[tuple[int, str]] = []
    placed = []
    for block in blocks:
        level = block.level or 1
        if block.kind == "heading":
            above = [entry for entry in above if entry[0] < level]
        placed.append(block.model_copy(update={"section_path": tuple(text for _, text in above)}))
        if block.kind == "heading":
            above.append((level, block.text))
    return placed
