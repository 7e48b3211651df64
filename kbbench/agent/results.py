"""What the tools return. A model reads these, so they hold no more than it can use."""

from pydantic import Field, JsonValue

from kbbench.model.document import Box, PageStatus
from kbbench.model.table import Column
from kbbench.model.value import Value


class FoundPassage(Value):
    document: str
    title: str
    uri: str
    page: int | None
    pages: tuple[int, ...]
    section_path: tuple[str, ...]
    text: str
    score: float
    chunk: str
    """For get_chunk and cite."""


class Found(Value):
    passages: tuple[FoundPassage, ...]


class ListedDocument(Value):
    document: str
    title: str
    type: str
    published: str
    metadata: dict[str, JsonValue]


class Documents(Value):
    documents: tuple[ListedDocument, ...]
    total: int
    next_start: int | None


class Exhibit(Value):
    number: int
    """Among the document's tables or figures, for get_table or get_figure."""
    caption: str


class Excerpt(Value):
    text: str
    pages: tuple[int, ...]
    section_path: tuple[str, ...]
    tables: tuple[Exhibit, ...]
    figures: tuple[Exhibit, ...]
    chunk: str | None = None


class ChunkInContext(Value):
    document: str
    chunk: Excerpt
    parent: Excerpt | None
    before: tuple[Excerpt, ...]
    after: tuple[Excerpt, ...]


class Section(Excerpt):
    document: str
    subsections: tuple[str, ...]
    next_start: int | None
    """Where to go on, if the text was cut."""


class PageText(Value):
    number: int
    label: str | None
    """The page number as printed."""
    status: PageStatus
    text: str
    tables: tuple[Exhibit, ...]
    figures: tuple[Exhibit, ...]


class Pages(Value):
    document: str
    pages: tuple[PageText, ...]
    page_count: int
    next_page: int | None
    """Where to go on, if not all that were asked for would fit."""


class Table(Value):
    document: str
    number: int
    caption: str
    pages: tuple[int, ...]
    section_path: tuple[str, ...]
    text: str | None = None
    """Markdown or HTML."""
    columns: tuple[Column, ...] | None = None
    rows: tuple[dict[str, JsonValue], ...] | None = None
    row_count: int
    next_start: int | None


class Figure(Value):
    document: str
    number: int
    caption: str
    text: str
    """The words inside it, or its alternative text."""
    generated_description: str
    """Written by a model. It is not the document's, and is not to be quoted."""
    page: int | None
    box: Box | None
    section_path: tuple[str, ...]
    png: bytes | None = Field(default=None, exclude=True, repr=False)
    """Only a PDF's figures have a picture."""

    def _repr_png_(self) -> bytes | None:
        return self.png


class Occurrence(Value):
    document: str
    page: int | None
    section_path: tuple[str, ...]
    text: str
    """The match and the words around it."""


class Occurrences(Value):
    matches: tuple[Occurrence, ...]
    more: bool


class Place(Value):
    url: str
    page: int | None
    label: str | None
    box: Box | None
    """Of the block that holds the text: left, top, right and bottom in points, from the page's top left."""
    anchor: str | None


class Citation(Value):
    document: str
    title: str
    version: int
    content_hash: str
    section_path: tuple[str, ...]
    quote: str
    """As the document has it."""
    places: tuple[Place, ...]
