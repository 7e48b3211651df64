"""A retriever that kbbench did not build, such as the one in production, made to answer like a knowledge base."""

import inspect
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.pages import page_texts
from kbbench.bench.quotes import RUN
from kbbench.bench.scoring.metrics import TOP
from kbbench.errors import KbbenchError
from kbbench.model.formats import format_of
from kbbench.model.passage import Passage
from kbbench.sources.manifest import FileNames
from kbbench.text.squashing import squash

ASKED_FOR = 30
"""Passages to ask for: enough short ones to fill the token budget."""
MAX_PASSAGES = 1000
ON_PAGE = 0.1
"""The share of a passage that separates a page that it lies on from one that shares a phrase with it."""


class ExternalRetriever:
    """Calls `function(query)`, adding `roles`, `filters` and `k` where it takes them. Its first `k` are delivered."""

    def __init__(self, function: Callable[..., Iterable[Any]], dataset: Dataset, k: int = TOP) -> None:
        self._function, self._dataset, self._k = function, dataset, k
        self._parameters = inspect.signature(function).parameters
        self._ids = {document.path: document.id for document in dataset.documents} | {id: id for id in dataset.by_id}
        self._file_names = FileNames(self._ids)
        self._pages = cache(self._read_pages)
        self.seconds = 0.0
        """How long the last call took, without kbbench's own work on its reply."""

    def ranking(self, query: str, roles: Sequence[str], filters: Mapping[str, Any]) -> Iterator[Passage]:
        offered = {"roles": list(roles), "filters": dict(filters), "k": max(ASKED_FOR, self._k)}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in self._parameters.values())
        options = {name: value for name, value in offered.items() if takes_any or name in self._parameters}
        started = time.perf_counter()
        items = list(islice(self._function(query, **options), MAX_PASSAGES))
        self.seconds = time.perf_counter() - started
        return map(self._passage, items)

    def fit(self, passages: Iterable[Passage]) -> list[Passage]:
        return list(islice(passages, self._k))

    def _passage(self, item: Any) -> Passage:
        fields = item if isinstance(item, Mapping) else getattr(item, "__dict__", {})
        # LangChain's documents keep the text in `page_content` and the source in `metadata`.
        fields = {**(fields.get("metadata") or {}), **fields}
        text, source = fields.get("text", fields.get("page_content")), fields.get("document") or fields.get("source")
        if not isinstance(text, str) or not source:
            raise KbbenchError(
                f"Each passage needs `text` and `source`, but one has: {', '.join(fields) or 'neither'}."
            )
        id, stated = self._identify(str(source)), str(fields.get("page"))
        pages = self._place(id, text, int(stated) if stated.isdecimal() else None)
        best = pages[0] if pages else None
        return Passage(document=id, text=text, page=best, pages=tuple(sorted(pages)), score=fields.get("score") or 0)

    def _identify(self, source: str) -> str:
        """The document that a path or URL ends with, or the source itself if it is none of the data set's."""
        path = unquote(urlsplit(source).path) if "://" in source else source
        steps = path.replace("\\", "/").split("/")
        endings = map(self._file_names.resolve, (source, *("/".join(steps[start:]) for start in range(len(steps)))))
        return next((self._ids[ending] for ending in endings if ending in self._ids), source)

    def _place(self, id: str, text: str, stated: int | None) -> list[int]:
        """The pages that the text lies on, the main one first.

        They are found from the words, since a retriever may give no page or count from 0. Its own number settles a
        tie, and stands in where the words are not found.
        """
        pages, wanted = self._pages(id), squash(text)
        runs = {wanted[start : start + RUN] for start in range(0, len(wanted) - RUN + 1, RUN)}
        held = {number: {run for run in runs if run in page} for number, page in enumerate(pages, 1)}
        best = max(held, key=lambda number: (len(held[number]), -abs(number - (stated or 0))), default=0)
        if not best or len(held[best]) <= ON_PAGE * len(runs):
            return [stated] if stated else []
        found, rest = [best], runs - held[best]
        for step in (1, -1):
            number = best + step
            while len(rest & held.get(number, set())) > ON_PAGE * len(runs):
                found.append(number)
                rest -= held[number]
                number += step
        return found

    def _read_pages(self, id: str) -> list[str]:
        paged = id in self._dataset.by_id and format_of(self._dataset.by_id[id].path) == "pdf"
        return [squash(text) for text in page_texts(self._dataset, id)] if paged else []
