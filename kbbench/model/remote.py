"""The options that name a server and its key. Options are saved with each run, so they never hold a secret."""

import os
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from kbbench.errors import KbbenchError


def _plain_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected an address that begins with http:// or https://.")
    if "@" in parts.netloc or parts.query:
        raise ValueError("the address is saved with each run, so it takes no password or query. Use key_variable.")
    return url


def _names_a_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("expected the name of an environment variable, such as MY_API_KEY, not the key.")
    return name


Address = Annotated[str, AfterValidator(_plain_address)]
KeyVariable = Annotated[str, AfterValidator(_names_a_variable)]


def key_in(variable: str, server: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        fault = "holds spaces or other characters that no key has" if key else "is not set"
        raise KbbenchError(f"{server} takes its key from {variable}, which {fault}.")
    return key
