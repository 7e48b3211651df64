"""Markdown files."""

import re
from html import escape
from typing import TYPE_CHECKING, Any

from kbbench.errors import ParseError
from kbbench.model.document import Document
from kbbench.model.formats import File
from kbbench.parsers.base import Parser

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_NESTING = 100
"""Of quotes and lists, where a list and its item each count. The library drops deeper text without a word."""
MARKUP_IN_A_LINE = re.compile(
    r"<!--|</?(?:a|abbr|b|br|code|del|details|div|em|font|i|img|input|ins|kbd|li|mark|ol|p|s|samp|small|span|strong"
    r"|sub|summary|sup|tt|u|ul|var)[\s/>]",
    re.IGNORECASE,
)
"""Other words in angle brackets, as in `List<String>`, are an author's text."""


class Markdown(Parser):
    """CommonMark with GitHub's tables, task lists, alerts and anchors, and with footnotes and front matter."""

    name = "markdown"
    formats = ("markdown",)
    libraries = ("markdown-it-py", "mdit-py-plugins", "lxml")

    def parse(self, file: File) -> Document:
        from kbbench.parsers.markup.blocks import read_blocks
        from kbbench.parsers.markup.metadata import iso_date, language_code
        from kbbench.parsers.markup.tree import decode, parse_html, remove, remove_unseen

        dialect = _dialect()
        tokens = dialect.parse(decode(file.data))
        if any(token.level >= MAX_NESTING - 1 for token in tokens):
            raise ParseError(f"its lists or quotes are nested more than {MAX_NESTING} levels deep")
        front = _front_matter(tokens[0].content) if tokens and tokens[0].type == "front_matter" else {}
        if front is None:
            # Not front matter after all, but a file that opens with a rule.
            front, tokens = {}, dialect.disable("front_matter").parse(decode(file.data))
        root = parse_html(f"<body>{dialect.renderer.render(tokens, dialect.options, {})}")
        remove_unseen(root)
        remove(root.xpath(".//a[@class='footnote-backref']"))
        blocks = tuple(block for block, _ in read_blocks(root))
        return Document(
            blocks=blocks,
            title=front.get("title") or next((block.text for block in blocks if block.level == 1), ""),
            author=front.get("author", ""),
            date=iso_date(front.get("date", "")),
            language=language_code(front.get("lang") or front.get("language", "")),
        )


def _dialect() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.anchors import anchors_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    dialect = MarkdownIt("gfm-like2", {"linkify": False, "maxNesting": MAX_NESTING})
    dialect.add_render_rule("html_inline", _inline_html)
    return dialect.use(front_matter_plugin).use(footnote_plugin).use(admon_plugin).use(anchors_plugin, max_level=6)


def _inline_html(_renderer: Any, tokens: Any, position: int, *_: Any) -> str:
    written: str = tokens[position].content
    return written if MARKUP_IN_A_LINE.match(written) else escape(written)


def _front_matter(text: str) -> dict[str, str] | None:
    """Its plain values, as written. None if it is not a YAML mapping."""
    import yaml

    try:
        values = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(values, dict):
        return None
    return {key: value for key, value in values.items() if isinstance(value, str)}
