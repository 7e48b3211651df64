"""What a page declares about itself. Nothing is guessed: a wrong date is worse than none."""

import re

from kbbench.parsers.markup.tree import Element, words

DATE_NAMES = ("article:published_time", "datepublished", "dcterms.issued", "dcterms.date", "dc.date", "date")


def page_metadata(root: Element) -> dict[str, str]:
    """The `title`, `author`, `date` and `language` of a `Document`."""
    meta = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or tag.get("http-equiv") or "").lower(): value
        for tag in root.iter("meta")
        if (value := " ".join(tag.get("content", "").split()))
    }
    linked_data = root.xpath("string(.//script[@type='application/ld+json'][contains(., 'datePublished')])")
    dates = [
        *(meta.get(name, "") for name in DATE_NAMES),
        *re.findall(r'"datePublished"\s*:\s*"([^"]*)"', linked_data),
        *root.xpath(".//time[@pubdate or @itemprop='datePublished' or ancestor::header]/@datetime"),
    ]
    titles = root.xpath(".//title[not(ancestor::svg)]")
    return {
        "title": meta.get("og:title") or (words(titles[0]) if titles else ""),
        "author": meta.get("author", ""),
        "date": next(filter(None, map(iso_date, dates)), ""),
        "language": language_code(root.get("lang") or root.get("xml:lang") or meta.get("content-language", "")),
    }


def iso_date(value: str) -> str:
    found = re.match(r"\d{4}-\d\d-\d\d", value.strip())
    return found[0] if found else ""


def language_code(tag: str) -> str:
    found = re.match(r"([a-z]{2})(?:$|[-_,])", tag.strip().lower())
    return found[1] if found else ""
