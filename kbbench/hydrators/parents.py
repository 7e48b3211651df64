"""Children hydrated to their parents."""

from collections.abc import Iterable, Iterator

from kbbench.hydrators.base import Hydrator
from kbbench.hydrators.passages import passage
from kbbench.model.chunk import merge
from kbbench.model.corpus import Corpus, Match
from kbbench.model.passage import Passage


class ParentsHydrator(Hydrator):
    """Each chunk's parent, once, at the rank of its best child. A chunk with no parent is delivered by itself."""

    name = "parents"

    def hydrate(self, query: str, matches: Iterable[Match], corpus: Corpus) -> Iterator[Passage]:
        delivered: set[str] = set()
        for match in matches:
            if match.id not in delivered:
                family = corpus.family(match)
                delivered.update(child.id for child in family)
                yield passage(query, match, merge(span for child in family for span in child.chunk.spans), corpus)
