"""Index rows to test with."""

import numpy as np

from kbbench.indexes.base import Row
from kbbench.model.value import digest

EAST, NORTH = np.eye(2, dtype=np.float32)


def row(text, document="a.pdf", access=(), vector=EAST):
    return Row(digest(text, document, access)[:32], document, "chunk", access, text, vector)


def random_rows(count, seed=0):
    """Rows of fifty documents, some restricted, in which each document has a word of its own that runs through it."""
    random = np.random.default_rng(seed)
    words = np.array([first + second + "x" for first in "bcdfghjklm" for second in "npqrtvwz"])
    shares = 1 / np.arange(1, len(words) + 1)
    vectors = random.standard_normal((count, 16), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = []
    for number, vector in enumerate(vectors):
        document = number * 50 // count
        text = " ".join(random.choice(words, random.integers(5, 30), p=shares / shares.sum()))
        access = (("hr",), ("eng", "hr"), ())[min(document % 5, 2)]
        rows.append(row(f"{text} {words[-1 - document]} {seed}.{number}", f"{document}.pdf", access, vector))
    return rows
