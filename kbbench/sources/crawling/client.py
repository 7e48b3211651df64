"""HTTP as a polite guest: robots.txt, one request at a time, pauses and retries."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urljoin, urlsplit

import httpx
from protego import Protego

from kbbench.errors import SourceError
from kbbench.model.encoding import to_text
from kbbench.replies import TooLargeError, read_body, retry_after
from kbbench.sources.base import check_size
from kbbench.sources.crawling.urls import Allowlist, absolute

AGENT = "kbbench"
REDIRECTS = (301, 302, 303, 307, 308)
PASSING_FAULTS = (408, 425, 429, 500, 502, 503, 504)
MAX_REDIRECTS = 10
MAX_WAIT_SECONDS = 120
"""A host that asks for a longer pause is left alone until the next sync."""
FIRST_BACKOFF_SECONDS = 0.5
TIMEOUTS_FOR_A_BODY = 10
"""A reply that trickles in never times out, so the whole of it gets this many timeouts."""
MAX_SITE_FILE_BYTES = 50 << 20
"""The sitemap protocol's limit."""


class UnreachableError(SourceError):
    """The host did not answer, or not now; nothing is known of the page."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def target(self) -> str | None:
        """Where it redirects to, if that is a usable URL."""
        return absolute(self.headers["location"], self.url) if "location" in self.headers else None


class Client:
    def __init__(self, allowlist: Allowlist, delay: float, timeout: float, retries: int) -> None:
        self._allowlist, self._delay, self._timeout, self._retries = allowlist, delay, timeout, retries
        headers = {"User-Agent": f"{AGENT}/{version('kbbench')}", "Accept-Encoding": "gzip"}
        self._http = httpx.Client(headers=headers, timeout=timeout, follow_redirects=False)
        self._robots: dict[str, Protego | str] = {}
        self._ready: dict[str, float] = {}
        self._last: dict[str, float] = {}

    def close(self) -> None:
        self._http.close()

    def robots(self, url: str) -> Protego:
        """By RFC 9309: a robots.txt that is not there allows everything, and one that is unreachable nothing."""
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                self._robots[address] = Protego.parse(self.site_file(address).decode("utf-8-sig", "replace"))
            except SourceError as error:
                self._robots[address] = f"The site may not be crawled while its robots.txt cannot be read. {error}"
        if isinstance(rules := self._robots[address], str):
            raise UnreachableError(rules)
        return rules

    def allows(self, url: str) -> bool:
        return self.robots(url).can_fetch(url, AGENT)

    def site_file(self, url: str) -> bytes:
        """A robots.txt or sitemap, which may lie anywhere on an allowed host. Empty if there is none."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = self.get(url, MAX_SITE_FILE_BYTES)
            if reply.status >= httpx.codes.INTERNAL_SERVER_ERROR:
                raise UnreachableError(f"{url} answered {reply.status}.")
            if reply.status not in REDIRECTS:
                return reply.body
            if not reply.target or not self._allowlist.has_host(reply.target):
                raise SourceError(f"{url} redirects to {reply.target}. Start from that host, or add it to `allow`.")
            url = reply.target
        raise SourceError(f"{url} redirects in a loop.")

    def get(
        self,
        url: str,
        limit: int,
        headers: Mapping[str, str] | None = None,
        wanted: Callable[[httpx.Headers], object] = lambda _: True,
    ) -> Reply:
        """One request, retried while the fault may pass. Only a success that is `wanted` has its body read."""
        host = urlsplit(url).netloc
        for attempt in range(self._retries + 1):
            self._wait(url)
            pause = FIRST_BACKOFF_SECONDS * 2**attempt if attempt < self._retries else 0
            try:
                # Header values are bytes, which need not be ASCII.
                sent = httpx.Headers(headers, encoding="utf-8")
                with self._http.stream("GET", url, headers=sent) as response:
                    if response.status_code not in PASSING_FAULTS:
                        read = response.status_code == httpx.codes.OK and wanted(response.headers)
                        body = _self_describing(self._body(response, limit), response) if read else b""
                        return Reply(url, response.status_code, response.headers, body)
                    fault = f"it answered {response.status_code} {response.reason_phrase}"
                    pause = max(pause, retry_after(response.headers.get("retry-after", "")) or 0)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                fault = f"{type(error).__name__}: {error}"
            finally:
                self._last[host] = time.monotonic()
            self._ready[host] = time.monotonic() + pause
        raise UnreachableError(f"{url} could not be fetched: {fault}.")

    def _wait(self, url: str) -> None:
        host, rules = urlsplit(url).netloc, self._robots.get(urljoin(url, "/robots.txt"))
        if host not in self._last:
            return
        asked = rules.crawl_delay(AGENT) if isinstance(rules, Protego) else None
        now, last = time.monotonic(), self._last[host]
        wait = max(self._ready.get(host, now), last + (asked or 0)) - now
        if wait > MAX_WAIT_SECONDS:
            raise UnreachableError(f"{url} was not fetched: the site asks for a pause of {wait:,.0f} seconds.")
        time.sleep(max(wait, last + self._delay - now, 0))

    def _body(self, response: httpx.Response, limit: int) -> bytes:
        url = str(response.url)
        # Other codings, or two of them, can swell one network read to gigabytes before its size is seen.
        if (coding := response.headers.get("content-encoding", "").lower()) not in ("", "identity", "gzip", "deflate"):
            raise SourceError(f"{url} came in the coding '{coding}', which was not asked for.")
        if (length := response.headers.get("content-length", "")).isdecimal():
            check_size(url, int(length), limit)
        seconds = self._timeout * TIMEOUTS_FOR_A_BODY
        try:
            return read_body(response.iter_bytes(), limit, seconds)
        except TooLargeError as error:
            raise SourceError(f"{url} was not downloaded: {error}.") from None
        except TimeoutError:
            raise UnreachableError(f"{url} was still arriving after {seconds:g} seconds. Raise `timeout`.") from None


def _self_describing(body: bytes, response: httpx.Response) -> bytes:
    """A parser sees no headers, so a text whose encoding only they name is kept as UTF-8."""
    media_type, charset = response.headers.get("content-type", "").lower(), response.charset_encoding
    if not charset or not media_type.startswith(("text/html", "text/plain", "text/markdown")) or body[:5] == b"%PDF-":
        return body
    text = to_text(body, declared=charset)
    return body if text == to_text(body, html="html" in media_type) or charset == "utf-8" else text.encode("utf-8-sig")
