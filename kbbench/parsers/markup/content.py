"""A page's main content, without the site around it.

The extractor only says where the content lies. The blocks come from the page itself, because an extractor's own
output loses anchors and spans, and drops lists and subheadings that have many links.
"""

import re
import warnings
from collections import Counter
from functools import cache
from itertools import takewhile

from lxml import etree

from kbbench.model.document import Block
from kbbench.parsers.markup.blocks import read_blocks
from kbbench.parsers.markup.tree import Element, classes, remove, words

SITE_PARTS = etree.XPath(
    ".//nav | .//*[@role='navigation' or @role='search' or @role='banner' or @role='contentinfo']"
    " | .//button[not(@aria-expanded or @aria-controls or ancestor::h2 or ancestor::h3 or ancestor::h4)]"
    " | (.//header[not(.//h1)] | .//footer)[not(ancestor::main or ancestor::article or ancestor::section"
    " or ancestor::blockquote or ancestor::figure or ancestor::*[@role='main'])]"
)
SITE_NAMES = re.compile(
    r"(?:^|[-_ ])(?:nav|navbar|navheader|navfooter|navigation|menu|cookies?|consent"
    r"|share|social|related|comments|ads?|promo|newsletter)(?:$|[-_ ])|sidebar|footer|breadcrumb"
)
SHINGLE = 20
"""Texts are compared in runs of this many letters. A shorter block, such as "Home", could match by chance."""
MOSTLY = 0.6
"""The share of a block that must be in the extractor's text, or be links, for the block to count as such."""
WRAPPER = 0.25
"""An element with this share of the extractor's blocks is content, whatever it is named."""


def main_blocks(root: Element) -> list[Block]:
    """The blocks of the page's own `main` landmark or, if it has none, of where the extractor finds the content."""
    remove([part for part in SITE_PARTS(root) if not part.xpath(".//main | .//*[@role='main']")])
    landmarks = root.xpath("(.//main | .//*[@role='main'])[not(ancestor::main or ancestor::*[@role='main'])]")
    if blocks := [block for landmark in landmarks for block, _ in read_blocks(landmark)]:
        return blocks
    found = read_blocks(root)
    chosen = _chosen(root, [block for block, _ in found])
    if not chosen:
        return [block for block, _ in found]
    holding = Counter(ancestor for position in chosen for ancestor in _lineage(found[position][1]))
    region = _widened(next(each for each in _lineage(found[chosen[0]][1]) if holding[each] == len(chosen)))
    titles = [position for position in range(chosen[0]) if found[position][0].level == 1]

    is_links = cache(_is_links)

    def belongs(position: int, block: Block, element: Element) -> bool:
        lineage = _lineage(element)
        if region not in lineage:
            return position in titles[-1:]
        # A wrapper of the content may well be named "with-sidebar".
        if any(map(_is_site_part, takewhile(lambda each: holding[each] < WRAPPER * len(chosen), lineage))):
            return False
        return position >= chosen[0] or block.kind == "heading" or not is_links(element)

    return [block for position, (block, element) in enumerate(found) if belongs(position, block, element)]


def _chosen(root: Element, blocks: list[Block]) -> list[int]:
    """The positions of the blocks that the extractor takes for content."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")  # For its downloader, which is not used.
        from trafilatura import extract

    page = etree.tostring(root, method="html", encoding="unicode")
    content = _letters(extract(page, fast=True, include_comments=False) or "")
    shingles = {content[start : start + SHINGLE] for start in range(len(content))}
    chosen = []
    for position, block in enumerate(blocks):
        letters = _letters(block.text)
        pieces = [letters[start : start + SHINGLE] for start in range(0, len(letters) - SHINGLE + 1, SHINGLE)]
        if pieces and block.kind != "heading" and sum(piece in shingles for piece in pieces) >= MOSTLY * len(pieces):
            chosen.append(position)
    return chosen


def _widened(region: Element) -> Element:
    """Extractors often take only the first of several articles or sections; its like belong with it."""
    for element in _lineage(region):
        alike = [*element.itersiblings(element.tag), *element.itersiblings(element.tag, preceding=True)]
        if (element.tag != "div" or classes(element)) and any(classes(each) == classes(element) for each in alike):
            region = element.getparent()
    while region.tag not in ("html", "body", "div", "article", "section", "td"):
        region = region.getparent()
    return region


def _lineage(element: Element) -> list[Element]:
    return [element, *element.iterancestors()]


def _is_site_part(element: Element) -> bool:
    if element.tag == "aside" or element.get("role") == "complementary":
        return not any(True for _ in element.iterancestors("article", "section"))
    # A section's id is made from its title, so "related-work" and "cookies" name content there.
    name = "" if element.tag != "div" or classes(element) else element.get("id", "")
    return bool(SITE_NAMES.search(" ".join([*classes(element), name.lower()])))


def _is_links(element: Element) -> bool:
    return sum(len(words(link)) for link in element.iterfind(".//a[@href]")) >= MOSTLY * len(words(element))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
