"""Handing work to a cluster and waiting for it."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.embedders.endpoint import EndpointEmbedder
from kbbench.embedders.local import LocalEmbedder
from kbbench.errors import KbbenchError
from kbbench.progress import announce
from kbbench.runners.base import STRINGS_A_CORE, Result, WorkerLostError
from kbbench.runners.cluster import tasks

RETRIES = 5
"""Of work whose worker or node was lost."""
STRINGS_A_GPU = 1024
"""Two of the embedder's batches, so that one waits while the other runs."""

_call: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(tasks.call)
_encode: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(tasks.encode)
_Encoder: Any = ray.remote(num_cpus=0, num_gpus=1)(tasks.Encoder)


class ClusterWorkers:
    def __init__(self, width: int, timeout: float) -> None:
        self._gpus = int(ray.available_resources().get("GPU", 0))
        self.width = width
        self.batch = max(STRINGS_A_CORE * width, STRINGS_A_GPU * self._gpus)
        self._timeout = timeout
        self._lock = threading.Lock()
        self._stopped = False
        self._pending: set[Any] = set()
        self._encoders: list[Any] = []

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        try:
            (result,) = self._run(_call, [(tasks.fingerprints(arguments), self._timeout, function, *arguments)])
        except RayError as error:
            raise WorkerLostError(f"was lost by the Ray cluster ({type(error).__name__})") from error
        return result  # type: ignore[no-any-return]

    def encode(self, embedder: Embedder, texts: Sequence[str], role: Role) -> Vectors:
        if isinstance(embedder, EndpointEmbedder):
            # Its server does the work, and its key is here.
            return embedder.encode(texts, role)
        suits_gpu = False
        if isinstance(embedder, LocalEmbedder):
            embedder = _pinned(embedder, self._gpus)
            suits_gpu = embedder.precision == "float32"
        expected = tasks.fingerprints([embedder])
        try:
            for _ in range(RETRIES):
                if not suits_gpu or (encoder := self._next_encoder()) is None:
                    break
                try:
                    return np.concatenate(self._run(encoder.encode, [(expected, embedder, texts, role)]))
                except RayActorError:
                    self._retire(encoder)
            pieces = (texts[start : start + STRINGS_A_CORE] for start in range(0, len(texts), STRINGS_A_CORE))
            return np.concatenate(self._run(_encode, [(expected, embedder, piece, role) for piece in pieces]))
        except RayError as error:
            raise KbbenchError(f"The Ray cluster could not embed: {error} Sync again to go on from here.") from error

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for reference in self._pending:
                # With `force`, Ray 2.61 aborts this process if the task ends at the same moment.
                ray.cancel(reference)
            for encoder in self._encoders:
                ray.kill(encoder)

    def _run(self, remote: Any, calls: Sequence[tuple[object, ...]]) -> list[Any]:
        with self._lock:
            if self._stopped:
                raise WorkerLostError("was stopped")
            references = [remote.remote(*arguments) for arguments in calls]
            self._pending.update(references)
        try:
            results: list[Any] = ray.get(references)
        except RayTaskError as error:
            raise error.cause from error
        finally:
            # After a failure or Ctrl-C some are still under way, for `stop` to cancel.
            ended, _ = ray.wait(references, num_returns=len(references), timeout=0)
            with self._lock:
                self._pending.difference_update(ended)
        return results

    def _next_encoder(self) -> Any:
        """Each GPU's in turn, or None where there is none left."""
        with self._lock:
            if not self._stopped and len(self._encoders) < self._gpus:
                self._gpus = min(self._gpus, int(ray.cluster_resources().get("GPU", 0)))
                self._encoders += [_Encoder.remote() for _ in range(self._gpus - len(self._encoders))]
            if not self._encoders:
                return None
            self._encoders.append(self._encoders.pop(0))
            return self._encoders[-1]

    def _retire(self, encoder: Any) -> None:
        ray.kill(encoder)
        with self._lock:
            self._encoders = [each for each in self._encoders if each is not encoder]


@cache
def _pinned(embedder: LocalEmbedder, gpus: int) -> LocalEmbedder:
    """With the precision that it has here, where questions are embedded, and not the one a node would choose."""
    choices = (embedder.model_copy(update={"precision": precision}) for precision in ("int8", "float32"))
    pinned = next(each for each in choices if each.fingerprint() == embedder.fingerprint())
    if gpus and pinned.precision == "int8":
        announce(
            "The cluster's GPUs are left idle, since int8 runs on CPUs. To use them, set embedder.precision=float32."
        )
    return pinned
