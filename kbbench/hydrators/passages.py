"""A passage, with its citation, from spans of a document."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kbbench.model.chunk import Span, locate, render
from kbbench.model.corpus import Corpus, Match
from kbbench.model.document import Block
from kbbench.model.passage import Passage
from kbbench.model.table import column_keys


def passage(query: str, match: Match, spans: Sequence[Span], corpus: Corpus) -> Passage:
    """The text of `spans`, cited where `match`, the best chunk among them, lies."""
    blocks = corpus.blocks(match.document, {span.block for span in spans})
    record = corpus.record(match.document)
    places = locate(blocks, _own_text(blocks, spans))
    return Passage(
        document=match.document,
        text=render(blocks, spans).strip(),
        page=best_page(query, match, corpus),
        pages=tuple(sorted({place.page for place in places if place.page is not None})),
        section_path=blocks[match.chunk.spans[-1].block].section_path,
        score=match.score,
        title=record.title,
        uri=record.canonical_url or record.uri,
        chunk=match.id,
        locators=tuple(places),
        tables=tuple(_tables(blocks, spans)),
    )


def _own_text(blocks: Mapping[int, Block], spans: Sequence[Span]) -> list[Span]:
    """Without a table's header where it is only repeated above later rows, perhaps pages away from them."""
    return [
        span
        for span, following in zip(spans, [*spans[1:], None], strict=True)
        if not (
            following
            and following.block == span.block
            and blocks[span.block].rows
            and blocks[span.block].text.count("\n", 0, span.end) == 1
        )
    ]


def best_page(query: str, match: Match, corpus: Corpus) -> int | None:
    """Of a chunk's pages, the one whose part of it has most of the query's words, and then the most text."""
    blocks = corpus.blocks(match.document, (span.block for span in match.chunk.spans))
    texts: dict[int, str] = defaultdict(str)
    for span in _own_text(blocks, match.chunk.spans):
        block = blocks[span.block]
        places = block.locate(span.start, span.end)
        for place, following in zip(places, [*places[1:], None], strict=False):
            if place.page is not None:
                end = following.offset if following else span.end
                texts[place.page] += block.text[max(place.offset, span.start) : end] + " "
    if len(texts) < 2:
        return next(iter(texts), None)
    asked = set(corpus.terms(query))
    return max(texts, key=lambda page: (len(asked.intersection(corpus.terms(texts[page]))), len(texts[page])))


def _tables(blocks: Mapping[int, Block], spans: Sequence[Span]) -> Iterator[tuple[dict[str, str], ...]]:
    """Only rows that are delivered whole."""
    for position in dict.fromkeys(span.block for span in spans):
        block = blocks[position]
        if block.rows:
            keys, body, starts = column_keys(block), block.rows[block.header_rows :], block.row_offsets()
            ends = [start - 1 for start in starts[1:]] + [len(block.text)]
            yield tuple(
                dict(zip(keys, body[i], strict=True))
                for span in spans
                if span.block == position
                for i in range(bisect_left(starts, span.start), min(len(body), bisect_left(ends, span.end + 1)))
            )
