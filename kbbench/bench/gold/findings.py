"""What a check of a gold set finds."""

from dataclasses import dataclass
from typing import Literal

from kbbench.bench.gold.wording import excerpt
from kbbench.display.table import Table
from kbbench.model.question import Evidence
from kbbench.model.value import Value
from kbbench.text.printing import count

Kind = Literal[
    "missing-document",
    "unreadable-document",
    "unfinished",
    "no-such-page",
    "wrong-page",
    "printed-page",
    "page-offset",
    "quote-not-found",
    "quote-differs",
    "stale",
    "forbidden",
    "filtered-out",
    "unverified",
    "unlabelled",
    "duplicate",
    "unreviewed",
]
WARNINGS: frozenset[Kind] = frozenset({"unverified", "unlabelled", "duplicate", "unreviewed"})
"""The kinds that may be as their author meant, and so do not fail a check."""
SHOWN_FINDINGS = 200


class Finding(Value):
    kind: Kind
    message: str
    question: str = ""
    """Its id; none where the finding is about a whole document or set."""
    evidence: Evidence | None = None
    fix: Evidence | None = None
    """What the evidence should be, where the document leaves no doubt."""

    @property
    def severity(self) -> str:
        return "warning" if self.kind in WARNINGS else "error"

    def __str__(self) -> str:
        return excerpt(f"{self.severity}: {self.question + ': ' if self.question else ''}{self.message}", 1000)


@dataclass(frozen=True, repr=False)
class Findings:
    findings: tuple[Finding, ...]
    questions: int
    labels: int

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def passed(self) -> bool:
        return not self.errors

    @property
    def summary(self) -> str:
        errors, warnings = len(self.errors), len(self.findings) - len(self.errors)
        return (
            f"{count(self.questions, 'question')}, {count(self.labels, 'label')}: "
            f"{count(errors, 'error')}, {count(warnings, 'warning')}."
        )

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.findings), self.summary])

    def _repr_html_(self) -> str:
        rows = [(each.severity, each.question, each.kind, each.message) for each in self.findings[:SHOWN_FINDINGS]]
        more = f" The first {SHOWN_FINDINGS} are shown." if len(self.findings) > SHOWN_FINDINGS else ""
        return Table(["severity", "question", "kind", "finding"], rows, self.summary + more)._repr_html_()
