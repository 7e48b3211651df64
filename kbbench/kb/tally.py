"""A sync's report, gathered as it goes."""

from collections.abc import Mapping, Set

from kbbench.kb.manifest import merkle_root
from kbbench.kb.preparation import Outcome
from kbbench.kb.report import Kind, SyncReport
from kbbench.kb.stored import Stored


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
