"""One label against its document."""

from functools import cached_property
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from kbbench.bench.gold.findings import Kind
from kbbench.bench.gold.pages import RawDocument, surroundings
from kbbench.bench.gold.versions import Version, page_hash
from kbbench.bench.gold.wording import differing_words, excerpt, nearest_wording
from kbbench.bench.quotes import FOUND, share_found
from kbbench.model.question import Evidence
from kbbench.structure.page_labels import is_page_number, page_numbers
from kbbench.text.squashing import squash

EDGE_LINES = 4
"""How many lines at each end of a page's text may be its header or footer."""
LIKENESS = 0.2
"""The share of a quote that separates a reworded passage from another one."""
SHORT_LIKENESS = 80
"""The same by edit distance, out of 100, for a quote so short that one change breaks all its runs."""
MOST_SCANS = 5
"""How many pages are read by OCR in search of a quote that names no page."""
LEAST_RECOGNISED = 200
"""Letters that OCR must read on a page before a quote's absence from them counts against the label."""


class Fault(NamedTuple):
    kind: Kind
    message: str
    fix: Evidence | None = None


class Checker:
    """Checks the labels of one document."""

    def __init__(self, document: RawDocument, version: Version | None, ocr: bool) -> None:
        self._document, self._version, self._ocr = document, version, ocr
        self._revised = version is not None and version.sha256 != document.hash

    def fault(self, evidence: Evidence) -> Fault | None:
        if not evidence.quote:
            return self._of_page(evidence)
        if not squash(evidence.quote):
            return Fault("quote-not-found", f'the quote "{excerpt(evidence.quote)}" has no letters or digits to match.')
        fault = self._of_quote(evidence, evidence.quote)
        if fault and self._revised and fault.kind != "unverified":
            return Fault("stale", f"the document has changed since it was labelled: {fault.message}", fault.fix)
        return fault

    def _of_page(self, evidence: Evidence) -> Fault | None:
        name, page = evidence.document, evidence.page
        if page is None:
            return Fault("unfinished", f"names {name} but no page or quote. Run: kbbench gold locate")
        if not self._document.paged:
            return Fault("no-such-page", f"{name} has no pages. Give a quote instead.")
        labelled = self._version.pages.get(page) if self._version else None
        exists = page in self._document.numbers
        if labelled and not (exists and labelled == page_hash(self._document, page)):
            if len(now := self._pages_by_hash.get(labelled, [])) == 1:
                return Fault("stale", f"what was page {page} of {name} is now page {now[0]}.", _on(evidence, now[0]))
            return Fault("stale", f"page {page} of {name} has changed since it was labelled. Review it.")
        return None if exists else self._past_the_end(evidence)

    def _of_quote(self, evidence: Evidence, quote: str) -> Fault | None:
        document, name = self._document, evidence.document
        page = evidence.page if document.paged else 1
        if page and self._holds(page, quote):
            return None
        candidates = document.likely_pages(quote, page or 1)
        holders = [number for number in candidates if self._holds(number, quote)]
        if holders and not page:
            return None
        scans = ([page] if document.page(page).opaque else []) if page else document.opaque_pages
        read = [document.recognised(number) for number in scans] if self._ocr and len(scans) <= MOST_SCANS else []
        # OCR misreads a letter here and there, so it is held only to the standard of scoring.
        unread_here = not page or share_found(quote, [document.page(page).text]) < FOUND
        if read and unread_here and share_found(quote, read) >= FOUND:
            return None
        place = f"page {page} of {name}" if page and document.paged else name
        if holders and not (scans and not read):
            found = holders[0]
            fix = _on(evidence, found) if len(holders) == 1 else None
            if str(page) in self.printed(found):
                message = f"{page} is the number printed on physical page {found} of {name}, where the quote is."
                return Fault("printed-page", f"{message} Labels count physical pages.", fix)
            pages = " and ".join(map(str, sorted(holders)))
            return Fault("wrong-page", f"the quote is on page {pages} of {name}, not on page {page}.", fix)
        for number in dict.fromkeys([*([page] if page else []), *candidates]):
            if fault := self._reworded(evidence, quote, number):
                return fault
        if page and page not in document.numbers:
            return self._past_the_end(evidence)
        if scans and (len(squash("".join(read))) < LEAST_RECOGNISED or share_found(quote, read) >= LIKENESS):
            return Fault(
                "unverified", f"{place} is a scan or picture in which the quote could not be read. Look at it."
            )
        return Fault("quote-not-found", f'the quote is not in {name}: "{excerpt(quote)}"')

    def _holds(self, number: int, quote: str) -> bool:
        texts = surroundings(self._document, number, quote)
        return share_found(quote, texts) >= FOUND and not differing_words(quote, texts)

    def _reworded(self, evidence: Evidence, quote: str, number: int) -> Fault | None:
        texts = surroundings(self._document, number, quote)
        words = differing_words(quote, texts)
        now = nearest_wording(quote, "\n".join(texts))
        if share_found(quote, texts) < LIKENESS and ratio(squash(quote), squash(now)) < SHORT_LIKENESS:
            return None
        place = f"page {number} of {evidence.document}" if self._document.paged else evidence.document
        lacks = (
            f"differs from the quote at '{excerpt(' '.join(words), 60)}'"
            if words
            else "has the quote's words in another order"
        )
        return Fault("quote-differs", f'{place} {lacks}. It reads: "{excerpt(now, 240)}"')

    def _past_the_end(self, evidence: Evidence) -> Fault:
        last = len(self._document.numbers)
        return Fault("no-such-page", f"{evidence.document} has no page {evidence.page}: its last is {last}.")

    def printed(self, number: int) -> set[str]:
        """What may be the number printed on a page."""

        def at_edges(number: int) -> list[str]:
            lines = self._document.page(number).text.strip().splitlines()
            return [line.strip() for line in (*lines[:EDGE_LINES], *lines[-EDGE_LINES:])]

        counted_on = {
            found.value - step for step in (-1, 1) for line in at_edges(number + step) for found in page_numbers(line)
        }
        return {self._document.page(number).declared_label} | {
            str(found.value)
            for line in at_edges(number)
            for found in page_numbers(line)
            if is_page_number(line) or found.value in counted_on
        }

    @cached_property
    def _pages_by_hash(self) -> dict[str, list[int]]:
        pages: dict[str, list[int]] = {}
        for number in self._document.pages():
            pages.setdefault(page_hash(self._document, number), []).append(number)
        return pages


def _on(evidence: Evidence, page: int) -> Evidence:
    return evidence.model_copy(update={"page": page})
