"""A sync's strings on their way to the model."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from kbbench.embedders.base import SAVE_EVERY, Embedder, Role, Vectors
from kbbench.runners.base import Workers


class Embedding:
    """One caller at a time, so that no string is sent twice."""

    def __init__(self, embedder: Embedder, workers: Workers, advance: Callable[[int], None]) -> None:
        self._advance = advance
        self._embedder = embedder
        self._workers = workers
        self._turn = threading.Lock()
        self._sent: list[int] = []

    @property
    def count(self) -> int:
        return sum(self._sent)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        def encode(batch: Sequence[str], role: Role) -> Vectors:
            vectors = self._workers.encode(self._embedder, batch, role)
            self._sent.append(len(batch))
            self._advance(len(batch))
            return vectors

        with self._turn:
            if self._workers.batch > SAVE_EVERY < len(texts):
                # One call has too few strings under way for this many workers. These fill the store side by side.
                distinct = list(dict.fromkeys(texts))
                slices = [distinct[start : start + SAVE_EVERY] for start in range(0, len(distinct), SAVE_EVERY)]
                pool = ThreadPoolExecutor(self._workers.batch // SAVE_EVERY + 1)
                try:
                    list(pool.map(lambda part: self._embedder.embed(part, "passage", encode), slices))
                finally:
                    pool.shutdown(wait=False, cancel_futures=True)
            return self._embedder.embed(texts, "passage", encode)
