"""What a judge says of an answer's faithfulness."""

from kbbench.model.value import Value

SUPPORTED = 0.5
"""A sentence with less support is shown as unsupported."""


class Sentence(Value):
    text: str
    support: float
    """From 0 to 1."""
    reasons: tuple[str, ...] = ()
    """What counts against it."""

    @property
    def supported(self) -> bool:
        return self.support >= SUPPORTED


class Judgement(Value):
    faithfulness: float
    sentences: tuple[Sentence, ...] = ()
    """Those that claim something. A refusal has none."""
