"""A gold question. Evidence names a document, a page and a quote, never a chunk, so it scores every variant."""

from pydantic import Field, JsonValue

from kbbench.model.value import Value


class Evidence(Value):
    document: str
    page: int | None = None
    quote: str | None = None


class Question(Value):
    id: str
    question: str
    answer: str | None = None
    evidence: tuple[Evidence, ...] = ()
    """Empty where the question has no answer, or none that its roles may see."""
    tags: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    filters: dict[str, JsonValue] = Field(default_factory=dict)
