"""The labels that need a person's eye, and saving what that person decides."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.check import UNREVIEWED, check
from kbbench.bench.gold.draft import read_drafts, write_drafts
from kbbench.bench.gold.findings import Finding
from kbbench.bench.gold.labels import Checker
from kbbench.bench.gold.locate import Finder, needs_locating
from kbbench.bench.gold.pages import raw_document
from kbbench.bench.gold.saving import save
from kbbench.bench.gold.versions import record_versions
from kbbench.bench.gold.wording import figures_in, nearest_wording
from kbbench.errors import KbbenchError
from kbbench.kb.access import may_read
from kbbench.model.question import Evidence, Question
from kbbench.text.printing import count

if TYPE_CHECKING:
    from kbbench.bench.gold.review_view import ReviewView

_NOT_OF_A_LABEL = ("forbidden", "filtered-out")
"""Faults of a question's roles or filters, which another page or quote does not mend."""


@dataclass
class Item:
    """One decision to make."""

    question: Question
    evidence: Evidence | None
    """The label in doubt; none where the question has none yet."""
    reason: str
    fix: Evidence | None = None
    is_draft: bool = False
    outcome: str = ""


class Review:
    """Faulty, unfinished and unreviewed labels, then drafts; or with `everything`, all labels.

    Each decision is saved as it is made. In a notebook it displays itself as a form beside the page.
    """

    def __init__(self, folder: str | Path, everything: bool = False, ocr: bool = True) -> None:
        self.dataset, self._ocr = Dataset.load(folder, unfinished=True), ocr
        self.findings = check(self.dataset, ocr)
        faults: dict[tuple[str, Evidence | None], Finding] = {
            (each.question, each.evidence): each for each in self.findings.findings if each.kind not in _NOT_OF_A_LABEL
        }
        self.items: list[Item] = []
        for question in self.dataset.questions:
            if not question.evidence and needs_locating(question):
                self.items.append(Item(question, None, "It has an answer but no evidence."))
            for evidence in question.evidence:
                if not (evidence.page or evidence.quote):
                    self.items.append(Item(question, evidence, "It names a document but no page or quote."))
                elif fault := faults.get((question.id, evidence)):
                    self.items.append(Item(question, evidence, f"The check says: {fault.message}", fault.fix))
                elif UNREVIEWED in question.tags:
                    self.items.append(Item(question, evidence, "Nobody has confirmed this label.", evidence))
                elif everything:
                    self.items.append(Item(question, evidence, "The check finds no fault in it.", evidence))
        accepted = {question.id for question in self.dataset.questions}
        for question in (each for each in read_drafts(self.dataset.folder) if each.id not in accepted):
            first = next(iter(question.evidence), None)
            self.items.append(Item(question, first, "A language model drafted this question.", first, is_draft=True))

    def choices(self, item: Item) -> list[Evidence]:
        """What the label might be, likeliest first."""
        evidence, first = item.evidence, [item.fix] if item.fix else []
        known = evidence.document if evidence and evidence.document in self.dataset.by_id else None
        if evidence and known and not first and (evidence.page or evidence.quote):
            first = [self._as_it_now_reads(evidence)]
        proposals = self._finder.propose(item.question, known)
        return list(dict.fromkeys([*first, *(proposal.evidence for proposal in proposals)]))

    def accept(self, item: Item, evidence: Evidence, wording: str | None = None, answer: str | None = None) -> None:
        """Save a label, and any new wording of its question or answer. One that fails the check is refused."""
        document = raw_document(self.dataset, evidence.document)
        fault = Checker(document, None, self._ocr).fault(evidence)
        if fault and fault.kind != "unverified":
            raise KbbenchError(f"Not saved: {fault.message}")
        if not may_read(self.dataset.by_id[evidence.document].access, item.question.roles):
            raise KbbenchError(f"Not saved: the question's roles may not read {evidence.document}.")
        pieces = [evidence if piece == item.evidence else piece for piece in item.question.evidence]
        changes: dict[str, Any] = {"evidence": tuple(dict.fromkeys([*pieces, evidence]))}
        if wording is not None:
            if not wording.strip():
                raise KbbenchError("Not saved: the question is empty.")
            changes["question"] = wording.strip()
        if answer is not None:
            changes["answer"] = answer.strip() or None
        if item.evidence and item.evidence.quote and evidence.quote:
            dropped = figures_in(item.evidence.quote) - figures_in(evidence.quote)
            outdated = dropped & figures_in(changes.get("answer", item.question.answer) or "")
            # A figure that is still on the page was only left out of the new quote.
            if outdated - figures_in(document.page(evidence.page or 1).text):
                raise KbbenchError(
                    f"Not saved: the answer still says {min(outdated)}, as the old quote did. Update it."
                )
        self._save(item, changes, "accepted")
        item.evidence = item.fix = evidence
        record_versions(self.dataset, [evidence])

    def reject(self, item: Item) -> None:
        """Drop a draft, or a label. A question left with no evidence is tagged `unanswerable`."""
        if item.is_draft:
            self._drop_draft(item)
            item.outcome = "dropped"
            return
        pieces = tuple(piece for piece in item.question.evidence if piece != item.evidence)
        self._save(item, {"evidence": pieces}, "removed")
        item.fix, item.evidence = item.evidence, None  # So that accepting it again undoes this.

    def _save(self, item: Item, changes: dict[str, Any], outcome: str) -> None:
        siblings = [each for each in self.items if each.question.id == item.question.id]
        is_last = all(each.outcome or each is item for each in siblings)
        tags = [tag for tag in item.question.tags if tag != "unanswerable" and not (tag == UNREVIEWED and is_last)]
        tags += [] if changes["evidence"] else ["unanswerable"]
        question = item.question.model_copy(update={**changes, "tags": tuple(tags)})
        self.dataset = save(self.dataset, [question], seen=[] if item.is_draft else [item.question])
        if item.is_draft:
            self._drop_draft(item)
        item.outcome, item.is_draft = outcome, False
        saved = next(each for each in self.dataset.questions if each.id == question.id)
        for each in siblings:
            each.question = saved

    def _drop_draft(self, item: Item) -> None:
        folder = self.dataset.folder
        write_drafts(folder, [each for each in read_drafts(folder) if each.id != item.question.id])

    def _as_it_now_reads(self, evidence: Evidence) -> Evidence:
        document = raw_document(self.dataset, evidence.document)
        pages = document.likely_pages(evidence.quote, evidence.page or 1) if evidence.quote else []
        if not evidence.quote or document.page(evidence.page or 0).opaque:
            return evidence
        page = next(iter(pages), evidence.page or 1)
        quote = nearest_wording(evidence.quote, document.page(page).text) or evidence.quote
        return Evidence(document=evidence.document, page=page if document.paged else None, quote=quote)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.dataset, (item.question for item in self.items), self._ocr)

    @cached_property
    def view(self) -> "ReviewView":
        from kbbench.bench.gold.review_view import ReviewView

        return ReviewView(self)

    def __repr__(self) -> str:
        return f"{count(sum(not item.outcome for item in self.items), 'label')} to review in {self.dataset.name}."

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**(self.view.widget._repr_mimebundle_(**options) if self.items else {}), "text/plain": repr(self)}
