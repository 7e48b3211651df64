"""Hashes of kbbench's own code, so that a cached result is never served by other code than computed it."""

import re
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^ *from (kbbench[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
"""The one form in which kbbench imports itself. Every process pays for this search, and parsing is far slower."""


@cache
def code_hash(*modules: str) -> str:
    """Of some of kbbench's modules and all that they import from it, however indirectly or lazily."""
    return _hashed(reached(modules))


@cache
def package_hash() -> str:
    return _hashed(_PACKAGE.rglob("*.py"))


def reached(modules: Iterable[str]) -> set[Path]:
    files: set[Path] = set()
    pending = list(modules)
    while pending:
        if (file := _file(pending.pop())) and file not in files:
            files.add(file)
            for module, names in _IMPORT.findall(file.read_text("utf-8")):
                # What is imported from a package may be a module.
                pending += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return files


@cache
def _file(module: str) -> Path | None:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _hashed(files: Iterable[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()
