"""What every runner does."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from pydantic import Field

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.stage import Stage

Result = TypeVar("Result")

STRINGS_A_CORE = 64
"""About a second of embedding, beside which handing the work over costs nothing."""


class WorkerLostError(Exception):
    """The work crashed its process or ran out of time; the message says which."""


class Workers(Protocol):
    """Its methods block, and are called from several threads."""

    width: int
    """How many calls can usefully be under way at once."""
    batch: int
    """How many strings have to be with `encode` at once, over all threads, to keep every worker busy."""

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run a function in another process, where a hang or a crash costs only this call (`WorkerLostError`)."""

    def encode(self, embedder: Embedder, texts: Sequence[str], role: Role) -> Vectors:
        """What `embedder.encode` gives."""


class Runner(Stage):
    kind = "runner"

    timeout: float = Field(3600, gt=0)
    """The seconds that parsing one file may take."""

    @abstractmethod
    def start(self) -> AbstractContextManager[Workers]:
        """Workers for one sync. Leaving the context stops any work that is still under way."""
