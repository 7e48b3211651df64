"""Captions, known by their label, and the figures that they belong to."""

import re
from collections.abc import Sequence

from kbbench.model.document import Block
from kbbench.structure.pieces import page_of

_LABEL = re.compile(
    r"(?:(?P<table>(?i:table|tab\.|tabelle|tableau|tabla)|表)|(?P<other>(?i:algorithm|listing))"
    r"|(?i:figure|fig\.?|chart|diagram|graph|plate|abbildung|abb\.|figura)|图|図)"
    r"\s*(?:[A-Z]{0,2}[.-]?\d+(?:[.\-–]\d+)*[a-z]?|[IVX]+\b)(?P<mark>\s*[.:|\-–—])?\s*(?P<next>.?)"
)


def is_caption(text: str) -> bool:
    """`Figure 3: Yields` is a caption, and `Figure 3 shows yields` is a sentence."""
    match = _LABEL.match(text)
    return bool(match and not text[0].islower() and (match["mark"] or not re.match(r"[a-z,;)]", match["next"])))


def label_captions(blocks: Sequence[Block]) -> list[Block]:
    """The blocks with captions marked as such, and each figure given the caption beside it."""
    labelled = [
        block.model_copy(update={"kind": "caption"}) if block.kind == "paragraph" and is_caption(block.text) else block
        for block in blocks
    ]
    for position, block in enumerate(labelled):
        label = _LABEL.match(block.text) if block.kind == "caption" else None
        if block.kind != "caption" or (label and (label["table"] or label["other"])):
            continue
        # A caption goes under its figure more often than over it, and serves all the panels in a row.
        for step in (-1, 1):
            place = position + step
            while 0 <= place < len(labelled) and _lacks_caption(labelled[place], page_of(block)):
                labelled[place] = labelled[place].model_copy(update={"caption": block.text})
                place += step
            if place != position + step:
                break
    return labelled


def _lacks_caption(block: Block, page: int | None) -> bool:
    return block.kind == "figure" and not block.caption and page_of(block) == page
