"""An element tree as flat blocks."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from kbbench.model.document import Block, BlockKind, Locator
from kbbench.parsers.markup.callouts import callout_label, merge_callout
from kbbench.parsers.markup.grid import holds_data, table_block
from kbbench.parsers.markup.tree import Element, classes, words

HEADINGS = {f"h{level}": level for level in range(1, 7)}
KINDS: dict[str, BlockKind] = {"li": "list_item", "figcaption": "caption", "caption": "caption", "pre": "code"}
BREAKING = frozenset(
    {"address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div", "dl", "dt", "fieldset"}
    | {"figure", "footer", "form", "header", "hgroup", "hr", "legend", "main", "menu", "nav", "ol", "p", "section"}
    | {"summary", "table", "td", "th", "tr", "ul", *HEADINGS, *KINDS}
)
STRUCK_OUT = ("del", "s", "strike")
FOOTNOTE_CLASSES = frozenset({"footnote", "footnotes", "footnote-item"})
LINE_NUMBER_CLASSES = frozenset({"linenos", "lineno", "line-numbers-rows"})
PERMALINK_TEXTS = frozenset({"", "¶", "#", "§", "🔗", "\uf0c1"})
INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
LINE_BREAK = "\0"
"""Stands for `<br>` until white space has been collapsed. Decoded text never holds it."""


def read_blocks(root: Element) -> list[tuple[Block, Element]]:
    """The blocks in reading order, each with the element that holds it."""
    return _Reader(flat=False).read(root)


def _cell_text(cell: Element) -> str:
    if not len(cell):
        return _tidy(cell.text or "")
    return " ".join(block.text for block, _ in _Reader(flat=True).read(cell))


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.translate(INVISIBLE).split(LINE_BREAK))
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


@dataclass
class _Open:
    """An element that breaks the line and has not ended yet."""

    element: Element
    kind: BlockKind
    level: int | None
    first_block: int
    callout: str | None = None
    number: int = 1
    """Of the next item, if it is an ordered list."""


class _Reader:
    def __init__(self, flat: bool) -> None:
        self.flat = flat
        """Inside a table's cell, where another table can only be text."""
        self.found: list[tuple[Block, Element]] = []
        self.open: list[_Open] = []
        self.pieces: list[str] = []
        self.marker = ""
        self.anchor: str | None = None
        self.anchor_used = False

    def read(self, root: Element) -> list[tuple[Block, Element]]:
        self.open.append(_Open(root, "paragraph", None, 0))
        # Not recursive, since pages nest deeper than Python's stack allows.
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                self._end(element)
                if element is not root and element.tail:
                    self.pieces.append(element.tail)
            elif not self._start(element):
                walk.skip_subtree()
            elif element.text:
                self.pieces.append(element.text)
        self._flush()
        return self.found

    def _start(self, element: Element) -> bool:
        """Whether to go on into the element's content."""
        tag: str = element.tag
        if tag in ("span", "td") and not LINE_NUMBER_CLASSES.isdisjoint(classes(element)):
            return False
        if self.open[-1].kind == "code":
            if tag == "br" or (tag in BREAKING and self.pieces and not self.pieces[-1].endswith("\n")):
                self.pieces.append("\n")
            return True
        if tag in BREAKING:
            self._open(element)
            return not (tag == "table" and self._table(element))
        if tag == "a":
            return self._link(element)
        if tag == "math":
            return self._formula(element)
        if tag == "br":
            self.pieces.append(LINE_BREAK)
        elif tag == "img":
            self._image(element)
        elif tag == "input" and element.get("type") in ("checkbox", "radio"):
            self.pieces.append("[ ] " if element.get("checked") is None else "[x] ")
        elif tag in STRUCK_OUT and words(element):
            self.pieces.append("[struck out: ")
        elif tag == "sup" and re.match(r"[-−+]?\d", words(element)):
            # Set on the line, the mark of 24.91² would change the value.
            self.pieces.append("^")
        elif self.open[-1].kind == "heading":
            self._set_anchor(element.get("id"))
        return tag != "head"

    def _open(self, element: Element) -> None:
        self._flush()
        outer = self.open[-1]
        kind, level = KINDS.get(element.tag, outer.kind), outer.level
        if element.tag in HEADINGS or element.get("role") == "heading":
            declared = element.get("aria-level", "")
            kind, level = "heading", HEADINGS.get(element.tag) or HEADINGS.get(f"h{declared}", 2)
            if self.anchor_used:
                self.anchor = outer.element.get("id") if len(self.open) > 1 else None
        elif outer.kind == "footnote" or not FOOTNOTE_CLASSES.isdisjoint(classes(element)):
            kind = "code" if kind == "code" else "footnote"
        if element.tag == "li":
            outer.number = _integer(element.get("value"), outer.number)
            self.marker = (
                f"{_numeral(outer.number, outer.element.get('type'))}. " if outer.element.tag == "ol" else "- "
            )
            outer.number += -1 if outer.element.get("reversed") is not None else 1
        start = _integer(element.get("start"), len(element) if element.get("reversed") is not None else 1)
        label = callout_label(element) if element.attrib and kind != "footnote" else None
        self.open.append(_Open(element, kind, level, len(self.found), label, start))
        self._set_anchor(element.get("id"))

    def _end(self, element: Element) -> None:
        if element.tag in STRUCK_OUT and words(element):
            self.pieces.append("]")
        if len(self.open) == 1 or self.open[-1].element is not element:
            return
        self._flush()
        ended = self.open.pop()
        if element.tag == "li":
            self.marker = ""
        if ended.callout:
            inside = [block for block, _ in self.found[ended.first_block :]]
            merged = merge_callout(element, ended.callout, inside)
            self.found[ended.first_block :] = [(block, element) for block in merged]

    def _flush(self) -> None:
        raw, self.pieces = "".join(self.pieces), []
        if not raw or raw.isspace():
            return
        current = self.open[-1]
        if current.kind == "code":
            self._add("code", "\n".join(line.rstrip() for line in raw.split("\n")).strip("\n"))
        elif current.kind == "heading":
            self._add("heading", _tidy(raw.replace(LINE_BREAK, " ")), current.level)
        elif current.kind == "footnote" and re.fullmatch(r"\[\w{1,3}\]", raw.strip()):
            self.marker = f"{raw.strip()} "
        else:
            # Two breaks in a row are how older pages end a paragraph.
            for part in re.split(rf"{LINE_BREAK}\s*{LINE_BREAK}", raw):
                if text := _tidy(part):
                    self._add(current.kind, self.marker + text)

    def _add(self, kind: BlockKind, text: str, level: int | None = None) -> None:
        if text:
            self._keep(Block(kind=kind, text=text, level=level, locators=(Locator(anchor=self.anchor),)))

    def _keep(self, block: Block) -> None:
        self.found.append((block, self.open[-1].element))
        self.marker, self.anchor_used = "", True

    def _set_anchor(self, name: str | None) -> None:
        if name:
            self.anchor, self.anchor_used = name, False

    def _link(self, link: Element) -> bool:
        target = link.get("href")
        if target is None:
            self._set_anchor(link.get("name") or link.get("id"))
        elif target.startswith("#") and not link.xpath(".//img") and _tidy(words(link)) in PERMALINK_TEXTS:
            if self.open[-1].kind == "heading":
                self._set_anchor(unquote(target[1:]))
            return False
        return True

    def _image(self, image: Element) -> None:
        text, holder = _tidy(image.get("alt", "")), self.open[-1]
        in_sentence = any(piece.strip() for piece in (*self.pieces[-2:], image.tail or ""))
        if self.flat or holder.kind == "heading" or in_sentence:
            self.pieces.append(f" {text} " if text else "")
        elif text:
            self._flush()
            self._add("figure", text)

    def _formula(self, math: Element) -> bool:
        source = math.get("alttext") or math.xpath("string(.//annotation)")
        if source and math.get("display") == "block":
            self._flush()
            self._add("formula", _tidy(source))
        else:
            self.pieces.append(source)
        return not source

    def _table(self, table: Element) -> bool:
        """Whether it was read as a table."""
        if self.flat or not holds_data(table):
            return False
        caption = " ".join(_cell_text(each) for each in table.iterchildren("caption"))
        block = table_block(table, _cell_text, caption=caption, locators=(Locator(anchor=self.anchor),))
        self._add("caption", caption)
        if block:
            self._keep(block)
        return bool(block or caption)


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"-?\d{1,9}", value) else default


def _numeral(number: int, style: str | None) -> str:
    """An item's number as the page shows it, since other text refers to it so."""
    if style in ("a", "A") and 1 <= number <= 26:
        return chr(ord(style) + number - 1)
    if style in ("i", "I") and 1 <= number < 40:
        numeral = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        return numeral.upper() if style == "I" else numeral
    return str(number)
