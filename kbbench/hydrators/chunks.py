"""No hydration."""

from collections.abc import Iterable, Iterator

from kbbench.hydrators.base import Hydrator
from kbbench.hydrators.passages import passage
from kbbench.model.corpus import Corpus, Match
from kbbench.model.passage import Passage


class ChunksHydrator(Hydrator):
    """Each chunk by itself, parent or not."""

    name = "chunks"

    def hydrate(self, query: str, matches: Iterable[Match], corpus: Corpus) -> Iterator[Passage]:
        delivered = set()
        for match in matches:
            # Several descriptions can stand for the same rows.
            if (match.document, match.chunk.spans) not in delivered:
                delivered.add((match.document, match.chunk.spans))
                yield passage(query, match, match.chunk.spans, corpus)
