"""Exact search over the vectors that a scope admits, by SimSIMD."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import simsimd
from numpy.typing import NDArray

from kbbench.embedders.base import Vectors
from kbbench.errors import KbbenchError
from kbbench.indexes.base import OTHER_LENGTH, Scope

BLOCK_ROWS = 512
"""Few enough that a copy of them stays in the processor's cache."""
SHORT_STRETCH = 16
"""Separates neighbouring rows that are worth a call of their own from those that are better copied out together."""

Numbers = NDArray[np.intp]


class Run(NamedTuple):
    """Neighbouring slots that hold rows of one document under one access list."""

    first: int
    length: int
    document: str
    access: str
    """As JSON."""


@dataclass(frozen=True)
class Layout:
    """The vectors at one moment, and which of them belong to whom. Runs are numbered in the order of their slots."""

    generation: int
    vectors: NDArray[np.float16]
    alive: NDArray[np.bool_]
    freed: int
    bounds: Numbers
    """Run `i` has the slots from `bounds[i]` up to `bounds[i + 1]`."""
    runs_of_document: dict[str, tuple[int, ...]]
    runs_of_role: dict[str | None, Numbers]
    """Under None, the public ones."""

    @classmethod
    def empty(cls, generation: int) -> Self:
        return cls(generation, np.zeros((0, 0), np.float16), np.zeros(0, bool), 0, np.zeros(1, np.intp), {}, {})

    def extended(self, vectors: NDArray[np.float16], runs: Sequence[Run], freed: list[int]) -> "Layout":
        alive = np.concatenate([self.alive, np.ones(len(vectors) - len(self.alive), bool)])
        alive[freed] = False
        bounds = np.concatenate([self.bounds, np.array([run.first + run.length for run in runs], np.intp)])
        of_document, of_role = dict(self.runs_of_document), dict(self.runs_of_role)
        of_access: dict[str, list[int]] = defaultdict(list)
        added: dict[str | None, list[int]] = defaultdict(list)
        for number, run in enumerate(runs, len(self.bounds) - 1):
            of_document[run.document] = (*of_document.get(run.document, ()), number)
            of_access[run.access].append(number)
        for access, numbers in of_access.items():
            for role in json.loads(access) or [None]:
                added[role] += numbers
        for role, numbers in added.items():
            of_role[role] = np.append(of_role.get(role, np.zeros(0, np.intp)), numbers)
        return Layout(self.generation, vectors, alive, self.freed + len(freed), bounds, of_document, of_role)

    def slots(self, scope: Scope) -> Numbers:
        """In rising order."""
        chosen = np.zeros(len(self.bounds) - 1, bool)
        for role in self.runs_of_role.keys() & {None, *scope.roles}:
            chosen[self.runs_of_role[role]] = True
        if scope.documents is not None:
            named = np.zeros_like(chosen)
            named[[run for document in scope.documents for run in self.runs_of_document.get(document, ())]] = True
            chosen &= named
        return np.flatnonzero(np.repeat(chosen, np.diff(self.bounds)) & self.alive)


def nearest(layout: Layout, vector: Vectors, scope: Scope, limit: int) -> dict[int, float]:
    """The cosines of the best slots, with any that tie for the last place."""
    slots = layout.slots(scope)
    if scope.layer != "chunk" or not len(slots):
        return {}
    if len(vector) != layout.vectors.shape[1]:
        raise KbbenchError(OTHER_LENGTH)
    query = vector.astype(np.float16)[np.newaxis]
    parts: list[Any] = [
        simsimd.cdist(query, rows, "dot", out_dtype="float32") for rows in _pieces(layout.vectors, slots)
    ]
    scores: Vectors = np.concatenate(parts, axis=None)
    best = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit]) if limit < len(slots) else slice(None)
    return dict(zip(slots[best].tolist(), scores[best].tolist(), strict=True))


def _pieces(vectors: NDArray[np.float16], slots: Numbers) -> Iterator[NDArray[np.float16]]:
    breaks = np.flatnonzero(np.diff(slots) > 1)
    if len(breaks) * SHORT_STRETCH > len(slots):
        return copies(vectors, slots)
    firsts, lasts = slots[np.append(0, breaks + 1)].tolist(), slots[np.append(breaks, -1)].tolist()
    return (vectors[first : last + 1] for first, last in zip(firsts, lasts, strict=True))


def copies(vectors: NDArray[np.float16], slots: Numbers) -> Iterator[NDArray[np.float16]]:
    return (vectors.take(slots[i : i + BLOCK_ROWS], axis=0) for i in range(0, len(slots), BLOCK_ROWS))
