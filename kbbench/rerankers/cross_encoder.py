"""Reranking with a cross-encoder, which reads the question and a chunk together."""

from collections.abc import Sequence

from kbbench.errors import KbbenchError
from kbbench.inference import load_classifier, model_revision, pair_limit, pair_logits
from kbbench.model.value import digest
from kbbench.rerankers.base import Reranker
from kbbench.store import default_store

WINDOW_OVERLAP = 32
MID_WORD_SLACK = 16
"""A window that begins in mid-word can take more tokens than it did as part of the whole text."""


class CrossEncoder(Reranker):
    """A cross-encoder scores each chunk. One that is too long for the model is scored by its best window, never cut."""

    name = "cross_encoder"
    libraries = ("transformers", "torch")

    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """A model that gives one score to a pair of texts: a name on the Hugging Face hub, or a folder."""

    def fingerprint(self) -> str:
        return digest(super().fingerprint(), model_revision(self.model))

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        # `depth` is left out of the key, so that a sweep over it scores no pair twice.
        scorer = digest(self.model_copy(update={"depth": 1}).fingerprint(), query)
        store, keys = default_store(), [digest(scorer, text) for text in texts]
        found = store.get_many(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        fresh = {key: repr(self._score(query, text)).encode() for key, text in missing.items()}
        store.put_many(fresh)
        found |= fresh
        return [float(found[key]) for key in keys]

    def _score(self, query: str, text: str) -> float:
        tokenizer, network = load_classifier(self.model)
        if network.config.num_labels != 1:
            raise KbbenchError(
                f"reranker.model: '{self.model}' gives {network.config.num_labels} scores to a pair, not one. "
                "Name a model that was trained to rank."
            )
        room = pair_limit(self.model) - MID_WORD_SLACK - len(tokenizer.tokenize(query, verbose=False))
        if room <= 2 * WINDOW_OVERLAP:
            raise KbbenchError(
                f"The query is too long for the reranker '{self.model}' to read beside a chunk. Shorten it."
            )
        offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False).offset_mapping
        starts = range(0, len(offsets) - WINDOW_OVERLAP, room - WINDOW_OVERLAP)
        spans = (offsets[start : start + room] for start in starts)
        pieces = [text] if len(offsets) <= room else [text[span[0][0] : span[-1][1]] for span in spans]
        return max(pair_logits(self.model, query, piece)[0] for piece in pieces)
