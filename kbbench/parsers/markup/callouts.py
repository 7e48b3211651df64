"""Notes and warnings, as documentation tools mark them up."""

import re
from collections.abc import Sequence

from kbbench.model.document import Block
from kbbench.parsers.markup.tree import Element, classes, words

LABELS = ("danger", "warning", "caution", "important", "attention", "tip", "hint", "info", "note")
BOXES = ("admonition", "admonitionblock", "theme-admonition", "callout", "alert", "markdown-alert", "notecard")
MAX_LABEL_CHARACTERS = 80
"""Separates a callout's title from its first sentence."""


def callout_label(element: Element) -> str | None:
    """What kind of callout an element is, or None if it is not one."""
    names = classes(element)
    if element.tag not in ("div", "aside", "blockquote", "p", "details", "section"):
        return None
    marked = element.get("role") == "note" or any(name in BOXES for name in names)
    # `info` alone names all sorts of boxes.
    parts = {part for name in names for part in re.split(r"[-_]+", name)} if marked else set(names) - {"info"}
    return next((label.capitalize() for label in LABELS if label in parts), "Note" if marked else None)


def merge_callout(element: Element, label: str, blocks: Sequence[Block]) -> list[Block]:
    """One block that begins with the label, so that a warning is never retrieved as plain advice.

    A table in it stays a table, and a box with headings of its own is a section and stays as it is.
    """
    if not blocks or any(block.kind == "heading" for block in blocks[1:]):
        return list(blocks)
    first = blocks[0]
    if len(blocks) > 1 and _is_title(element, first, label):
        label, blocks = first.text.rstrip(": "), blocks[1:]
    end = next((position for position, block in enumerate(blocks) if block.kind == "table"), len(blocks))
    text = "\n".join(block.text for block in blocks[:end])
    if not re.match(rf"(?:{'|'.join(LABELS)})\s*[:!.]", text, re.IGNORECASE):
        text = f"{label}: {text}".strip()
    return [Block(kind="paragraph", text=text, locators=first.locators), *blocks[end:]]


def _is_title(element: Element, first: Block, label: str) -> bool:
    if first.kind == "heading" or first.text.rstrip(": ").lower() == label.lower():
        return True
    titles = element.xpath(".//summary | .//*[contains(@class, 'title') or contains(@class, 'Heading')]")
    return len(first.text) <= MAX_LABEL_CHARACTERS and any(words(title) == first.text for title in titles)
