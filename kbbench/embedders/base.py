"""What every embedder does, and the cache that all of them share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kbbench.errors import KbbenchError
from kbbench.model.value import digest
from kbbench.stage import Stage
from kbbench.store import cache_folder, default_store
from kbbench.tokens import Tokens

Role = Literal["query", "passage"]
Vectors = NDArray[np.float32]
Encode = Callable[[Sequence[str], Role], Vectors]

SAVE_EVERY = 512
"""Strings between writes to the cache: the most work that an interrupt loses."""
_ANY_QUESTIONS = ("Who wrote the opera?", "How deep is the lake in winter?", "When is the invoice due?")
_ANY_PASSAGES = (
    "Knead the dough for ten minutes, then leave it to rise under a cloth.",
    "The compiler inlines small functions and removes unreachable branches.",
    "Antibodies bind to proteins on the surface of the virus.",
)


class Embedder(Stage):
    kind = "embedder"

    @abstractmethod
    def tokens(self) -> Tokens:
        """The tokenizer that `limit` is counted with."""

    @abstractmethod
    def limit(self) -> int:
        """The most tokens of a passage that the model reads, after its prompt and special tokens."""

    @abstractmethod
    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        """One vector for each text, whatever other texts come with it."""

    def keys(self, texts: Sequence[str], role: Role) -> list[str]:
        """Where each text's vector is kept in the store."""
        prefix = f"{self.fingerprint()} {role} "
        return [sha256((prefix + text).encode(errors="replace")).hexdigest() for text in texts]

    def embed(self, texts: Sequence[str], role: Role, encode: Encode | None = None) -> Vectors:
        """Unit vectors. Only strings that are not in the store are encoded, by `encode` if given, and once each."""
        store, keys = default_store(), self.keys(texts, role)
        found = store.get_many(set(keys))
        missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in found}.items())
        for start in range(0, len(missing), SAVE_EVERY):
            batch = dict(missing[start : start + SAVE_EVERY])
            vectors = self._unit((encode or self.encode)(list(batch.values()), role))
            self._check_length(vectors.shape[1])
            fresh = {key: vector.tobytes() for key, vector in zip(batch, vectors, strict=True)}
            store.put_many(fresh)
            found |= fresh
        if not keys:
            return np.zeros((0, 0), np.float32)
        return np.frombuffer(b"".join(found[key] for key in keys), np.float32).reshape(len(keys), -1)

    def chance_cosine(self) -> float:
        """The mean cosine between questions and passages that have nothing to do with each other."""
        questions, passages = self.embed(_ANY_QUESTIONS, "query"), self.embed(_ANY_PASSAGES, "passage")
        return min(float(np.mean(questions @ passages.T)), 0.99)

    def _check_length(self, length: int) -> None:
        """Another model's vectors, once cached under this one's name, would outlast the fault that gave them."""
        usual = int(default_store().cached(digest("vector length", self.fingerprint()), lambda: b"%d" % length))
        if length != usual:
            raise KbbenchError(
                f"The embedder '{self.name}' gave vectors of {length} numbers, where it has given {usual}. If another "
                f"model now serves under its name, give that one's name, or delete the cache in {cache_folder()}."
            )

    def _unit(self, vectors: Vectors) -> Vectors:
        vectors = np.asarray(vectors, np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.isfinite(lengths).all():
            raise KbbenchError(f"The embedder '{self.name}' gave a vector with values that are not numbers.")
        return np.asarray(vectors / np.maximum(lengths, np.finfo(np.float32).tiny), np.float32)
