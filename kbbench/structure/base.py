"""What structure recovery does."""

from abc import abstractmethod

from kbbench.model.document import Document
from kbbench.stage import Stage


class Structure(Stage):
    kind = "structure"

    @abstractmethod
    def recover(self, document: Document) -> Document:
        """The same content with furniture labelled, broken blocks joined, and each block's section path set."""
