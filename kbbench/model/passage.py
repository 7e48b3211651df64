"""What a search and a question give back."""

from kbbench.model.document import Locator
from kbbench.model.value import Value


class Passage(Value):
    document: str
    text: str
    """Exactly what a generator is given: the document's own words, never generated ones."""
    page: int | None = None
    """Where its best match lies."""
    pages: tuple[int, ...] = ()
    """The pages that it spans."""
    section_path: tuple[str, ...] = ()
    score: float = 0.0
    title: str = ""
    uri: str = ""
    chunk: str = ""
    """The id of its best-matching chunk."""
    locators: tuple[Locator, ...] = ()
    tables: tuple[tuple[dict[str, str], ...], ...] = ()
    """For each table in it, the delivered rows keyed by column name."""


class Answer(Value):
    text: str
    answered: bool = True
    """False when the passages held no answer and `text` says so."""
    passages: tuple[Passage, ...] = ()
    """What the generator was given."""
    citations: tuple[int, ...] = ()
    """The passages that it cites, as positions from 1, each checked against that passage."""
    rejected_citations: tuple[int, ...] = ()
    """Citations that the generator made and the check removed: no such passage, or it does not say that."""
    withheld: str | None = None
    """What the generator wrote, where that was not given as the answer because no passage backs it."""
