"""What a sync did, or what a dry run found to do."""

from itertools import islice
from typing import Any, Literal

from pydantic import Field

from kbbench.display.markup import BLUE, GREEN, ORANGE, RED, html, join, shield
from kbbench.model.value import Value
from kbbench.text.printing import count

Kind = Literal["added", "changed", "removed"]

MOST_LISTED = 20
ROOT_DIGITS = 12
_COLORS = {"added": GREEN, "changed": BLUE, "unchanged": "#cbd5e0", "removed": ORANGE, "failed": RED}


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
        counts = ", ".join(f"{number:,} {name}" for name, number in self._counts().items())
        rows = (f"  {kind:8}{text}" for kind, text in self._rows())
        return "\n".join([*rows, f"{self._heading()}{counts}.", self._work()])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        counts, band = self._counts(), '<div style="flex:{};min-width:3px;background:{}"></div>'
        bar = join(html(band, number, _COLORS[name]) for name, number in counts.items() if number)
        legend = join(html("{} {:,} {} &nbsp; ", _swatch(name), number, name) for name, number in counts.items())
        rows = join(html("<div>{} {} {}</div>", _swatch(kind), kind, text) for kind, text in self._rows())
        opened = " open" if self.failures or self.unread else ""
        return shield(
            html(
                '<div style="max-width:46em;line-height:1.6">'
                '<div style="display:flex;gap:1px;height:12px;margin:4px 0">{}</div>'
                "<div>{}{}</div><div>{}</div>{}</div>",
                *(bar, self._heading(), legend, self._work()),
                rows and html("<details{}><summary>Documents</summary>{}</details>", opened, rows),
            )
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
        files, strings, rows = count(self.parsed, "file"), count(self.embedded, "string"), count(self.written, "row")
        if self.dry_run:
            if self.uncounted:
                unknown = f"The strings of {count(self.uncounted, 'document')} cannot be counted beforehand"
                return f"It would parse {files}. {unknown}; the others need {strings} embedded and {rows} written."
            return f"It would parse {files}, embed {strings} and write {rows}. All else is cached."
        cut = f" ({self.truncated:,} longer than the embedder reads)" if self.truncated else ""
        held = f"{count(self.chunks, 'chunk')}{cut} under the root {self.root[:ROOT_DIGITS]}"
        return f"Parsed {files}, embedded {strings}, wrote {rows}. The base holds {held}."


def _swatch(kind: str) -> str:
    return html('<span style="color:{}">■</span>', _COLORS.get(kind, "transparent"))
