"""What every index does."""

import math
from abc import abstractmethod
from collections.abc import Collection as Many
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from kbbench.embedders.base import Vectors
from kbbench.stage import Stage
from kbbench.text.terms import Language

Layer = Literal["chunk", "card"]
"""A row is a chunk, or a document's card: what the document is called and how it opens."""
MOST_SPREAD = 10_000
PUBLIC = "public"
"""The one reader that an index gives a row with no access list."""
OTHER_LENGTH = "The embedder's vectors have another length than those in the index. Sync again with --rebuild."


@dataclass(frozen=True)
class Row:
    id: str
    """32 hexadecimal digits that hash all the rest, so a row is only ever added or deleted."""
    document: str
    layer: Layer
    access: tuple[str, ...]
    """Empty for a public row."""
    text: str
    vector: Vectors | None = None
    """A card has none."""


@dataclass(frozen=True)
class Scope:
    """The rows that a search may rank. Roles and documents match exactly, letter case included."""

    roles: tuple[str, ...] = ()
    """Rows that are public or that list one of these."""
    documents: frozenset[str] | None = None
    """None for every document."""
    layer: Layer = "chunk"


class Hit(NamedTuple):
    id: str
    score: float


class Collection(Protocol):
    """The rows of one knowledge base under one embedder. One process writes while any number read.

    It need have no transactions: the catalog decides which rows count.
    """

    def add(self, rows: Sequence[Row]) -> None:
        """Durable and searchable on return. Adding a row again changes nothing."""

    def delete(self, ids: Many[str]) -> None:
        """Ids that are not there are ignored."""

    def ids(self) -> Iterator[str]:
        """Every row."""

    def dense(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        """The nearest rows by cosine, best first."""

    def keyword(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        """The best rows by BM25, best first. The text is words, never query syntax.

        A term's rarity is that among the rows in scope. So a name that runs through one document counts for nothing
        inside it, and rows that are deleted or that the caller may not see do not weigh the terms.
        """

    def count(self, scope: Scope, term: str | None = None) -> int:
        """How many rows there are, or how many hold one term as `text.terms` gives it."""

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        """How many rows hold one term, by document, for up to `MOST_SPREAD` documents."""

    def erase(self) -> None:
        """Leave nothing of deleted rows in storage."""

    def drop(self) -> None:
        """Remove the whole collection, which is then not used again."""


class Index(Stage):
    kind = "index"

    language: Language = "english"
    """Whose stemmer and stop words keyword search uses."""

    @abstractmethod
    def open(self, name: str, folder: Path) -> Collection:
        """The collection of that name, made if it is new. `folder` is the base's own, for an index that needs one."""


def best_first(hits: Iterator[Hit] | Sequence[Hit]) -> list[Hit]:
    """Equal scores are ordered by id, so that a ranking does not depend on the order of ingestion."""
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))


def readers(roles: Iterable[str]) -> list[str]:
    """Roles as an index keeps them, so that one which is called `public` is a role like any other."""
    return [f"role:{role}" for role in roles]


def rarity(holders: int, rows: int) -> float:
    """BM25's inverse document frequency, as both tantivy and Weaviate compute it."""
    return math.log(1 + (rows - holders + 0.5) / (holders + 0.5))
