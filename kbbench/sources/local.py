"""Entries for files on this machine."""

import os
import stat
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kbbench.errors import SourceError
from kbbench.model.formats import FORMATS, format_of
from kbbench.sources.base import Entry, check_size, is_ignored

SECOND = 10**9
FINE_TICK = SECOND // 50
COARSE_TICK = 2 * SECOND
"""The longest that two writes can share a timestamp, on file systems that keep fractions of a second and on others."""


def file_entry(document: str, path: Path) -> Entry:
    """The entry of one file. If the file cannot be had, reading the entry says why."""
    uri, file_type = path.as_uri(), format_of(path.name)
    try:
        status = path.stat()
    except OSError as error:
        return Entry.failed(document, uri, f"{path} cannot be read: {error.strerror}.")
    if file_type is None:
        return Entry.failed(document, uri, f"{path} is not of a format that is read: {', '.join(FORMATS)}.")
    if not stat.S_ISREG(status.st_mode):
        return Entry.failed(document, uri, f"{path} is not a regular file.")
    return Entry(document, uri, file_type, _stamp(status), partial(_read, path))


def folder_entries(root: Path, follow_links: bool) -> Iterator[Entry]:
    """Every document below a folder. A subfolder that cannot be listed raises once the others have been given."""
    faults = []
    pending: list[tuple[Path, str, tuple[Path, ...]]] = [(root, "", (root,))]
    while pending:
        folder, below, ancestors = pending.pop()
        try:
            with os.scandir(folder) as listing:
                children = sorted((child.name, child.is_symlink(), _is_folder(child)) for child in listing)
        except OSError as error:
            faults.append(f"{folder} cannot be listed: {error.strerror}.")
            continue
        for name, is_link, is_folder in children:
            if is_ignored(name):
                continue
            path = folder / name
            if not (is_folder or format_of(name)):
                if is_link and follow_links and not path.suffix and not path.exists():
                    faults.append(f"{path} is a link to a folder that is not there.")
                continue
            document = os.fsencode(below + name).decode(errors="backslashreplace")
            target = Path(os.path.realpath(path)) if is_link or is_folder else path
            if document != below + name:
                yield Entry.failed(document, path.as_uri(), f"The name {document} is not UTF-8. Rename it.")
            elif is_link and not follow_links and not target.is_relative_to(root):
                reason = f"{path} is a link that leads out of {root}. Set the source's follow_links to read it."
                yield Entry.failed(document, path.as_uri(), reason)
            elif not is_folder:
                yield file_entry(document, path)
            elif not any(ancestor.is_relative_to(target) for ancestor in ancestors):
                pending.append((path, f"{document}/", (*ancestors, target)))
    if faults:
        raise SourceError(" ".join(faults))


def _is_folder(child: os.DirEntry[str]) -> bool:
    # A link that cannot be followed fails by itself, not with its whole folder.
    return os.path.isdir(child) if child.is_symlink() else child.is_dir()  # noqa: PTH112


def _stamp(status: os.stat_result) -> str:
    tick = FINE_TICK if status.st_ctime_ns % SECOND else COARSE_TICK
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return ""  # Another write could still come in the same tick, and leave every field as it is.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _read(path: Path) -> bytes:
    try:
        check_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}.") from error
