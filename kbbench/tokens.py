"""Counting tokens, both a model's own and the one measure of delivered text that all variants share."""

from collections.abc import Sequence
from functools import cache

from tokenizers import Tokenizer

from kbbench.hub import model_folder

BUDGET_TOKENIZER = "sentence-transformers/all-MiniLM-L6-v2"
"""Budgets are counted with one tokenizer whatever the embedder, so that they are equal across variants."""


class Tokens:
    """A model's tokenizer, as a ruler. Counts leave out special tokens."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._tokenizer = Tokenizer.from_file(str(model_folder(model, "tokenizer.json") / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self.special = int(self._tokenizer.num_special_tokens_to_add(False))

    def count(self, text: str) -> int:
        return self.counts([text])[0]

    def counts(self, texts: Sequence[str]) -> list[int]:
        return [len(encoding) for encoding in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where each token begins and ends."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)

    def cut(self, text: str, limit: int) -> str:
        """The start of the text, up to `limit` tokens."""
        offsets = self.offsets(text)
        return text if len(offsets) <= limit else text[: offsets[max(limit, 0)][0]].rstrip()


@cache
def tokens(model: str = BUDGET_TOKENIZER) -> Tokens:
    return Tokens(model)
