"""The connection to a server: one for each process, tried again through a restart, and with errors that say why."""

import atexit
import json
import os
import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential
from weaviate import WeaviateClient, connect_to_custom
from weaviate.classes.init import AdditionalConfig, Auth, GrpcConfig, Timeout
from weaviate.exceptions import InsufficientPermissionsError, UnexpectedStatusCodeError, WeaviateBaseError

from kbbench.errors import KbbenchError
from kbbench.indexes.base import OTHER_LENGTH
from kbbench.indexes.weaviate.launch import Launched
from kbbench.model.remote import key_in

if TYPE_CHECKING:
    from kbbench.indexes.weaviate import WeaviateIndex

T = TypeVar("T")

GRPC_PORT = 50051
MAX_CAUSE_CHARACTERS = 400
_FAULTS = (WeaviateBaseError, httpx.HTTPError)
_WAIT_FOR_SERVER = [
    # Otherwise a call to a server that is down fails at once, and the client sleeps for 63 s whatever the time-out.
    ("grpc.service_config", json.dumps({"methodConfig": [{"name": [{}], "waitForReady": True}]})),
    ("grpc.max_reconnect_backoff_ms", 1000),
]


def server_of(index: "WeaviateIndex") -> "Server":
    key = key_in(index.key_variable, f"Weaviate at {index.url}") if index.key_variable else None
    return _server(index, key, os.getpid())


class Server:
    """Making one fails at once if the server is down. Once connected, it waits for one that goes away."""

    def __init__(self, index: "WeaviateIndex", key: str | None) -> None:
        self._index = index
        http = urlsplit(index.url)
        grpc = urlsplit(index.grpc_url or _grpc_beside(index.url))
        http_port, grpc_port = (each.port or (443 if each.scheme == "https" else 80) for each in (http, grpc))
        self._launched = Launched(http_port, grpc_port, key) if index.launch else None
        self._key = self._launched.key if self._launched else key
        self._turn = threading.Lock()
        try:
            self._keep_running()
            self._client = connect_to_custom(
                str(http.hostname),
                http_port,
                http.scheme == "https",
                str(grpc.hostname),
                grpc_port,
                grpc.scheme == "https",
                auth_credentials=Auth.api_key(self._key) if self._key else None,
                additional_config=AdditionalConfig(
                    timeout=Timeout(query=index.timeout, insert=index.timeout),
                    grpc_config=GrpcConfig(channel_options=_WAIT_FOR_SERVER),
                ),
                # One of the checks asks PyPI for the client's newest version.
                skip_init_checks=True,
            )
        except (*_FAULTS, KeyError, OSError, ValueError) as error:
            raise self._explained(error) from None
        atexit.register(self._client.close)

    def call(self, request: Callable[[WeaviateClient], T]) -> T:
        """The request must be safe to repeat."""

        def attempt() -> T:
            self._keep_running()
            return request(self._client)

        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, _FAULTS) and not self._refusal(error)),
            wait=wait_exponential(0.1, max=2),
            stop=stop_after_delay(self._index.timeout),
            reraise=True,
        )
        try:
            return retrying(attempt)
        except _FAULTS as error:
            raise self._explained(error) from None

    def _keep_running(self) -> None:
        if self._launched:
            with self._turn:
                self._launched.ensure_running()

    def _refusal(self, error: BaseException) -> str | None:
        """The message for a fault that trying again cannot mend."""
        where, variable = f"Weaviate at {self._index.url}", self._index.key_variable
        if isinstance(error, InsufficientPermissionsError):
            return f"{where} does not let this key do that: {self._cause(error)}"
        # gRPC's errors reach here as text.
        if (isinstance(error, UnexpectedStatusCodeError) and error.status_code == 401) or "extract auth" in str(error):
            if variable:
                return f"{where} refused the key in {variable}."
            return f"{where} wants a key. Put it in an environment variable, and name that in index.key_variable."
        if "is not supported" in str(error):
            return f"{where} is too old: {self._cause(error)}"
        if any(words in str(error) for words in ("vector lengths don't match", "has a vector with length")):
            return OTHER_LENGTH
        return None

    def _explained(self, error: Exception) -> KbbenchError:
        grpc = self._index.grpc_url or _grpc_beside(self._index.url)
        return KbbenchError(
            self._refusal(error)
            or f"Weaviate at {self._index.url} (gRPC at {grpc}) is down or failed: {self._cause(error)}. "
            "Check that it is running at index.url and index.grpc_url, and try again."
        )

    def _cause(self, error: BaseException) -> str:
        cause = " ".join(str(error).split()).rstrip(". ") or type(error).__name__
        return (cause.replace(self._key, "***") if self._key else cause)[:MAX_CAUSE_CHARACTERS]


@cache
def _server(index: "WeaviateIndex", key: str | None, process: int) -> Server:
    """A gRPC channel does not survive a fork, so the process is part of what a connection is kept under."""
    return Server(index, key)


def _grpc_beside(url: str) -> str:
    parts = urlsplit(url)
    if str(parts.hostname).endswith(".weaviate.cloud"):
        return f"https://grpc-{parts.hostname}"
    return f"{parts.scheme}://{parts.hostname}:{GRPC_PORT}"
