"""A corpus of any size that is the same on every run: words by Zipf's law, and vectors in clusters."""

from functools import cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from kbbench.embedders.base import Vectors

CHUNKS = 100
"""In each document."""
WORDS = 100
"""In each chunk, none of them a stop word: about what 200 tokens of English leave."""
QUERY_WORDS = 8
VOCABULARY = 200_000
ZIPF_OFFSET = 10
"""Leaves the commonest word in about three chunks of five, as `shall` is in contracts."""
DIMENSIONS = 384
TOPICS = 200
ROLES = ("sales", "legal", "finance", "engineering")
YEARS = range(2015, 2025)
TEAMS = 100


@cache
def _vocabulary() -> tuple[NDArray[np.object_], NDArray[np.int32]]:
    """The words, and a table in which each one's share of the places is its frequency."""
    random = np.random.default_rng(0)
    letters = np.array(list(ascii_lowercase))[random.integers(26, size=(VOCABULARY, 7))]
    weights = 1 / np.arange(ZIPF_OFFSET, VOCABULARY + ZIPF_OFFSET)
    places = np.repeat(np.arange(VOCABULARY, dtype=np.int32), np.rint(2 * weights / weights[-1]).astype(int))
    return letters.view("U7").ravel().astype(object), places


def texts(document: int) -> list[str]:
    words, places = _vocabulary()
    drawn = places[np.random.default_rng([1, document]).integers(len(places), size=(CHUNKS, WORDS))]
    return [" ".join(chunk) for chunk in words[drawn].tolist()]


def vectors(document: int) -> Vectors:
    """Equal parts of the corpus, a topic, the document and the chunk, so that many neighbours are nearly as near."""
    shared = _noise([2], 1) + _noise([3, document % TOPICS], 1) + _noise([4, document], 1)
    return _unit(shared + _noise([5, document], CHUNKS))


def question(number: int, documents: int) -> tuple[str, Vectors]:
    """Some words of one chunk, common ones as often as they occur, and a vector in that chunk's neighbourhood."""
    random = np.random.default_rng([6, number])
    document, chunk = int(random.integers(documents)), int(random.integers(CHUNKS))
    words = random.choice(texts(document)[chunk].split(), QUERY_WORDS, replace=False)
    return " ".join(words), _unit(vectors(document)[chunk] + _unit(_noise([7, number], 1)))[0]


def name(document: int) -> str:
    return f"{document:07}.txt"


def access(document: int) -> tuple[str, ...]:
    """Three documents in five are public, and each of the others has one role."""
    draw = int(np.random.default_rng([8, document]).integers(10))
    return ROLES[draw : draw + 1]


def metadata(document: int) -> dict[str, int]:
    random = np.random.default_rng([9, document])
    return {"year": int(random.choice(YEARS)), "team": int(random.integers(TEAMS))}


def _noise(seed: list[int], rows: int) -> Vectors:
    return np.random.default_rng(seed).standard_normal((rows, DIMENSIONS), np.float32)


def _unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
