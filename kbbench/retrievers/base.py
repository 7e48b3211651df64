"""What every retriever does."""

from abc import abstractmethod

from kbbench.model.corpus import Corpus, Match
from kbbench.stage import Stage


class Retriever(Stage):
    kind = "retriever"

    @abstractmethod
    def rank(self, query: str, corpus: Corpus, depth: int) -> list[Match]:
        """The best chunks, best first: at least `depth` of them where that many match.

        It is called again with a greater depth if they hydrate to too few passages.
        """
