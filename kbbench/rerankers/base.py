"""What every reranker does."""

from abc import abstractmethod
from collections.abc import Sequence

from pydantic import Field

from kbbench.stage import Stage


class Reranker(Stage):
    kind = "reranker"

    depth: int = Field(20, ge=1)
    """How many of the best chunks are reordered."""

    @abstractmethod
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """A score for each text, higher for a better match."""
