"""From bytes to text, and from text to an element tree of what a reader would see."""

import re
from typing import TypeAlias

from lxml import etree

from kbbench.errors import ParseError
from kbbench.model.encoding import to_text

Element: TypeAlias = etree._Element

MAX_MARKUP_BYTES = 64 << 20
"""Several times the longest one-page manuals; a tree takes some twenty times its source in memory."""
MAX_DEPTH = 512
"""Where browsers stop nesting elements too."""
NEVER_SHOWN = frozenset(
    {"script", "style", "template", "noscript", "svg", "canvas", "iframe", "video", "audio", "select", "textarea"}
    | {"title", "dialog", "rp", "rt"}
)
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
SCREEN_READER_CLASSES = frozenset({"sr-only", "visually-hidden", "screen-reader-text"})


def decode(data: bytes, *, html: bool = False) -> str:
    """A text file's characters. HTML may declare its encoding."""
    if len(data) > MAX_MARKUP_BYTES:
        raise ParseError(f"it is larger than the limit of {MAX_MARKUP_BYTES >> 20} MiB for a text format; split it")
    if data.startswith(b"%PDF-"):
        raise ParseError("it is a PDF; give it the ending .pdf")
    text = to_text(data, html=html)
    if "\0" in text:
        raise ParseError("it holds binary data, not text; check that its name has the right ending")
    return text


def parse_html(markup: str) -> Element:
    """The whole page, as its `html` element."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser shows what follows these tags as part of the body, where libxml2 would set it aside.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode(), parser)
    if root is None:
        raise ParseError("it holds no text")
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise ParseError(f"its elements are nested more than {MAX_DEPTH} deep; look for tags that are never closed")
    return root


def classes(element: Element) -> list[str]:
    return str(element.get("class", "")).lower().split()


def words(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def remove(elements: list[Element]) -> None:
    """Empty elements where they stand, so that the text on either side stays apart."""
    for element in elements:
        element.clear(keep_tail=True)


def remove_unseen(root: Element) -> None:
    """Take out scripts and hidden text. A tab or folded panel stays, since one click shows it."""
    panels = {name for value in root.xpath(".//@aria-controls") for name in value.split()}
    remove([element for element in root.iterdescendants() if _is_unseen(element, panels)])


def _is_unseen(element: Element, panels: set[str]) -> bool:
    if element.tag in NEVER_SHOWN:
        return True
    if not element.attrib or element.tag == "body":
        return False
    if element.get("role") == "tabpanel" or element.get("id") in panels:
        return False
    return (
        element.get("hidden") not in (None, "until-found")
        or element.get("aria-hidden") == "true"
        or bool(HIDING_STYLE.search(element.get("style", "")))
        or (element.tag == "a" and not SCREEN_READER_CLASSES.isdisjoint(classes(element)))
    )
