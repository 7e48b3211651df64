"""The base of every value, and the hash that names content."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable and strict about its fields. Change one with `model_copy(update=...)`."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


def digest(*parts: object) -> str:
    """SHA-256 of JSON-like values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
