"""Plain text files."""

import re
import unicodedata

from kbbench.model.document import Block, Document
from kbbench.model.formats import File
from kbbench.parsers.base import Parser


class Text(Parser):
    """Plain text, as paragraphs between blank lines. Line breaks stay, since they may be all the layout it has."""

    name = "text"
    formats = ("text",)

    def parse(self, file: File) -> Document:
        from kbbench.parsers.markup.tree import decode

        lines = unicodedata.normalize("NFC", decode(file.data).replace("\u00a0", " ")).splitlines()
        paragraphs = re.split(r"\n{2,}", "\n".join(line.rstrip() for line in lines))
        return Document(blocks=tuple(Block(kind="paragraph", text=text.strip()) for text in paragraphs if text.strip()))
