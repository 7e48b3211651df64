"""What every chunker does, and what it is given."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from kbbench.model.chunk import Chunking
from kbbench.model.document import Document
from kbbench.stage import Stage
from kbbench.tokens import Tokens


@dataclass(frozen=True)
class ChunkContext:
    tokens: Tokens
    """The embedder's tokenizer."""
    limit: int
    """The most tokens of an indexed string that the embedder reads."""
    embed: Callable[[Sequence[str]], NDArray[np.float32]]
    name: str = ""
    """The document's id."""
    title: str = ""
    metadata: Mapping[str, JsonValue] = field(default_factory=dict)


class Chunker(Stage):
    kind = "chunker"

    @abstractmethod
    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        """Chunks in reading order whose spans cover all the text that is not furniture."""
