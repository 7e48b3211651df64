"""Each document's original bytes, kept under their SHA-256."""

import os
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from kbbench.errors import SourceError


class Originals:
    def __init__(self, base: Path) -> None:
        self.folder = base / "originals"

    def path(self, content_hash: str) -> Path:
        return self.folder / content_hash

    def keep(self, content_hash: str, data: bytes) -> None:
        if not self.path(content_hash).exists():
            self.folder.mkdir(exist_ok=True)
            with NamedTemporaryFile(dir=self.folder, suffix=".part", delete=False) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self.path(content_hash))

    def read(self, content_hash: str) -> bytes:
        path = self.path(content_hash)
        data = path.read_bytes() if path.exists() else b""
        if sha256(data).hexdigest() != content_hash:
            raise SourceError(f"The stored original {path} is missing or damaged.")
        return data
