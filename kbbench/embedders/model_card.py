"""What a sentence-transformers model's own files say of it, read without loading torch."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kbbench.hub import model_folder, revision

_UNDECLARED_PROMPTS = {
    r"\be5-(small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"\bbge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", ""),
    r"\bnomic-embed-text": ("search_query: ", "search_document: "),
}
"""Families that were trained with prompts but do not list them in their configuration."""


@dataclass(frozen=True)
class ModelCard:
    folder: Path
    revision: str
    max_tokens: int
    query_prompt: str
    passage_prompt: str


@cache
def model_card(model: str) -> ModelCard:
    folder = model_folder(model, "tokenizer.json")

    def settings(name: str) -> dict[str, Any]:
        return dict(json.loads((folder / name).read_bytes())) if (folder / name).is_file() else {}

    limits = (
        settings("config.json").get("max_position_embeddings"),
        settings("tokenizer_config.json").get("model_max_length"),
    )
    max_tokens = settings("sentence_bert_config.json").get("max_seq_length") or min(filter(None, limits), default=512)
    prompts = settings("config_sentence_transformers.json").get("prompts") or {}
    query, passage = next((p for name, p in _UNDECLARED_PROMPTS.items() if re.search(name, model, re.I)), ("", ""))
    return ModelCard(
        folder=folder,
        revision=revision(model, "tokenizer.json"),
        max_tokens=int(max_tokens),
        query_prompt=prompts.get("query") or query,
        passage_prompt=prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or passage,
    )
