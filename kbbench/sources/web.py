"""A web site."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from kbbench.model.formats import MAX_FILE_BYTES
from kbbench.sources.base import Entry, Known, Source, refuse_credentials
from kbbench.sources.crawling.urls import Allowlist, default_rule, normalised


def _web_address(value: str) -> str:
    refuse_credentials(value)
    if url := normalised(value):
        return url
    raise ValueError(f"'{value}' is not a web address such as https://example.org/docs/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


class Web(Source):
    """The pages and linked documents that can be reached from a URL without leaving an allowlist."""

    name = "web"

    url: WebAddress
    """Where the crawl starts."""
    allow: tuple[WebAddress, ...] = ()
    """The hosts and paths that may be fetched, redirects included. Left out, it is the start URL's own."""
    exclude: tuple[str, ...] = ()
    """Patterns of whole URLs that are never fetched, such as `*/archive/*`."""
    depth: int | None = Field(None, ge=0)
    """The most links between the start and a page; 0 reads the start alone. Left out, `max_pages` bounds it."""
    max_pages: int = Field(2000, ge=1)
    """The most URLs that are tried. A crawl that reaches it is reported as incomplete and removes nothing."""
    max_bytes: int = Field(200 << 20, ge=1, le=MAX_FILE_BYTES)
    """The size of the largest document that is downloaded."""
    sitemaps: bool = True
    """Also take the pages that the site's sitemaps list, as one link from the start."""
    delay: float = Field(0.5, ge=0)
    """Seconds between two requests to one host. A longer `Crawl-delay` in robots.txt wins."""
    timeout: float = Field(30, gt=0)
    """Seconds of silence after which a request fails."""
    retries: int = Field(2, ge=0, le=8)
    """How often a request is repeated after a fault that may pass, never sooner than `Retry-After` asks."""
    every: timedelta | None = Field(None, gt=timedelta(0))
    """How long a page counts as fresh and is not requested, in seconds or as `1d` or `PT6H`."""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    """Fields of one's own for each of its documents, which can filter a search."""

    @model_validator(mode="after")
    def _starts_inside(self) -> Self:
        if self.url not in self.allowlist():
            raise ValueError(f"the start {self.url} is itself outside `allow`, or matched by `exclude`")
        return self

    @property
    def key(self) -> str:
        return self.url

    def allowlist(self) -> Allowlist:
        return Allowlist(self.allow or [default_rule(self.url)], self.exclude)

    def scan(self, known: Mapping[str, Known]) -> Iterator[Entry]:
        from kbbench.sources.crawling.crawl import Crawl

        return Crawl(self, known).entries()
