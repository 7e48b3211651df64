"""Parsing and embedding on a Ray cluster."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from kbbench.errors import KbbenchError
from kbbench.runners.base import Runner, Workers

CONNECT_SECONDS = 10
_connecting = threading.Lock()


class RayRunner(Runner):
    """The nodes of a running Ray cluster. They need kbbench installed, and no shared disk."""

    name = "ray"
    libraries = ("ray",)
    extra = "ray"

    address: str = Field("auto", pattern=r"^(auto|[\w.-]+:\d{1,5})$")
    """The head's `host:port`. `auto` is `RAY_ADDRESS`, or else the cluster that this machine is a node of."""
    workers: int | None = Field(None, ge=1)
    """Files parsed at once; by default, one for each of the cluster's cores. More makes an autoscaler add nodes."""

    @contextmanager
    def start(self) -> Iterator[Workers]:
        import ray

        from kbbench.runners.cluster.workers import ClusterWorkers

        self._connect()
        width = self.workers or int(ray.cluster_resources().get("CPU", 0))
        if not width:
            raise KbbenchError("The Ray cluster has no cores. Add a node, or set runner.workers if it autoscales.")
        workers = ClusterWorkers(width, self.timeout)
        try:
            yield workers
        finally:
            workers.stop()

    def _connect(self) -> None:
        """It never starts a cluster: a head probes cloud metadata addresses even with usage statistics off."""
        import ray

        with _connecting:
            try:
                if ray.is_initialized():
                    return
                if self.address != "auto":
                    # Ray itself tries a closed port for minutes.
                    host, _, port = self.address.partition(":")
                    socket.create_connection((host, int(port)), CONNECT_SECONDS).close()
                ray.init(self.address, log_to_driver=False, logging_level=logging.ERROR)
            except (OSError, OverflowError, RuntimeError, ray.exceptions.RayError) as error:
                raise KbbenchError(
                    f"The Ray cluster at runner.address '{self.address}' cannot be used: {str(error).rstrip('.')}. "
                    "Start one with `ray start --head`, and run kbbench on one of its nodes."
                ) from error
