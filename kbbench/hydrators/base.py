"""What every hydrator does."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from pydantic import Field

from kbbench.model.corpus import Corpus, Match
from kbbench.model.passage import Passage
from kbbench.stage import Stage


class Hydrator(Stage):
    kind = "hydrator"

    k: int = Field(5, ge=1)
    """The most passages that a search returns."""
    budget: int = Field(2000, ge=1)
    """The most tokens that they hold together."""

    @abstractmethod
    def hydrate(self, query: str, matches: Iterable[Match], corpus: Corpus) -> Iterator[Passage]:
        """Passages, best first and lazily, with no regard to `k` or `budget`."""
