import gzip
import itertools
import threading
import time
from contextlib import ExitStack
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from kbbench import replies
from kbbench.errors import ConfigError, SourceError
from kbbench.sources.base import Known
from kbbench.sources.crawling import client
from kbbench.sources.resolve import as_source
from tests.support.site import moved, page, serve_site


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda pages: stack.enter_context(serve_site(pages))


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that the crawler takes, on a clock that moves only by them."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: sum(taken), time=time.time)
    for module in (client, replies):
        monkeypatch.setattr(module, "time", clock)
    return taken


class Mirror:
    """What a knowledge base would hold after each scan."""

    def __init__(self, site, start="/docs/", **options):
        self.site, self.start, self.options, self.known = site, start, {"delay": 0, **options}, {}

    def sync(self, **options):
        self.site.log.clear()
        self.entries, self.failed, self.read = {}, {}, []
        for entry in as_source(self.site.url + self.start, **self.options | options).scan(dict(self.known)):
            path = entry.id.removeprefix(self.site.url)
            assert path not in self.entries
            self.entries[path] = entry
            try:
                if not entry.stamp or entry.id not in self.known or self.known[entry.id].stamp != entry.stamp:
                    entry.read()
                    self.read.append(path)
                self.known[entry.id] = Known(entry.stamp, entry.state)
            except SourceError as error:
                self.failed[path] = str(error)
        self.known = {
            key: value for key, value in self.known.items() if key.removeprefix(self.site.url) in self.entries
        }
        return {key.removeprefix(self.site.url) for key in self.known}


def chain():
    return {"/docs/": page("Home", "a"), "/docs/a": page("A", "b"), "/docs/b": page("B")}


def sitemap(tag, *urls):
    entries = "".join(f"<{tag}><loc> {url} </loc></{tag}>" for url in urls)
    return f'<set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'.encode()


CHAIN = set(chain())


@pytest.mark.parametrize("start", ["/docs/", "/docs", "/docs/index.html"])
def test_the_default_allowlist_is_the_starts_host_and_path(serve, start):
    other = serve({"*": page("Elsewhere")})
    outside = ["/docs-internal/x", "/", "/docs/../admin", "/docs/..%2Fadmin", "/docs/%2e%2e/admin", "/docs/..;/admin"]
    home = page(
        "Home", "/docs/a", *outside, f"{other.url}/docs/a", "mailto:desk@example.org", "http://[", "/docs/i.png"
    )
    site = serve({start: home, "/docs/a": page("A")})
    assert Mirror(site, start).sync() == {start, "/docs/a"}
    assert site.paths == ["/robots.txt", start, "/sitemap.xml", "/docs/a"]
    assert other.log == []


def test_allow_and_exclude(serve):
    other = serve({"/files/x": page("X")})
    site = serve({"/docs/": page("Home", "old/a", f"{other.url}/files/x", f"{other.url}/y")})
    mirror = Mirror(site, allow=[f"{site.url}/docs", f"{other.url}/files"], exclude=["*/old/*"])
    assert mirror.sync() == {"/docs/", f"{other.url}/files/x"}
    assert other.paths == ["/robots.txt", "/files/x"]
    assert "/docs/old/a" not in site.paths


def test_a_redirect_is_checked_before_it_is_followed(serve):
    other = serve({"*": page("Elsewhere")})
    site = serve(
        {
            "/robots.txt": (200, {}, "User-agent: *\nDisallow: /docs/private"),
            "/docs/": page("Home", "out", "up", "barred", "old", "loop"),
            "/docs/out": moved(other.url),
            "/docs/up": moved("/admin"),
            "/docs/barred": moved("private"),
            "/docs/old": moved("new?utm_source=x"),
            "/docs/new?utm_source=x": page("New"),
            "/docs/loop": moved("loop"),
        }
    )
    mirror = Mirror(site)
    assert mirror.sync() == {"/docs/", "/docs/new"}
    assert other.log == []
    assert not {"/admin", "/docs/private"} & set(site.paths)
    assert "loop" in mirror.failed["/docs/loop"]
    entry = mirror.entries["/docs/new"]
    assert (entry.uri, entry.final_url) == (f"{site.url}/docs/old", f"{site.url}/docs/new")


def test_robots_and_sitemaps_never_lead_to_another_host(serve):
    other = serve({"*": page("Elsewhere")})
    site = serve(chain() | {"/robots.txt": (200, {}, f"Sitemap: {other.url}/map.xml")})
    assert Mirror(site).sync() == CHAIN
    site.pages["/robots.txt"] = moved(f"{other.url}/robots.txt")
    with pytest.raises(SourceError, match="add it to `allow`"):
        Mirror(site).sync()
    assert other.log == []


def test_robots_takes_our_own_group_and_the_longest_rule(serve):
    rules = "\ufeffUser-agent: kbbench\nDisallow: /docs/p\nAllow: /docs/public\n\nUser-agent: *\nDisallow: /"
    site = serve(
        {"/robots.txt": (200, {}, rules), "/docs/": page("Home", "private", "public"), "/docs/public": page("P")}
    )
    assert Mirror(site).sync() == {"/docs/", "/docs/public"}
    assert "/docs/private" not in site.paths


@pytest.mark.parametrize("status", [429, 503, 501])
def test_an_unreachable_robots_file_forbids_everything(serve, status):
    site = serve(chain() | {"/robots.txt": (status, {}, "")})
    with pytest.raises(SourceError, match=r"robots\.txt"):
        Mirror(site).sync()
    assert set(site.paths) == {"/robots.txt"}


def test_sitemaps_find_pages_that_nothing_links_to(serve):
    site = serve({"/docs/": page("Home"), "/docs/x": page("X"), "/docs/y": page("Y"), "/other": page("O")})
    site.pages |= {
        "/robots.txt": (200, {}, f"Sitemap: {site.url}/index.xml"),
        "/index.xml": (200, {}, sitemap("sitemap", *(f"{site.url}/{name}" for name in ("a.gz", "b.txt", "index.xml")))),
        "/a.gz": (200, {}, gzip.compress(sitemap("url", f"{site.url}/docs/x", f"{site.url}/other"))),
        "/b.txt": (200, {}, f"{site.url}/docs/y\n"),
    }
    mirror = Mirror(site)
    assert mirror.sync() == {"/docs/", "/docs/x", "/docs/y"}
    for broken in [(500, {}, ""), (200, {}, "<set><url>"), (404, {}, "")]:
        site.pages["/a.gz"] = broken
        assert mirror.sync() == {"/docs/", "/docs/x", "/docs/y"}


def test_one_page_under_many_urls_is_one_document(serve):
    canonical = '<link rel="canonical" href="/docs/a">'
    site = serve(
        {
            "/docs/": (home := page("Home", "a?print=1", "a#top", "%61?utm_medium=x&gclid=1", "index.html", "two")),
            "/docs/index.html": home,
            "/docs/a?print=1": page("A", head=canonical),
            "/docs/a": page("A"),
            "/docs/two": page("Other words under a careless canonical link", head=canonical),
        }
    )
    mirror = Mirror(site)
    assert mirror.sync() == mirror.sync() == {"/docs/", "/docs/a", "/docs/two"}
    assert mirror.entries["/docs/two"].canonical_url == f"{site.url}/docs/a"


def test_linked_files_are_typed_by_what_is_served(serve):
    site = serve(
        {
            "/docs/": page("Home", "get?id=1", "b.pdf", "c.md", "data", "forward", head='<base href="/docs/f/">'),
            "/docs/f/get?id=1": (200, {"Content-Type": "application/pdf"}, "%PDF-1"),
            "/docs/f/b.pdf": (200, {"Content-Type": "application/octet-stream"}, "%PDF-2"),
            "/docs/f/c.md": (200, {"Content-Type": "text/plain"}, "# C"),
            "/docs/f/data": (200, {"Content-Type": "application/json"}, itertools.repeat(b"0" * 1000)),
            "/docs/f/forward": page("", head='<meta http-equiv="Refresh" content="0; url=b.pdf">'),
        }
    )
    mirror = Mirror(site)
    mirror.sync()
    assert [entry.type for entry in mirror.entries.values()] == ["html", "pdf", "pdf", "markdown"]
    assert mirror.entries["/docs/f/b.pdf"].read() == b"%PDF-2"


@pytest.mark.parametrize(
    ("charset", "sent", "kept"), [("Shift_JIS", "shift_jis", "utf-8-sig"), ("iso-8859-1", "utf-8", "utf-8")]
)
def test_an_encoding_that_only_the_header_names_is_not_lost(serve, charset, sent, kept):
    text = "<p>出張の規則</p>"
    mirror = Mirror(serve({"/docs/": (200, {"Content-Type": f"text/html; charset={charset}"}, text.encode(sent))}))
    mirror.sync()
    assert mirror.entries["/docs/"].read() == text.encode(kept)


def test_the_url_of_one_file_means_that_file(serve):
    site = serve({"/docs/a.pdf": (200, {"Content-Type": "application/pdf"}, "%PDF-"), "/docs/b": page("B")})
    site.pages["/sitemap.xml"] = (200, {}, sitemap("url", f"{site.url}/docs/b"))
    assert Mirror(site, "/docs/a.pdf").sync() == {"/docs/a.pdf"}


def test_a_refresh_downloads_only_what_changed_and_follows_remembered_links(serve):
    mirror = Mirror(site := serve(chain()))
    mirror.sync()
    before = dict(mirror.known)
    assert mirror.sync() == CHAIN
    assert (mirror.read, mirror.known) == ([], before)
    assert [status for path, status in site.log if path in CHAIN] == [304] * 3
    assert b"<p>A</p>" in mirror.entries["/docs/a"].read()
    site.pages["/docs/b"] = page("B, revised")
    mirror.sync()
    assert mirror.read == ["/docs/b"]


def test_last_modified_is_a_validator_too(serve):
    date = "Mon, 05 Jan 2026 10:00:00 GMT"

    def dated(request):
        return (304, {}, "") if request.headers["If-Modified-Since"] == date else (200, {"Last-Modified": date}, "Hi")

    mirror = Mirror(site := serve({"/docs/": dated}))
    assert mirror.sync() == mirror.sync() == {"/docs/"}
    assert ("/docs/", 304) in site.log


def test_a_page_that_is_not_due_is_not_requested(serve):
    mirror = Mirror(site := serve(chain()), every="1d")
    assert mirror.sync() == mirror.sync() == CHAIN
    assert site.log == []
    mirror.sync(every=1e-6)
    assert set(site.paths) >= CHAIN


@pytest.mark.parametrize("change", [(404, {}, ""), (410, {}, ""), moved("/elsewhere")])
def test_a_page_that_is_gone_is_removed_with_what_only_it_led_to(serve, change):
    mirror = Mirror(site := serve(chain()))
    mirror.sync()
    site.pages["/docs/a"] = change
    assert mirror.sync() == {"/docs/"}
    assert not mirror.failed


@pytest.mark.parametrize(
    "fault",
    [
        (500, {}, ""),
        (403, {}, ""),
        moved("/login", 302),
        (200, {"Content-Length": "9999"}, "cut short"),
        (200, {"Content-Encoding": "gzip"}, "garbage"),
        (200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(gzip.compress(b"x"))),
        (200, {"Content-Type": "application/json"}, "{}"),
    ],
)
def test_a_failed_page_is_reported_and_nothing_is_removed(serve, fault):
    mirror = Mirror(site := serve(chain()))
    mirror.sync()
    site.pages["/docs/a"] = fault
    assert mirror.sync() == CHAIN
    assert list(mirror.failed) == ["/docs/a"]


def test_a_page_that_fails_behind_a_redirect_stays(serve):
    mirror = Mirror(site := serve({"/docs/": page("Home", "old"), "/docs/old": moved("new"), "/docs/new": page("New")}))
    mirror.sync()
    site.pages["/docs/new"] = (403, {}, "")
    assert mirror.sync() == {"/docs/", "/docs/new"}


def test_a_notice_of_maintenance_does_not_empty_the_base(serve):
    mirror = Mirror(site := serve(chain()))
    mirror.sync()
    site.pages = dict.fromkeys(CHAIN, moved("/docs/closed", 302)) | {"/docs/closed": page("Back soon")}
    assert mirror.sync() >= {"/docs/a", "/docs/b"}
    assert set(mirror.failed) == {"/docs/a", "/docs/b"}


def test_a_page_behind_a_new_failed_page_stays(serve):
    mirror = Mirror(site := serve(chain()))
    mirror.sync()
    site.pages |= {"/docs/": page("Home", "hub"), "/docs/hub": (500, {}, ""), "/docs/b": (404, {}, "")}
    assert mirror.sync() == {"/docs/", "/docs/a"}


@pytest.mark.parametrize("fault", [(404, {}, ""), (500, {}, ""), moved("/login", 302)])
def test_a_failed_start_is_a_failed_listing(serve, fault):
    with pytest.raises(SourceError, match="/docs/"):
        Mirror(serve({"/docs/": fault})).sync()


def test_depth_bounds_the_crawl_and_removes_nothing(serve):
    mirror = Mirror(serve(chain()))
    assert mirror.sync(depth=0) == {"/docs/"}
    assert mirror.sync(depth=1) == {"/docs/", "/docs/a"}
    assert mirror.sync() == mirror.sync(depth=0) == CHAIN


def test_a_crawl_that_never_ends_is_stopped(serve):
    numbers = itertools.count()
    site = serve({"/robots.txt": (404, {}, ""), "*": lambda request: page(request.path, f"/docs/{next(numbers)}")})
    mirror = Mirror(site, max_pages=20)
    with pytest.raises(SourceError, match="limit of 20 pages"):
        mirror.sync()
    assert len(mirror.entries) == 20


def test_a_site_that_goes_down_is_left_alone(serve):
    site = serve({"/robots.txt": (404, {}, ""), "/docs/": page("Home", *map(str, range(99))), "*": (503, {}, "")})
    with pytest.raises(SourceError, match="no longer answers"):
        Mirror(site, retries=0).sync()
    assert len(site.log) < 15


def test_an_endless_or_swollen_or_trickling_or_stalled_body_fails_only_that_page(serve, pauses):
    def trickle():
        for _ in range(3):
            yield b"x"
            threading.Event().wait(0.05)
            pauses.append(1000)

    release = threading.Event()
    site = serve(
        {
            "/docs/": page("Home", "endless", "swollen", "trickle", "stall"),
            "/docs/endless": (200, {}, itertools.repeat(b"x" * 1000)),
            "/docs/swollen": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 10**6)),
            "/docs/trickle": (200, {}, trickle()),
            "/docs/stall": lambda _: release.wait(60) and page("Late"),
        }
    )
    mirror = Mirror(site, max_bytes=50_000, timeout=2, retries=0)
    assert mirror.sync() == {"/docs/"}
    release.set()
    causes = ["limit of 50,000 bytes", "limit of 50,000 bytes", "still arriving", "ReadTimeout"]
    assert all(cause in message for cause, message in zip(causes, mirror.failed.values(), strict=True))


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(serve, pauses, as_date):
    wait = formatdate(time.time() + 100, usegmt=True) if as_date else "100"
    replies = iter([(429, {"Retry-After": wait}, ""), page("Home")])
    assert Mirror(serve({"/docs/": lambda _: next(replies)})).sync() == {"/docs/"}
    assert 60 < sum(pauses) <= 100


def test_a_long_retry_after_ends_all_requests_to_the_host(serve):
    site = serve(
        {"/docs/": page("Home", "a", "b"), "/docs/a": (503, {"Retry-After": "3600"}, ""), "/docs/b": page("B")}
    )
    mirror = Mirror(site)
    assert mirror.sync() == {"/docs/"}
    assert site.paths[-1] == "/docs/a"
    assert "3,600 seconds" in mirror.failed["/docs/b"]


@pytest.mark.parametrize(("robots", "pause"), [("", 0.5), ("User-agent: *\nCrawl-delay: 3", 3)])
def test_requests_are_spaced(serve, pauses, robots, pause):
    site = serve(chain() | {"/robots.txt": (200, {}, robots)})
    list(as_source(f"{site.url}/docs/").scan({}))
    assert pauses == [pause] * (len(site.log) - 1)


@pytest.mark.parametrize(
    "url", ["http://desk:hunter2@127.0.0.1/", "https://hunter2@127.0.0.1/", "s3://id:hunter2/x@b/c"]
)
def test_a_secret_in_a_url_is_refused_and_not_repeated(url):
    with pytest.raises(ConfigError, match="password or key") as error:
        as_source(url)
    assert "hunter2" not in str(error.value)


def test_a_start_outside_the_allowlist_is_refused():
    with pytest.raises(ConfigError, match="outside `allow`"):
        as_source("http://127.0.0.1/a/", allow=["http://127.0.0.1/b/"])
