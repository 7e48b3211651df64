"""Documents that say nearly the same, flagged for review and never merged."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kbbench.errors import KbbenchError
from kbbench.kb.catalog import Catalog
from kbbench.model.record import Record
from kbbench.model.value import Value, digest
from kbbench.progress import progress
from kbbench.store import default_store, derived_from
from kbbench.text.terms import terms

if TYPE_CHECKING:
    from datasketch import LeanMinHash, MinHash

SIMILAR = 0.8
"""Separates revisions of one text from different texts on one subject."""
LEAST_SIMILAR = 0.3
CANDIDATE_MARGIN = 0.2
"""The search for candidates misses half of the pairs at its own threshold, so that is set this much lower."""
PHRASE_TERMS = 3
PERMUTATIONS = 256
PHRASES_AT_ONCE = 4096
"""A batch takes memory for each phrase under each permutation."""


class Duplicate(Value):
    document: str
    of: str
    """The first, by id, of the documents that it resembles."""
    similarity: float
    """The estimated share of their three-word phrases that both have."""
    exact: bool
    """Their bytes are the same."""


def find_duplicates(catalog: Catalog, records: Iterable[Record], threshold: float) -> list[Duplicate]:
    """Each document is set against one of each group and not against every other, so the cost is linear."""
    from datasketch import MinHash, MinHashLSH

    if not LEAST_SIMILAR <= threshold <= 1:
        raise KbbenchError(f"The threshold of similarity must lie between {LEAST_SIMILAR} and 1, not {threshold}.")
    by_id = {record.id: record for record in records}
    index = MinHashLSH(threshold=threshold - CANDIDATE_MARGIN, num_perm=PERMUTATIONS)
    empty = MinHash(num_perm=PERMUTATIONS)
    firsts: dict[str, LeanMinHash] = {}
    found = []
    with progress("Comparing documents", len(by_id)) as advance:
        for name, record in by_id.items():
            sketch = _sketch(catalog, record, empty)
            similarities = {other: sketch.jaccard(firsts[other]) for other in sorted(index.query(sketch))}
            nearest = max(similarities, key=similarities.__getitem__, default=None)
            if nearest is None or similarities[nearest] < threshold:
                index.insert(name, firsts.setdefault(name, sketch))
            else:
                exact = record.content_hash == by_id[nearest].content_hash
                found.append(Duplicate(document=name, of=nearest, similarity=similarities[nearest], exact=exact))
            advance(1)
    return sorted(found, key=lambda each: (each.of, each.document))


def _sketch(catalog: Catalog, record: Record, empty: "MinHash") -> "LeanMinHash":
    from datasketch import LeanMinHash

    text = "\n".join(catalog.texts(record.id))

    def compute() -> bytes:
        words = terms(text) or [text]
        starts = range(max(len(words) - PHRASE_TERMS, 0) + 1)
        phrases = list({" ".join(words[i : i + PHRASE_TERMS]).encode() for i in starts})
        sketch = empty.copy()
        for start in range(0, len(phrases), PHRASES_AT_ONCE):
            sketch.update_batch(phrases[start : start + PHRASES_AT_ONCE])
        lean = LeanMinHash(sketch)
        lean.serialize(buffer := bytearray(lean.bytesize()))
        return bytes(buffer)

    with derived_from(record.content_hash):
        key = digest("sketch", empty.scheme, PERMUTATIONS, PHRASE_TERMS, text)
        return LeanMinHash.deserialize(default_store().cached(key, compute))
