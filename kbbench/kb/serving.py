"""What a base keeps from one search to the next: its pipeline, its collection and its records."""

import json
from pathlib import Path

from kbbench.errors import ConfigError, KbbenchError
from kbbench.indexes.base import Collection
from kbbench.kb.catalog import Catalog
from kbbench.kb.filters import Directory
from kbbench.kb.indexing import Indexing, Opened
from kbbench.pipeline import INGEST_SLOTS, Pipeline

_NEVER_RUN = {"parser": "text", "structure": None, "chunker": "fixed", "runner": "local"}
"""A search runs none of these slots. So a base built with a notebook's stage, or an extra, is served without it."""


class Serving:
    """Each is given as of the caller's moment of the catalog, and made anew once a sync has replaced it."""

    def __init__(self, folder: Path, given: Pipeline | None) -> None:
        self._folder = folder
        self._given = given
        self._pipeline: tuple[str, Pipeline] | None = None
        self._opened: Opened | None = None
        self._directory: tuple[str | None, Directory] | None = None

    def stored_pipeline(self, text: str) -> Pipeline:
        """With every stage, as a sync needs it."""
        return self._build(json.loads(text))

    def pipeline(self, catalog: Catalog) -> Pipeline:
        text, kept = catalog.setting("pipeline"), self._pipeline
        if text is None:
            return self._given or Pipeline.default()
        if kept is None or kept[0] != text:
            kept = self._pipeline = text, self._for_searching(json.loads(text))
        return kept[1]

    def collection(self, catalog: Catalog) -> Collection | None:
        """None until the first sync has begun one."""
        name, opened = catalog.setting("collection"), self._opened
        if name is None:
            return None
        if opened is None or opened.name != name:
            opened = self._opened = Indexing(self._folder, catalog).require_current()
        return opened.collection

    def directory(self, catalog: Catalog) -> Directory:
        generation, kept = catalog.generation(), self._directory
        if kept is None or kept[0] != generation:
            kept = self._directory = generation, Directory(catalog.records())
        return kept[1]

    def _for_searching(self, stored: dict[str, object]) -> Pipeline:
        if self._given is None:
            return self._build(stored | _NEVER_RUN)
        given = self._given.model_dump(mode="json")
        for slot in INGEST_SLOTS:
            if given[slot] != stored[slot]:
                raise KbbenchError(f"{self._folder} was built with another {slot}. Sync it with this pipeline first.")
        return self._given

    def _build(self, stages: dict[str, object]) -> Pipeline:
        try:
            return Pipeline.from_mapping(stages, f"The pipeline that {self._folder} was built with")
        except ConfigError as error:
            raise ConfigError(
                f"{error}\nDefine or install that stage first, or sync the base with another pipeline."
            ) from None
