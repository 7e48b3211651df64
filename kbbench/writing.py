"""Files and folders that appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kbbench.errors import KbbenchError


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file as it was."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(mode=path.stat().st_mode if path.exists() else 0o666)
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(folder: Path, remedy: str = "Choose another name.") -> Iterator[Path]:
    """A draft to fill, which takes the place of a new or empty folder unless that raises."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KbbenchError(f"{folder} is not empty, or not a folder. {remedy}")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder if folder.exists() else folder.parent, prefix=".kbbench-") as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        # It may be a shell's current folder, so it is filled. Access lists arrive before the documents that they guard.
        for path in sorted(draft.iterdir(), key=Path.is_dir):
            path.rename(folder / path.name)
