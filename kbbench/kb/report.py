"""What a sync did, or what a dry run found to do."""

from collections.abc import Mapping, Set
from html import escape
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from kbbench.kb.manifest import merkle_root
from kbbench.kb.preparation import Outcome
from kbbench.kb.stored import Stored
from kbbench.model.value import Value

Kind = Literal["added", "changed", "removed"]

MOST_LISTED = 20
ROOT_DIGITS = 12
_COLORS = {"added": "#4c9a6a", "changed": "#4c78a8", "unchanged": "#b8b8b8", "removed": "#f2a900", "failed": "#d62728"}


class SyncReport(Value):
    dry_run: bool = False
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    documents: dict[str, Kind] = Field(default_factory=dict)
    """Those that were added, changed or removed."""
    failures: dict[str, str] = Field(default_factory=dict)
    """The cause, by the id of each document and the key of each source that could not be read."""
    unread: dict[str, tuple[int, ...]] = Field(default_factory=dict)
    """The pages of new versions on which something visible could not be read."""
    parsed: int = 0
    """Files sent to the parser, as the cache did not have them."""
    embedded: int = 0
    """Strings sent to the model."""
    written: int = 0
    """Rows added to the index."""
    uncounted: int = 0
    """In a dry run, documents whose strings and rows are not known until they are parsed."""
    chunks: int = 0
    """In the whole base."""
    truncated: int = 0
    """Of those, how many are longer than the embedder reads."""
    root: str = ""
    """Empty where a dry run cannot know it."""

    @property
    def failed(self) -> int:
        return len(self.failures)

    def as_json(self) -> dict[str, Any]:
        return {"failed": self.failed, **self.model_dump(mode="json")}

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self._counts().items())
        rows = (f"  {kind:8}{text}" for kind, text in self._rows())
        return "\n".join([*rows, f"{self._heading()}{counts}.", self._work()])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        counts = self._counts()
        bar = "".join(
            f'<div style="flex:{count};min-width:3px;background:{_COLORS[name]}"></div>'
            for name, count in counts.items()
            if count
        )
        legend = " &nbsp; ".join(f"{_swatch(name)} {count:,} {name}" for name, count in counts.items())
        rows = "".join(f"<div>{_swatch(kind)} {kind} {escape(text)}</div>" for kind, text in self._rows())
        opened = " open" if self.failures or self.unread else ""
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:46em;line-height:1.6">'
            f'<div style="display:flex;gap:1px;height:12px;margin:4px 0">{bar}</div>'
            f"<div>{self._heading()}{legend}</div><div>{self._work()}</div>"
            + (f"<details{opened}><summary>Documents</summary>{rows}</details>" if rows else "")
            + "</div>"
        )

    def _counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in _COLORS}

    def _heading(self) -> str:
        return "Dry run: " if self.dry_run else ""

    def _rows(self) -> list[tuple[str, str]]:
        rows: list[tuple[str, str]] = [(kind, name) for name, kind in islice(self.documents.items(), MOST_LISTED)]
        if len(self.documents) > MOST_LISTED:
            rows.append(("", f"and {len(self.documents) - MOST_LISTED:,} more"))
        for name, pages in self.unread.items():
            rows.append(("unread", f"{name}: page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"))
        return rows + [
            ("failed", cause if name in cause else f"{name}: {cause}") for name, cause in self.failures.items()
        ]

    def _work(self) -> str:
        files, strings, rows = _count(self.parsed, "file"), _count(self.embedded, "string"), _count(self.written, "row")
        if self.dry_run:
            if self.uncounted:
                unknown = f"The strings of {_count(self.uncounted, 'document')} cannot be counted beforehand"
                return f"It would parse {files}. {unknown}; the others need {strings} embedded and {rows} written."
            return f"It would parse {files}, embed {strings} and write {rows}. All else is cached."
        cut = f" ({self.truncated:,} longer than the embedder reads)" if self.truncated else ""
        held = f"{_count(self.chunks, 'chunk')}{cut} under the root {self.root[:ROOT_DIGITS]}"
        return f"Parsed {files}, embedded {strings}, wrote {rows}. The base holds {held}."


class Tally:
    """Gathers a report from each document's outcome, and follows what the base holds."""

    def __init__(self, stored: Mapping[str, Stored], removed: list[str], failures: Mapping[str, str]) -> None:
        self._stored = dict(stored)
        self._documents: dict[str, Kind] = dict.fromkeys(removed, "removed")
        self._failures = dict(failures)
        self._unread: dict[str, tuple[int, ...]] = {}
        self._parsed: set[str] = set()
        self._written = self._uncounted = 0
        self.unchanged = self.embedded = 0

    def note(self, outcome: Outcome, held: Set[str]) -> None:
        """`held` are the document's rows that the index has already."""
        job, is_changed = outcome.job, outcome.is_put_off
        self._parsed.update([outcome.parsed] if outcome.parsed else [])
        self._uncounted += outcome.is_put_off
        if outcome.version:
            manifest = outcome.version.manifest
            rows = sum(row_id not in held for row_id in manifest.row_ids)
            self._written += rows
            self._stored[job.id] = Stored(manifest.record, manifest.hash, outcome.chunks, outcome.version.provenance)
            is_changed = bool(rows) or job.stored is None or job.stored.hash != manifest.hash
            if unread := tuple(page.number for page in manifest.document.pages if page.status == "unread"):
                self._unread[job.id] = unread
        if outcome.failure:
            self._failures[job.id] = outcome.failure
        elif is_changed:
            self._documents[job.id] = "changed" if job.stored else "added"
        elif job.listed:
            self.unchanged += 1

    def report(self, embedder: str, dry_run: bool = False) -> SyncReport:
        kinds, stored = list(self._documents.values()), self._stored.values()
        return SyncReport(
            dry_run=dry_run,
            added=kinds.count("added"),
            changed=kinds.count("changed"),
            unchanged=self.unchanged,
            removed=kinds.count("removed"),
            documents=dict(sorted(self._documents.items())),
            failures=dict(sorted(self._failures.items())),
            unread=dict(sorted(self._unread.items())),
            parsed=len(self._parsed),
            embedded=self.embedded,
            written=self._written,
            uncounted=self._uncounted,
            chunks=sum(each.chunks for each in stored),
            truncated=sum(each.provenance.truncated for each in stored),
            root="" if self._uncounted else merkle_root((each.hash for each in stored), embedder),
        )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _swatch(kind: str) -> str:
    return f'<span style="color:{_COLORS.get(kind, "transparent")}">■</span>'
