"""Weaviate's embedded mode: a server that one process starts, and that others share for as long as it runs."""

import atexit
import secrets

import httpx
from filelock import FileLock
from tenacity import Retrying, stop_after_delay, wait_fixed
from weaviate.embedded import EmbeddedOptions, EmbeddedV4

from kbbench.store import cache_folder

VERSION = "1.39.0"
"""The version that the tests pass on."""
START_SECONDS = 120


class Launched:
    """Its gRPC and cluster ports listen on every interface whatever it is told, so it always asks for a key."""

    def __init__(self, port: int, grpc_port: int, key: str | None) -> None:
        folder = cache_folder() / "weaviate"
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = FileLock(folder / "launch.lock")
        self._ready = f"http://127.0.0.1:{port}/v1/.well-known/ready"
        with self._lock:
            if not (folder / "key").exists():
                (folder / "key").write_text(secrets.token_hex())
        self.key = key or (folder / "key").read_text()
        settings = {
            "DISABLE_TELEMETRY": "true",
            "GO_PROFILING_DISABLE": "true",
            "API_BASED_MODULES_DISABLED": "true",
            "ENABLE_MODULES": "",
            "AUTOSCHEMA_ENABLED": "false",
            "LOG_LEVEL": "fatal",
            "AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED": "false",
            "AUTHENTICATION_APIKEY_ENABLED": "true",
            "AUTHENTICATION_APIKEY_USERS": "kbbench",
            "AUTHENTICATION_APIKEY_ALLOWED_KEYS": self.key,
            "CLUSTER_ADVERTISE_ADDR": "127.0.0.1",
            "CLUSTER_BASIC_AUTH_USERNAME": "kbbench",
            "CLUSTER_BASIC_AUTH_PASSWORD": self.key,
            # The server names itself after its port, and cannot read data that it wrote under another name.
            "PERSISTENCE_DATA_PATH": (data := str(folder / f"data-{port}")),
        }
        self._server = EmbeddedV4(EmbeddedOptions(data, str(folder), VERSION, port, "127.0.0.1", settings, grpc_port))
        atexit.register(self._server.stop)

    def ensure_running(self) -> None:
        """It is also how this process takes over when the one that started the server has ended."""
        with self._lock:
            if not self._server.is_listening():
                self._server.start()
                patiently = Retrying(wait=wait_fixed(0.2), stop=stop_after_delay(START_SECONDS), reraise=True)
                patiently(lambda: httpx.get(self._ready, trust_env=False).raise_for_status())
