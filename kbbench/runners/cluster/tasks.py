"""What runs on a cluster's nodes. All that it reads and gives travels with the call."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.errors import KbbenchError
from kbbench.runners.base import Result
from kbbench.runners.local import LocalRunner
from kbbench.stage import Stage

CANCEL_SECONDS = 0.2
"""Ray cancels a task by an exception, which Python does not raise in the middle of a wait."""


def fingerprints(arguments: Sequence[object]) -> dict[str, str]:
    """Of the built-in stages among them. One that a notebook defines travels with its code."""
    return {
        f"{each.kind} '{each.name}'": each.fingerprint()
        for each in arguments
        if isinstance(each, Stage) and type(each).__module__.startswith("kbbench.")
    }


def call(expected: dict[str, str], timeout: float, function: Callable[..., Result], *arguments: object) -> Result:
    """Through the local pool, so a file that crashes or hangs fails once, and Ray retries only a lost worker."""
    _prepare(expected, arguments)
    with ThreadPoolExecutor(1) as thread, LocalRunner(workers=1, timeout=timeout).start() as workers:
        future = thread.submit(workers.call, function, *arguments)
        while not future.done():
            wait([future], CANCEL_SECONDS)
        return future.result()


def encode(expected: dict[str, str], embedder: Embedder, texts: Sequence[str], role: Role) -> Vectors:
    _prepare(expected, [embedder])
    return embedder.encode(texts, role)


class Encoder:
    """As an actor, it keeps a model on one GPU."""

    def encode(self, expected: dict[str, str], embedder: Embedder, texts: Sequence[str], role: Role) -> Vectors:
        return encode(expected, embedder, texts, role)


def _prepare(expected: dict[str, str], arguments: Sequence[object]) -> None:
    # A task has one core, not all of its node's.
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    # The result is cached under the caller's fingerprint, so it must be what the caller would have computed.
    for stage, fingerprint in fingerprints(arguments).items():
        if fingerprint != expected[stage]:
            raise KbbenchError(
                f"The Ray node {os.uname().nodename} has another version of the {stage}, its libraries or its model. "
                "Install the same kbbench on every node, from uv.lock."
            )
