"""The tools that an agent reads a knowledge base with. Their docstrings are what the model is shown."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

from pydantic import Field, ValidationError, validate_call

from kbbench.agent import exact, results
from kbbench.agent.excerpts import OpenDocument, window
from kbbench.errors import KbbenchError, NotFoundError
from kbbench.kb.access import role_list
from kbbench.kb.export import figure_png
from kbbench.kb.knowledge_base import KnowledgeBase, Roles
from kbbench.kb.originals import Originals
from kbbench.kb.visible import Visible
from kbbench.model.chunk import locate, merge, render
from kbbench.model.corpus import Match
from kbbench.model.document import Block
from kbbench.model.table import to_html, typed_table

MOST_CHARACTERS = 20_000
"""About 5,000 tokens: what one call adds to a model's context before it must ask for more."""
MOST_ROWS = 200
MOST_DOCUMENTS = 100
CONTEXT_CHARACTERS = 150

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Number = Annotated[int, Field(ge=1)]
Start = Annotated[int, Field(ge=0, description="The next_start of the call before.")]
Quote = Annotated[str, Field(max_length=5000)]
Filters = Annotated[
    dict[str, Any] | None,
    Field(description='By "document" or any field or metadata key: a value, a list, or bounds as in {"gte": 2020}.'),
]


def _tool(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    checked = validate_call(method)

    @wraps(method)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            return checked(*arguments, **named)
        except ValidationError as error:
            faults = "; ".join(f"argument {each['loc'][0]}: {each['msg']}" for each in error.errors())
            raise KbbenchError(f"{method.__name__}: {faults}.") from None

    return call


class Tools:
    """The roles are fixed here, and no tool takes any. What they may not read is reported as absent."""

    def __init__(self, base: KnowledgeBase, roles: Roles = ()) -> None:
        self._base = base
        self._roles = role_list(roles)

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        """Each tool as a plain function, as agent frameworks take them."""
        return (getattr(self, name) for name in vars(Tools) if not name.startswith("_"))

    @_tool
    def search_documents(
        self, query: str, k: Annotated[int, Field(ge=1, le=50)] | None = None, filters: Filters = None
    ) -> results.Found:
        """Find the passages that best answer a question, best first. Start here. Leave k out for a sensible amount."""
        passages = self._base.search(query, self._roles, filters, k)
        fields = set(results.FoundPassage.model_fields)
        return results.Found(passages=tuple(results.FoundPassage(**p.model_dump(include=fields)) for p in passages))

    @_tool
    def list_documents(self, filters: Filters = None, start: Start = 0) -> results.Documents:
        """List the documents, with the fields that they can be filtered by."""
        records, end = self._base.records(self._roles, filters), start + MOST_DOCUMENTS
        listed = (
            results.ListedDocument(
                document=r.id, title=r.title, type=r.type, published=r.published, metadata=r.metadata
            )
            for r in records[start:end]
        )
        next_start = end if end < len(records) else None
        return results.Documents(documents=tuple(listed), total=len(records), next_start=next_start)

    @_tool
    def get_chunk(self, chunk: str, neighbours: Annotated[int, Field(ge=0, le=10)] = 1) -> results.ChunkInContext:
        """Read a chunk that a search found, with its parent and the chunks before and after it."""
        with self._base.reading(self._roles) as visible:
            match, catalog = _match(visible, chunk), visible.catalog
            name, position, parent = match.document, match.position, match.chunk.parent
            opened = OpenDocument(visible, name)
            near = catalog.chunks_between(name, position - neighbours, position + neighbours)
            family = [] if parent is None else catalog.family(name, parent)
            return results.ChunkInContext(
                document=name,
                chunk=opened.excerpt(match.chunk.spans, match.id),
                parent=opened.excerpt(merge(s for child in family for s in child.chunk.spans)) if family else None,
                before=tuple(opened.excerpt(each.chunk.spans, each.id) for each in near if each.position < position),
                after=tuple(opened.excerpt(each.chunk.spans, each.id) for each in near if each.position > position),
            )

    @_tool
    def get_section(self, document: str, section_path: list[str] | str = "", start: Start = 0) -> results.Section:
        """Read a section with its subsections, by its heading or its section_path. With neither, the whole document."""
        wanted = [section_path] if section_path and isinstance(section_path, str) else list(section_path)
        with self._base.reading(self._roles) as visible:
            opened = OpenDocument(visible, document)
            path, subsections, spans = opened.section(wanted)
            spans, next_start = window(spans, start, MOST_CHARACTERS)
            excerpt = vars(opened.excerpt(spans)) | {"section_path": path}
        return results.Section(**excerpt, document=document, subsections=tuple(subsections), next_start=next_start)

    @_tool
    def get_pages(self, document: str, first: Number, last: Number | None = None) -> results.Pages:
        """Read pages of a PDF. They are counted from 1, whatever number is printed on them."""
        if last is not None and last < first:
            raise KbbenchError(f"The last page, {last}, comes before the first, {first}.")
        with self._base.reading(self._roles) as visible:
            opened = OpenDocument(visible, document)
            pages = visible.catalog.head(document).pages
            if first > len(pages):
                known = f"it has {len(pages)}" if pages else "its format has no pages; use get_section"
                raise NotFoundError(f"{document} has no page {first}: {known}.")
            spans, room, next_page = opened.spans_by_page(), MOST_CHARACTERS, None
            read: list[results.PageText] = []
            for page in pages[first - 1 : last or first]:
                excerpt = opened.excerpt(spans.get(page.number, []))
                room -= len(excerpt.text)
                if room < 0 and read:
                    next_page = page.number
                    break
                content = excerpt.model_dump(include={"text", "tables", "figures"})
                read.append(results.PageText(number=page.number, label=page.label, status=page.status, **content))
        return results.Pages(document=document, pages=tuple(read), page_count=len(pages), next_page=next_page)

    @_tool
    def get_table(
        self,
        document: str,
        number: Number = 1,
        page: Number | None = None,
        format: Literal["markdown", "html", "rows"] = "markdown",
        start: Start = 0,
    ) -> results.Table:
        """Read a table, by its number in the document or, if page is given, on that page. `rows` has typed values."""
        with self._base.reading(self._roles) as visible:
            opened = OpenDocument(visible, document)
            number, block = opened.exhibit("table", number, page)
        grid, end = block.rows or (), start + MOST_ROWS
        header, body = grid[: block.header_rows], grid[block.header_rows :]
        content: dict[str, Any]
        if format == "rows":
            typed = typed_table(block, opened.record.language)
            content = {"columns": typed.columns, "rows": typed.rows[start:end]}
        elif start and start >= len(body):
            content = {"text": ""}
        else:
            is_whole = not start and len(body) <= end
            part = block if is_whole else Block.table([*header, *body[start:end]], len(header), caption=block.caption)
            content = {"text": to_html(part) if format == "html" else part.text}
        return results.Table(
            document=document,
            number=number,
            caption=block.caption,
            pages=tuple(block.pages),
            section_path=block.section_path,
            row_count=len(body),
            next_start=end if end < len(body) else None,
            **content,
        )

    @_tool
    def get_figure(self, document: str, number: Number = 1, page: Number | None = None) -> results.Figure:
        """See a figure and its caption, by its number in the document or, if page is given, on that page."""
        with self._base.reading(self._roles) as visible:
            opened = OpenDocument(visible, document)
            number, block = opened.exhibit("figure", number, page)
            original = Originals(self._base.folder).read(opened.record.content_hash)
        return results.Figure(
            document=document,
            number=number,
            caption=block.caption,
            text=block.text,
            generated_description=block.description,
            page=next(iter(block.pages), None),
            box=block.locators[0].box if block.locators else None,
            section_path=block.section_path,
            png=figure_png(opened.record, original, block),
        )

    @_tool
    def find_exact(
        self,
        text: Quote,
        filters: Filters = None,
        match_case: bool = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
    ) -> results.Occurrences:
        """Find a literal string, such as a code, a name or a figure. Spacing is ignored. It is not a pattern."""
        with self._base.reading(self._roles) as visible:
            found = list(islice(_occurrences(visible, text, filters, match_case), limit + 1))
        return results.Occurrences(matches=tuple(found[:limit]), more=len(found) > limit)

    @_tool
    def cite(self, chunk: str | None = None, document: str | None = None, quote: Quote = "") -> results.Citation:
        """Give the page and box, or URL and anchor, of a chunk or of a quote, which is checked against its document."""
        with self._base.reading(self._roles) as visible:
            match = _match(visible, chunk) if chunk else None
            if match and not quote:
                return OpenDocument(visible, match.document).citation(match.chunk.spans)
            name = match.document if match else document
            if not (name and quote):
                raise KbbenchError("Give a chunk, or a document and a quote.")
            opened = OpenDocument(visible, name)
            found = list(exact.occurrences(exact.pattern(quote, match_case=False), visible.catalog.texts(name)))
            if not found:
                raise NotFoundError(f"{name} does not hold that quote. Copy it word for word from a passage.")
            # Of a quote that is repeated, the one nearest to the chunk is meant.
            near = match.chunk.spans[-1].block if match else 0
            return opened.citation(min(found, key=lambda spans: abs(spans[0].block - near)))


def _match(visible: Visible, chunk: str) -> Match:
    for match in visible.catalog.chunks([chunk]):
        if visible.find(match.document):
            return match
    raise NotFoundError(f"There is no chunk '{chunk}'. Ids change with their text: search again.")


def _occurrences(visible: Visible, text: str, filters: Filters, match_case: bool) -> Iterator[results.Occurrence]:
    wanted = exact.pattern(text, match_case)
    for record in visible.records(filters):
        texts, has_furniture = visible.catalog.texts(record.id), False
        for spans in exact.occurrences(wanted, texts):
            blocks = visible.catalog.blocks(record.id, {span.block for span in spans})
            if blocks[spans[0].block].kind == "furniture":
                # A running header is reported once, and not for each page.
                if has_furniture:
                    continue
                has_furniture = True
            around = (
                span._replace(start=max(span.start - CONTEXT_CHARACTERS, 0), end=span.end + CONTEXT_CHARACTERS)
                for span in spans
            )
            yield results.Occurrence(
                document=record.id,
                page=next((place.page for place in locate(blocks, spans)), None),
                section_path=blocks[spans[0].block].section_path,
                text=render(blocks, around),
            )
