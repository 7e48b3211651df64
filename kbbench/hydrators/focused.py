"""The best part of each parent first, and the rest of it only when its turn comes."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice

from pydantic import Field

from kbbench.hydrators.base import Hydrator
from kbbench.hydrators.passages import best_page, passage
from kbbench.model.chunk import Span, merge, render
from kbbench.model.corpus import Corpus, Match
from kbbench.model.passage import Passage
from kbbench.tokens import tokens


class FocusedHydrator(Hydrator):
    """The best child, with the rest of its table from its parent, and any other good chunks of the same page.

    A whole parent can fill most of a budget by itself. This spends the budget on more places, and repeats no chunk.
    """

    name = "focused"

    passage_tokens: int = Field(1000, ge=1)
    """Other chunks join the best one up to this size."""
    reach: int = Field(10, ge=0)
    """A chunk of the same page, or an adjacent one where there are no pages, joins if it ranks this high."""
    neighbours: int = Field(0, ge=0)
    """Children of the same parent that join on each side, whatever their rank."""

    def hydrate(self, query: str, matches: Iterable[Match], corpus: Corpus) -> Iterator[Passage]:
        rest = iter(matches)
        best = list(islice(rest, self.reach))
        delivered: set[tuple[str, Span]] = set()
        page_of = cache(lambda match: best_page(query, match, corpus))

        def is_new(match: Match) -> bool:
            return any((match.document, span) not in delivered for span in match.chunk.spans)

        for match in filter(is_new, chain(best, rest)):
            spans = merge(match.chunk.spans)
            delivered.update((match.document, span) for span in match.chunk.spans)
            for other in filter(is_new, self._companions(match, best, page_of, corpus)):
                joined = merge([*spans, *other.chunk.spans])
                blocks = corpus.blocks(match.document, (span.block for span in joined))
                if tokens().count(render(blocks, joined)) <= self.passage_tokens:
                    spans = joined
                    delivered.update((match.document, span) for span in other.chunk.spans)
            yield passage(query, match, spans, corpus)

    def _companions(
        self, match: Match, best: list[Match], page_of: Callable[[Match], int | None], corpus: Corpus
    ) -> Iterator[Match]:
        """In the order of their claim to the room."""
        family = sorted(corpus.family(match), key=lambda sibling: abs(sibling.position - match.position))
        block = match.chunk.spans[-1].block
        if corpus.blocks(match.document, [block])[block].rows:
            yield from (sibling for sibling in family if sibling.chunk.spans[-1].block == block)
        page = page_of(match)
        adjacent = {sibling.id for sibling in family if abs(sibling.position - match.position) == 1}
        for other in best:
            if other.document == match.document and (page_of(other) == page if page else other.id in adjacent):
                yield other
        yield from (sibling for sibling in family if abs(sibling.position - match.position) <= self.neighbours)
