"""Each document's original bytes, kept under their SHA-256."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from kbbench.errors import SourceError

_NAME = re.compile(r"([0-9a-f]{64})(\.[0-9a-f]{32}\.part)?")


class Originals:
    def __init__(self, base: Path) -> None:
        self.folder = base / "originals"

    def keep(self, content_hash: str, data: bytes) -> None:
        """It also mends a damaged copy."""
        path = self.folder / content_hash
        if path.exists() and path.read_bytes() == data:
            return
        self.folder.mkdir(exist_ok=True)
        part = path.with_suffix(f".{uuid4().hex}.part")
        try:
            with part.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)

    def read(self, content_hash: str) -> bytes:
        path = self.folder / content_hash
        with suppress(FileNotFoundError):
            if sha256(data := path.read_bytes()).hexdigest() == content_hash:
                return data
        raise SourceError(f"The stored original {path} is missing or damaged. Sync its source with --rebuild.")

    def names(self) -> set[str]:
        """Content hashes, and what a killed sync left half written."""
        with suppress(FileNotFoundError), os.scandir(self.folder) as files:
            return {file.name for file in files if _NAME.fullmatch(file.name)}
        return set()

    def erase(self, names: Iterable[str]) -> None:
        for name in names:
            (self.folder / name).unlink()
