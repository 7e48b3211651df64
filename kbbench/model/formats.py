"""The formats that kbbench reads, and a file of one of them."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

FORMATS = {
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".docx": "docx",
}
MAX_FILE_BYTES = 1 << 30
MAX_PAGES = 50_000


def format_of(name: str) -> str | None:
    return FORMATS.get(PurePosixPath(name).suffix.lower())


@dataclass(frozen=True)
class File:
    name: str
    """For messages only: equal bytes parse to equal documents under any name."""
    type: str
    data: bytes = field(repr=False)
    password: str | None = field(default=None, repr=False)
