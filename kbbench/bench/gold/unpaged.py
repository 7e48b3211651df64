"""The whole text of a file that has no pages."""

import io
import re
import zipfile
from html import unescape

from kbbench.errors import ParseError


def unpaged_text(data: bytes, format: str | None) -> str:
    """All the text, with no guess at which is the main content."""
    from kbbench.parsers.markup import tree

    if format == "text":
        return tree.decode(data)
    if format == "docx":
        return _word_text(data)
    markup = tree.decode(data, html=format == "html")
    if format == "markdown":
        from markdown_it import MarkdownIt

        markup = MarkdownIt().enable("table").render(markup)
    root = tree.parse_html(markup)
    tree.remove_unseen(root)
    for element in root.iter("p", "div", "li", "tr", "br", "pre", "dt", "dd", "td", "th", *(f"h{n}" for n in "123456")):
        element.tail = (" " if element.tag in ("td", "th") else "\n\n") + (element.tail or "").lstrip()
    return "".join(root.itertext())


def _word_text(data: bytes) -> str:
    from kbbench.parsers.markup.tree import MAX_MARKUP_BYTES

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [p for p in archive.infolist() if re.fullmatch(r"word/(document\d*|\w+notes)\.xml", p.filename)]
            if sum(part.file_size for part in parts) > MAX_MARKUP_BYTES:
                raise ParseError(f"its text unpacks to more than the limit of {MAX_MARKUP_BYTES >> 20} MiB")
            markup = b"".join(map(archive.read, parts)).decode(errors="replace")
    except zipfile.BadZipFile:
        raise ParseError("it is not a DOCX file, or it is locked with a password") from None
    pieces = re.finditer(r"<w:t(?: [^>]*)?>([^<]*)|</w:p>|<w:(?:tab|br)/>", markup)
    return unescape("".join("\n\n" if piece[1] is None else piece[1] for piece in pieces))
