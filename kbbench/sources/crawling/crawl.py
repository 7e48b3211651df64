"""One pass over a site."""

import re
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from httpx import codes
from pydantic import ValidationError

from kbbench.errors import SourceError
from kbbench.progress import progress
from kbbench.sources.base import Entry, Known
from kbbench.sources.crawling.client import MAX_REDIRECTS, REDIRECTS, Client, Reply, UnreachableError
from kbbench.sources.crawling.page import Page, may_be_document, served_format
from kbbench.sources.crawling.sitemaps import read_sitemap
from kbbench.sources.crawling.spool import Spool
from kbbench.sources.crawling.urls import normalised, untracked

if TYPE_CHECKING:
    from kbbench.sources.web import Web

MAX_FAILURES_IN_A_ROW = 10
"""Separates some broken pages from a site that has gone down."""
MAX_SITEMAPS = 100


class _NoDocumentError(Exception):
    """The site answered, and there is nothing at this URL for the knowledge base."""


class Crawl:
    """Breadth first from the start URL and the sitemaps. What it does not yield is taken to be gone."""

    def __init__(self, site: "Web", known: Mapping[str, Known]) -> None:
        self.site, self.known, self.allowlist = site, known, site.allowlist()
        self.client = Client(self.allowlist, site.delay, site.timeout, site.retries)
        self.spool = Spool()
        self.before: dict[str, Page] = {}
        for document, stored in known.items():
            with suppress(ValidationError):
                if (page := Page.model_validate_json(stored.state)).sha256 == stored.stamp:
                    self.before |= {page.url: page, document: page}
        self.queue: deque[tuple[str, int]] = deque()
        self.queued: set[str] = set()
        self.visited: set[str] = set()
        self.contents: set[tuple[str, str]] = set()
        self.complete = True
        """Every link was followed, so a page that was not reached is no longer part of the site."""
        self.failures_in_a_row = 0
        self.single_file = False
        """The start is a file such as a PDF, and stands for itself alone."""

    def entries(self) -> Iterator[Entry]:
        with closing(self.client), progress(f"Crawling {self.site.url}") as advance:
            for url, depth in self._frontier():
                yield from self._take(url, depth)
                advance(1)
                if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                    raise SourceError(f"The crawl of {self.site.url} stopped: the site no longer answers.")

    def _frontier(self) -> Iterator[tuple[str, int | None]]:
        yield self.site.url, 0
        if self._not_due(self.site.url):
            self.complete = False  # The sitemaps are due when the start is.
        elif self.site.sitemaps and not self.single_file:
            self._read_sitemaps()
        taken = 1
        while self.queue:
            url, depth = self.queue.popleft()
            if url in self.visited:
                continue
            if taken >= self.site.max_pages:
                raise SourceError(
                    f"The crawl of {self.site.url} stopped at its limit of {taken:,} pages, before {url}. "
                    "Raise `max_pages`, or narrow it with `allow`, `exclude` or `depth`."
                )
            taken += 1
            yield url, depth
        if not self.complete:
            # These may lie behind what failed or was too deep, so the site is asked about each.
            yield from ((url, None) for url in self.known if url in self.allowlist and url not in self.visited)

    def _take(self, url: str, depth: int | None, *, to_canonical: bool = True) -> Iterator[Entry]:
        is_start = not self.visited
        try:
            page, body = self._visit(url)
        except (_NoDocumentError, SourceError) as error:
            if is_start:
                raise SourceError(str(error)) from error
            if isinstance(error, SourceError):
                self.complete = False
                self.failures_in_a_row += isinstance(error, UnreachableError)
                self._follow(self.before[url].links if url in self.before else (), depth)
                yield Entry.failed(url, url, str(error))
            return
        self.failures_in_a_row = 0
        self.visited.add(page.final)
        self.single_file |= is_start and page.type != "html"
        self._follow(page.links, depth - 1 if page.forwards and depth is not None else depth)
        if page.forwards:
            if is_start and not self.queue:
                raise SourceError(f"{url} forwards to a page that is not allowed. Start there, or add it to `allow`.")
            return
        canonical = page.canonical or page.final
        if to_canonical and canonical in self.allowlist and canonical not in self.visited:
            yield from self._take(canonical, depth, to_canonical=False)
        # Sites name the wrong canonical page often enough that only equal text makes a page a copy.
        if self.contents.isdisjoint((_without_index(each), page.text) for each in (canonical, page.final)):
            self.contents.add((_without_index(page.final), page.text))
            yield self._entry(page, body)

    def _entry(self, page: Page, body: bytes | None) -> Entry:
        # Without an interval the time has no use, and would make each sync write each page's state.
        state = page if self.site.every else page.model_copy(update={"checked": 0.0})
        return Entry(
            id=page.final,
            uri=page.url,
            type=page.type,
            stamp=page.sha256,
            read=partial(_fetch_again, self.site, page.final) if body is None else self.spool.keep(body),
            state=state.model_dump_json(),
            final_url=page.final,
            canonical_url=page.canonical or page.final,
            metadata=self.site.metadata,
        )

    def _follow(self, links: tuple[str, ...], depth: int | None) -> None:
        for link in links:
            if depth is None or link in self.queued or link in self.visited or link not in self.allowlist:
                continue
            if self.site.depth is not None and depth >= self.site.depth:
                self.complete = False
            else:
                self.queued.add(link)
                self.queue.append((link, depth + 1))

    def _not_due(self, url: str) -> Page | None:
        old, every = self.before.get(url), self.site.every
        fresh = old and every and 0 <= time.time() - old.checked < every.total_seconds() and old.final in self.allowlist
        return old if fresh else None

    def _visit(self, url: str) -> tuple[Page, bytes | None]:
        """The page at a URL, with its body unless it is unchanged."""
        self.visited.add(url)
        if (old := self._not_due(url)) and (old.final == url or old.final not in self.visited):
            return old, None
        reply = self._request(url)
        final = untracked(reply.url)
        if reply.status == codes.NOT_MODIFIED and final in self.before:
            return self.before[final].model_copy(update={"url": url, "checked": time.time()}), None
        if reply.status != codes.OK:
            fault = _NoDocumentError if reply.status in (codes.NOT_FOUND, codes.GONE) else SourceError
            raise fault(f"{reply.url} answered {reply.status} {codes.get_reason_phrase(reply.status)}.")
        if not (file_type := served_format(reply.url, reply.headers)):
            fault = SourceError if final in self.known else _NoDocumentError
            raise fault(f"{reply.url} is {reply.headers.get('content-type')}, which is not a format that is read.")
        return Page.of(url, reply, file_type), reply.body

    def _request(self, url: str) -> Reply:
        """The reply at the end of any redirects, each of which must be allowed before it is followed."""
        hops = [url]
        while len(hops) <= MAX_REDIRECTS + 1:
            here, page = hops[-1], untracked(hops[-1])
            if not self.client.allows(here):
                raise _NoDocumentError(f"The site's robots.txt forbids {here}.")
            old = self.before.get(page)
            validators = old.validators if old and old.final == page else None
            reply = self.client.get(here, self.site.max_bytes, validators, partial(served_format, here))
            if reply.status not in REDIRECTS:
                return reply
            # A page that is sent elsewhere for now, as to a login or a notice of maintenance, is not gone.
            diverted = url in self.before and reply.status not in (codes.MOVED_PERMANENTLY, codes.PERMANENT_REDIRECT)
            if diverted and untracked(reply.target or "") != self.before[url].final:
                self.complete = False
            fault = SourceError if diverted and url in self.known else _NoDocumentError
            if not (target := reply.target) or target not in self.allowlist:
                raise fault(f"{here} redirects to {target}, which is not allowed. Start there, or add it to `allow`.")
            if untracked(target) in self.visited and untracked(target) not in map(untracked, hops):
                raise fault(f"{here} redirects to {target} for now.")
            hops.append(target)
        raise SourceError(f"{url} redirects in a loop.")

    def _read_sitemaps(self) -> None:
        if self.site.depth == 0:
            self.complete = False
            return
        try:
            declared = list(self.client.robots(self.site.url).sitemaps)
        except SourceError:
            self.complete = False
            return
        sitemaps = dict.fromkeys(declared or [urljoin(self.site.url, "/sitemap.xml")])
        pending = deque(sitemaps)
        for _ in range(MAX_SITEMAPS):
            if not pending:
                return
            url = normalised(pending.popleft(), self.site.url)
            if not url or not self.allowlist.has_host(url):
                continue
            try:
                data = self.client.site_file(url) if self.client.allows(url) else b""
                pages, others = read_sitemap(url, data) if data or declared else ([], [])
            except SourceError:
                self.complete = False
                continue
            links = (normalised(page, url) for page in pages)
            self._follow(tuple(link for link in links if link and may_be_document(link)), 0)
            pending.extend(other for other in others if other not in sitemaps)
            sitemaps |= dict.fromkeys(others)
        self.complete &= not pending


def _fetch_again(site: "Web", url: str) -> bytes:
    """The body of a page that the crawl found unchanged, and so did not download."""
    with closing(Client(site.allowlist(), site.delay, site.timeout, site.retries)) as client:
        time.sleep(site.delay)
        reply = client.get(url, site.max_bytes)
    if reply.status != codes.OK:
        raise SourceError(f"{url} answered {reply.status}.")
    return reply.body


def _without_index(url: str) -> str:
    return re.sub(r"/(?:index\.\w+)?$", "", url)
