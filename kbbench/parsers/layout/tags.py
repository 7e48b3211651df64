"""What a tagged PDF declares about its text."""

import re
from typing import NamedTuple

from kbbench.parsers.layout.pdfium import each, function, string

HEADING = re.compile(r"H([1-6])")
BLOCK_TAGS = {"P", "LI", "TOCI", "Caption", "Title", "H"}
MAX_ELEMENTS = 20_000
"""More elements than a page has, so only a tree with a cycle reaches it."""


class Tag(NamedTuple):
    element: int
    """Equal for text in one paragraph, heading or list item."""
    level: int | None
    """Set for a heading."""


Tags = dict[int, Tag]
"""By marked-content id."""


def read_tags(page: int) -> Tags:
    tags: Tags = {}
    if not (tree := function("FPDF_StructTree_GetForPage")(page)):
        return tags
    try:
        roots = each("FPDF_StructTree_GetChildAtIndex", tree, range(function("FPDF_StructTree_CountChildren")(tree)))
        waiting: list[tuple[int, Tag | None]] = [(root, None) for root in roots if root]
        for _ in range(MAX_ELEMENTS):
            if not waiting:
                break
            element, tag = waiting.pop()
            name = string("FPDF_StructElement_GetType", element)
            if name == "Table":
                continue
            if heading := HEADING.fullmatch(name):
                tag = Tag(element, int(heading[1]))
            elif name in BLOCK_TAGS and not tag:
                tag = Tag(element, None)
            children = range(function("FPDF_StructElement_CountChildren")(element))
            if tag:
                marks = each("FPDF_StructElement_GetChildMarkedContentID", element, children)
                tags.update((mark, tag) for mark in marks if mark >= 0)
            waiting += [
                (child, tag) for child in each("FPDF_StructElement_GetChildAtIndex", element, children) if child
            ]
    finally:
        function("FPDF_StructTree_Close")(tree)
    return tags
