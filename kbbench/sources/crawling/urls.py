"""One spelling for each URL, and the allowlist."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from posixpath import normpath
from urllib.parse import unquote, urljoin, urlsplit

from kbbench.model.formats import format_of

TRACKING = re.compile(
    r"utm_\w+|gclid|gclsrc|gbraid|wbraid|dclid|fbclid|msclkid|yclid|twclid|igshid|mc_[ce]id|mkt_tok|_ga|_gl|_hs(?:enc|mi)",
    re.IGNORECASE,
)
PAGE_ENDINGS = (".php", ".asp", ".aspx", ".jsp")


def absolute(link: str, base: str = "") -> str | None:
    """A link as a full URL with no fragment. None if it is malformed, holds a password or is not HTTP."""
    import httpx

    try:
        url = httpx.URL(urljoin(base, link.strip()))
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            return None
        spelt = re.sub(r"%[0-9a-fA-F]{2}", _escape, url.raw_path.decode())
        return str(httpx.URL(f"{url.scheme}://{url.netloc.decode()}{spelt}"))
    except (httpx.InvalidURL, ValueError):
        return None


def untracked(url: str) -> str:
    """The URL without parameters that only say how a visitor came."""
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not TRACKING.fullmatch(pair.partition("=")[0])]
    return f"{path}?{'&'.join(kept)}" if kept else path


def normalised(link: str, base: str = "") -> str | None:
    url = absolute(link, base)
    return url and untracked(url)


def default_rule(start: str) -> str:
    """What a start URL allows: itself and all below it or, if it names a file, that file's folder."""
    path = urlsplit(start).path
    return urljoin(start, ".") if format_of(path) or path.endswith(PAGE_ENDINGS) else start.partition("?")[0]


class Allowlist:
    """Hosts and paths. A path allows whole segments, so `/docs` does not allow `/docs-internal`."""

    def __init__(self, rules: Iterable[str], exclude: Iterable[str] = ()) -> None:
        self._rules = [urlsplit(rule) for rule in rules]
        self._exclude = tuple(exclude)

    def has_host(self, url: str) -> bool:
        return bool(self._paths(url))

    def __contains__(self, url: str) -> bool:
        path = _as_served(urlsplit(url).path)
        return any(map(path.startswith, self._paths(url))) and not any(fnmatchcase(url, each) for each in self._exclude)

    def _paths(self, url: str) -> list[str]:
        parts = urlsplit(url)
        return [
            _as_served(rule.path)
            for rule in self._rules
            if rule.netloc == parts.netloc and parts.scheme in (rule.scheme, "https")
        ]


def _as_served(path: str) -> str:
    """A path as a lenient server would resolve it, so that `/docs/..%2Fadmin` is not taken to be below `/docs`."""
    return normpath("/" + re.sub(r";[^/]*", "", unquote(path)).replace("\\", "/").lstrip("/")).rstrip("/") + "/"


def _escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if re.fullmatch(r"[A-Za-z0-9._~-]", character) else match[0].upper()
