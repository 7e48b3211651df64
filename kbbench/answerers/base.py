"""What every answerer does."""

from abc import abstractmethod
from collections.abc import Sequence

from kbbench.model.passage import Answer, Passage
from kbbench.stage import Stage


class Answerer(Stage):
    kind = "answerer"

    @abstractmethod
    def answer(self, question: str, passages: Sequence[Passage]) -> Answer:
        """An answer with checked citations, or one that says the passages hold none. No context is cut silently."""
