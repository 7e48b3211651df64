"""The URLs that a sitemap lists."""

import gzip
import io
import zlib

from lxml import etree

from kbbench.errors import SourceError
from kbbench.sources.base import check_size
from kbbench.sources.crawling.client import MAX_SITE_FILE_BYTES

GZIP_MAGIC = b"\x1f\x8b"


def read_sitemap(url: str, data: bytes) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that an XML or text sitemap names, gzipped or not."""
    try:
        if data.startswith(GZIP_MAGIC):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SITE_FILE_BYTES + 1)
            check_size(url, len(data), MAX_SITE_FILE_BYTES)
        data = data.removeprefix(b"\xef\xbb\xbf").strip()
        if data.startswith(b"http"):
            return data.decode(errors="replace").split(), []
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise SourceError(f"{url} is not a sitemap: {error}") from error
    pages, sitemaps = ([loc.text or "" for loc in root.iterfind(f"{{*}}{tag}/{{*}}loc")] for tag in ("url", "sitemap"))
    return pages, sitemaps
