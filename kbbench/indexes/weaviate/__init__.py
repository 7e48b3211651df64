"""A Weaviate server as the index."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, model_validator

from kbbench.code_hash import code_hash
from kbbench.indexes.base import Collection, Index
from kbbench.model.remote import Address, KeyVariable
from kbbench.model.value import digest
from kbbench.text.terms import terms

LOCAL_URL = "http://127.0.0.1:8080"


class WeaviateIndex(Index):
    """A collection on a Weaviate server, with kbbench's own vectors and terms."""

    model_config = ConfigDict(hide_input_in_errors=True)

    name = "weaviate"
    libraries = ("weaviate-client",)
    extra = "weaviate"

    url: Address = LOCAL_URL
    """The server's HTTP address."""
    grpc_url: Address | None = None
    """Its gRPC address; by default, port 50051 of the same host, or Weaviate Cloud's own."""
    key_variable: KeyVariable | None = None
    """The environment variable that holds the API key, which itself is never part of a configuration."""
    launch: bool = False
    """Weaviate's embedded mode: download a server and run it at `url` while needed, with its data in the cache."""
    quantize: bool = False
    """Keep vectors in the server's memory at 8 bits, a quarter of the size, and rescore the best from disk."""
    timeout: float = Field(60, gt=0)
    """The seconds for which a request is tried, which is also how long a restart of the server may take."""

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        for address in filter(None, (self.url, self.grpc_url)):
            parts = urlsplit(address)
            if parts.path.strip("/"):
                raise ValueError(f"Weaviate's address has no path, so leave out '{parts.path}'.")
            if self.launch and (parts.scheme, parts.hostname) != ("http", "127.0.0.1"):
                raise ValueError("a server that kbbench launches is at http://127.0.0.1.")
        return self

    def open(self, name: str, folder: Path) -> Collection:
        from kbbench.indexes.weaviate.collection import WeaviateCollection
        from kbbench.indexes.weaviate.server import server_of

        return WeaviateCollection(server_of(self), name, self.language, self.quantize)

    def fingerprint(self) -> str:
        # Filling a large collection takes hours, so it outlives a new key or client. It does not outlive new terms.
        analysis = code_hash(terms.__module__)
        return digest(self.name, self.revision, self.url, self.launch, self.language, self.quantize, analysis)
