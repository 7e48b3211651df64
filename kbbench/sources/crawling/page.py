"""What a crawl remembers of a page, so that a 304 needs no body."""

import hashlib
import mimetypes
import re
import time
from collections.abc import Mapping
from typing import Self
from urllib.parse import urlsplit

from lxml import etree

from kbbench.model.encoding import to_text
from kbbench.model.formats import format_of
from kbbench.model.value import Value
from kbbench.sources.crawling.client import Reply
from kbbench.sources.crawling.urls import absolute, normalised, untracked

MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "text/markdown": "markdown",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}
VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "application/force-download")
NOT_DOCUMENTS = re.compile(r"image/|audio/|video/|font/|text/(?:css|javascript)|application/(?:zip|x-tar|javascript)")
LINKS = etree.XPath(
    "//a[not(contains(@rel, 'nofollow'))]/@href | //area/@href | //frame/@src | //iframe/@src", smart_strings=False
)
TEXT = etree.XPath("//body//text()[not(parent::script or parent::style)]", smart_strings=False)


def may_be_document(url: str) -> bool:
    """False where the ending alone shows that a request would be wasted."""
    return not NOT_DOCUMENTS.match(mimetypes.guess_type(urlsplit(url).path)[0] or "")


def served_format(url: str, headers: Mapping[str, str]) -> str | None:
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in VAGUE_TYPES:
        return MEDIA_TYPES.get(media_type)
    saved_as = re.search(r'filename="?([^";]+)', headers.get("content-disposition", ""))
    return format_of(saved_as[1] if saved_as else urlsplit(url).path)


class Page(Value):
    url: str
    """As it was linked, before any redirect."""
    final: str
    type: str
    sha256: str
    checked: float
    """When the site last confirmed it."""
    validators: dict[str, str]
    """The headers that make the next request conditional."""
    text: str
    """A hash of its words, which two URLs of one page share even if their markup differs."""
    canonical: str | None = None
    links: tuple[str, ...] = ()
    forwards: bool = False
    """It only sends a browser on to its one link."""

    @classmethod
    def of(cls, url: str, reply: Reply, file_type: str) -> Self:
        sha256 = hashlib.sha256(reply.body).hexdigest()
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        page = cls(
            url=url,
            final=untracked(reply.url),
            type=file_type,
            sha256=sha256,
            checked=time.time(),
            validators={sent: reply.headers[given] for given, sent in names.items() if given in reply.headers},
            text=sha256,
        )
        return page.model_copy(update=_read_html(reply)) if file_type == "html" else page


def _read_html(reply: Reply) -> dict[str, object]:
    markup = to_text(reply.body, html=True)
    root = etree.fromstring(markup.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return {}
    base = absolute(root.xpath("string(//base/@href)"), reply.url) or reply.url
    canonical = root.xpath("string(//link[@rel='canonical']/@href)")
    refresh = root.xpath("string(//head/meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh']/@content)")
    forward = re.fullmatch(r"""\s*0\s*[;,]\s*(?:url\s*=\s*)?['"]?(.+?)['"]?\s*""", refresh, re.IGNORECASE)
    written = [forward[1]] if forward else dict.fromkeys(link.partition("#")[0] for link in LINKS(root))
    links = (normalised(link, base) for link in written)
    return {
        "text": hashlib.sha256(" ".join("".join(TEXT(root)).split()).encode()).hexdigest(),
        "canonical": normalised(canonical, base) if canonical else None,
        "links": tuple(dict.fromkeys(link for link in links if link and may_be_document(link))),
        "forwards": bool(forward),
    }
