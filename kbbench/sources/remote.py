"""Entries for objects in a store that fsspec can reach."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from posixpath import basename, relpath
from typing import Any

from kbbench.errors import MissingExtraError, SourceError, install_extra
from kbbench.model.formats import format_of
from kbbench.sources.base import Entry, check_size, is_ignored

CONTENT_TAGS = ("ETag", "etag", "md5Hash")
"""What S3, Azure and Google call the tag that changes with an object's content. A time alone can miss an edit."""


def store_entries(url: str) -> Iterator[Entry]:
    """Every document at or below a URL."""
    from fsspec.core import url_to_fs

    with _reaching(url):
        # A listing kept from an earlier sync in this process would hide every change since.
        store, root = url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
        top = store.info(root)
    # `find` and `walk` pass over a folder that they cannot list, which would read as its removal.
    pending = [top]
    while pending:
        info = pending.pop()
        name = info["name"].rstrip("/")
        if info["type"] == "directory":
            with _reaching(store.unstrip_protocol(name)):
                children = store.ls(name, detail=True)
            for child in sorted(children, key=lambda child: child["name"], reverse=True):
                child_name = child["name"].rstrip("/")
                if child_name != name and not is_ignored(basename(child_name)):
                    pending.append(child)
        elif file_type := format_of(name):
            document = basename(name) if info is top else relpath(name, top["name"] or ".")
            stamp = next((f"{info['size']}:{info[tag]}" for tag in CONTENT_TAGS if info.get(tag)), "")
            yield Entry(document, store.unstrip_protocol(name), file_type, stamp, partial(_read, store, info))


def _read(store: Any, info: Mapping[str, Any]) -> bytes:
    url = store.unstrip_protocol(info["name"])
    check_size(url, info["size"] or 0)
    with _reaching(url):
        return bytes(store.cat_file(info["name"]))


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        remedy = f" {install_extra('s3')}" if url.startswith("s3") else ""
        raise MissingExtraError(f"{url} needs a package that is not installed: {error}.{remedy}") from error
    except Exception as error:  # Each store's client has errors of its own, with no common base.
        raise SourceError(f"{url} cannot be read: {type(error).__name__}: {error}") from error
