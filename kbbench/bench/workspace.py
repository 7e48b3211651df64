"""A folder to work in, with copies of what ships with kbbench."""

import shutil
from pathlib import Path
from typing import Literal

from kbbench.errors import KbbenchError
from kbbench.resources import shipped

COPIED: tuple[Literal["configs", "notebooks", "datasets"], ...] = ("configs", "notebooks", "datasets")


def init(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were copied, and those that were there already and are kept as they are."""
    copied, kept = list[Path](), list[Path]()
    if folder.exists() and not folder.is_dir():
        raise KbbenchError(f"{folder} is a file. Give a folder.")
    for name in COPIED:
        root = shipped(name)
        for file in sorted(root.rglob("*")):
            below = file.relative_to(root)
            if not file.is_file() or any(part.startswith((".", "__pycache__")) for part in below.parts):
                continue
            target = folder / name / below
            if target.exists():
                kept.append(target)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                copied.append(Path(shutil.copyfile(file, target)))
    return copied, kept
