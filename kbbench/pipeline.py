"""A pipeline: one stage in each slot, from YAML."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import SerializeAsAny

from kbbench.answerers.base import Answerer
from kbbench.chunkers.base import Chunker
from kbbench.embedders.base import Embedder
from kbbench.errors import ConfigError, suggest
from kbbench.hydrators.base import Hydrator
from kbbench.indexes.base import Index
from kbbench.model.value import Value, digest
from kbbench.parsers.base import Parser
from kbbench.rerankers.base import Reranker
from kbbench.resources import shipped
from kbbench.retrievers.base import Retriever
from kbbench.runners.base import Runner
from kbbench.stage import Stage
from kbbench.structure.base import Structure
from kbbench.yaml_file import load_yaml, read_yaml

SLOTS: dict[str, type[Stage]] = {
    base.kind: base
    for base in (Parser, Structure, Chunker, Embedder, Index, Retriever, Reranker, Hydrator, Answerer, Runner)
}
OPTIONAL_SLOTS = ("structure", "reranker")
DEFAULT_STAGES = {
    "embedder": "local",
    "index": "embedded",
    "retriever": "flat",
    "hydrator": "parents",
    "answerer": "local",
    "runner": "local",
}
INGEST_SLOTS = ("parser", "structure", "chunker", "embedder", "index")
"""The slots that decide what a knowledge base holds. The others can change with no sync."""


class Pipeline(Value):
    parser: SerializeAsAny[Parser]
    structure: SerializeAsAny[Structure] | None
    chunker: SerializeAsAny[Chunker]
    embedder: SerializeAsAny[Embedder]
    index: SerializeAsAny[Index]
    retriever: SerializeAsAny[Retriever]
    reranker: SerializeAsAny[Reranker] | None
    hydrator: SerializeAsAny[Hydrator]
    answerer: SerializeAsAny[Answerer]
    runner: SerializeAsAny[Runner]

    @classmethod
    def load(cls, path: str | Path, overrides: Mapping[str, Any] | None = None) -> Self:
        """A pipeline's file, with values replaced at dotted paths such as `chunker.size`."""
        return cls.from_mapping(_override(read_yaml(path), overrides or {}), origin=str(path))

    @classmethod
    def default(cls) -> Self:
        return cls.load(shipped("configs") / "pipelines" / "structural.yaml")

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any], origin: str = "pipeline") -> Self:
        for key in mapping:
            if key not in SLOTS:
                raise ConfigError(f"{origin}: {key}: unknown slot. {suggest(str(key), SLOTS)}")
        chosen: dict[str, Any] = {}
        for slot, base in SLOTS.items():
            spec = mapping.get(slot) or DEFAULT_STAGES.get(slot)
            try:
                chosen[slot] = None if spec is None and slot in OPTIONAL_SLOTS else base.build(spec)
            except ConfigError as error:
                raise ConfigError(f"{origin}: {error}") from None
            if chosen[slot] is not None:
                chosen[slot].versions()  # A missing extra is reported before any work is done.
        return cls(**chosen)

    def with_overrides(self, overrides: Mapping[str, Any], origin: str = "pipeline") -> Self:
        """A path to a slot replaces its whole stage; a longer one sets an option."""
        return self.from_mapping(_override(self.model_dump(mode="json"), overrides), origin)

    def to_yaml(self) -> str:
        """Every option resolved, ready to serve."""
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, allow_unicode=True)

    def ingest_fingerprint(self) -> str:
        """Equal for pipelines that build the same knowledge base."""
        return digest([stage.fingerprint() if (stage := getattr(self, slot)) else None for slot in INGEST_SLOTS])


def parse_override(assignment: str) -> tuple[str, Any]:
    """`chunker.size=800` as a path and a YAML value."""
    key, equals, value = assignment.partition("=")
    if not equals or not key.strip():
        raise ConfigError(f"'{assignment}' is not KEY=VALUE, as in chunker.size=800.")
    return key.strip(), load_yaml(value, f"the value of {key}")


def _override(mapping: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = deepcopy({**DEFAULT_STAGES, **mapping})
    for path, value in overrides.items():
        *steps, last = path.split(".")
        node = result
        for step in steps:
            if node is result and isinstance(node.get(step), str):
                node[step] = {"use": node[step]}
            if node.get(step) is None:
                node[step] = {}
            node = node[step]
            if not isinstance(node, dict):
                raise ConfigError(f"{path}: '{step}' is a value and has no options.")
        node[last] = deepcopy(value)
    return result
