"""A document's body as Markdown, in which its words stay words."""

import re

from kbbench.model.document import Block, Document

DEEPEST_HEADING = 6
_INLINE = re.compile(r"[`*\[<]|\\(?!\|)|(?<![^\W_])_|&(?=#?\w+;)")
_OPENING = re.compile(r"^( *)([#>=~+-])", re.MULTILINE)
_BULLET = re.compile(r"^[•◦▪‣●○■·*+–-]\s+")
_NUMBERED = re.compile(r"\d+[.)] ")


def to_markdown(document: Document) -> str:
    shown = (block for block in document.blocks if block.kind != "furniture" and block.text.strip())
    return "\n\n".join(map(_block, shown)) + "\n"


def _block(block: Block) -> str:
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text}\n{fence}"
    if block.kind == "heading":
        return f"{'#' * min(len(block.section_path) + 1, DEEPEST_HEADING)} {_escaped(' '.join(block.text.split()))}"
    if block.kind == "list_item" and not _NUMBERED.match(block.text):
        return "- " + _escaped(_BULLET.sub("", block.text))
    return _escaped(block.text)


def _escaped(text: str) -> str:
    return _OPENING.sub(r"\1\\\2", _INLINE.sub(r"\\\g<0>", text))
