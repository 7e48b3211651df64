"""Any sentence-transformers model, run on this machine."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.embedders.model_card import model_card
from kbbench.hub import model_folder
from kbbench.machine import has_gpu
from kbbench.model.value import digest
from kbbench.tokens import Tokens, tokens

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PUBLISHED_INT8 = ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
"""The default model's int8 export, which spares a first run the loading of torch."""


class LocalEmbedder(Embedder):
    """A sentence-transformers model: in int8 on a CPU, and as the library runs it on a GPU."""

    name = "local"

    model: str = DEFAULT_MODEL
    """A name on the Hugging Face hub, or a folder."""
    precision: Literal["auto", "int8", "float32"] = "auto"
    """`auto` is `float32` where there is a GPU and `int8` elsewhere."""
    query_prompt: str | None = None
    """Put before each question; by default, the model's own."""
    passage_prompt: str | None = None
    """Put before each chunk; by default, the model's own."""

    def tokens(self) -> Tokens:
        return tokens(self.model)

    def limit(self) -> int:
        return model_card(self.model).max_tokens - self.tokens().special - self.tokens().count(self._prompt("passage"))

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        return _encoder(self.model, self._precision())([self._prompt(role) + text for text in texts])

    def fingerprint(self) -> str:
        # Embedding is the costliest step, so vectors outlive upgrades that only move their last digits.
        prompts = self._prompt("query"), self._prompt("passage")
        return digest(self.name, self.revision, model_card(self.model).revision, self._precision(), prompts)

    def _precision(self) -> str:
        return ("float32" if has_gpu() else "int8") if self.precision == "auto" else self.precision

    def _prompt(self, role: Role) -> str:
        card = model_card(self.model)
        if role == "query":
            return card.query_prompt if self.query_prompt is None else self.query_prompt
        return card.passage_prompt if self.passage_prompt is None else self.passage_prompt


@cache
def _encoder(model: str, precision: str) -> Callable[[Sequence[str]], Vectors]:
    from kbbench.embedders.export import exported, load_model
    from kbbench.embedders.onnx_encoder import OnnxEncoder

    if precision == "float32":
        loaded = load_model(model, device=None)
        return lambda texts: loaded.encode(list(texts), prompt="", show_progress_bar=False)
    card = model_card(model)
    path = model_folder(*PUBLISHED_INT8) / PUBLISHED_INT8[1] if model == DEFAULT_MODEL else exported(model)
    return OnnxEncoder(path, card.folder / "tokenizer.json", card.max_tokens)
