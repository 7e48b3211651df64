"""Whether a gold set's labels are right. A wrong label is scored as every variant's miss."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.findings import Finding, Findings
from kbbench.bench.gold.labels import Checker
from kbbench.bench.gold.pages import RawDocument, raw_document
from kbbench.bench.gold.versions import Version, read_versions
from kbbench.bench.quotes import share_found
from kbbench.errors import KbbenchError, suggest
from kbbench.kb.access import may_read
from kbbench.kb.filters import Directory
from kbbench.model.formats import format_of
from kbbench.model.question import Evidence, Question
from kbbench.model.record import Record
from kbbench.model.value import digest
from kbbench.progress import progress
from kbbench.text.printing import count
from kbbench.text.squashing import squash

UNREVIEWED = "unreviewed"
"""The tag of a question whose label a program chose or doubts, and nobody has yet looked at."""
NO_EVIDENCE_TAGS = frozenset({"unanswerable", "must-not-leak"})
LEAST_QUOTES, LEAST_ANSWERS = 2, 3
"""How many labels must be off by the same number of pages to make it a pattern; answers are the weaker sign."""
SHORTEST_ANSWER = 4
"""Letters and digits that separate an answer which points to a page from one that is anywhere by chance."""
MOST_SUGGESTED = 20
"""Past so many missing documents the cause is not spelling, and comparing names would take quadratic time."""
_CHECKABLE_FIELDS = {"document", "id", "type", "access"}


class _Shift(NamedTuple):
    """How many pages after its label a piece of evidence really is."""

    document: str
    pages: int
    quoted: bool


def check(dataset: Dataset, ocr: bool = True) -> Findings:
    """Every fault of the labels. With `ocr`, a labelled page that is a scan is read, once."""
    labels: dict[str, list[tuple[Question, Evidence]]] = defaultdict(list)
    for question in dataset.questions:
        for evidence in question.evidence:
            labels[evidence.document].append((question, evidence))
    versions, total = read_versions(dataset.folder), sum(map(len, labels.values()))
    findings = [*_of_questions(dataset), *_of_missing(dataset, labels)]
    shifts: list[_Shift] = []
    with progress("Checking labels", total) as advance:
        for id in (id for id in labels if id in dataset.by_id):
            for finding, shift in _of_document(dataset, id, labels[id], versions.get(id), ocr):
                findings += [finding] if finding else []
                shifts += [shift] if shift else []
                advance(1)
    order = {question.id: position for position, question in enumerate(dataset.questions)}
    findings += _offsets(shifts)
    findings.sort(key=lambda finding: (finding.severity, order.get(finding.question, len(order))))
    return Findings(tuple(findings), len(dataset.questions), total)


def with_fixes(dataset: Dataset, findings: Findings) -> list[Question]:
    """The questions that have a fault whose fix is beyond doubt, with it made.

    Mending the quoted labels removes the sign of an offset, so those with only a page are tagged for review.
    """
    fixes = {(finding.question, finding.evidence): finding.fix for finding in findings.findings if finding.fix}
    offset = {each.evidence and each.evidence.document for each in findings.findings if each.kind == "page-offset"}
    changed = []
    for question in dataset.questions if fixes else ():
        evidence = tuple(fixes.get((question.id, piece), piece) for piece in question.evidence)
        doubtful = any(piece.page and not piece.quote and offset & {None, piece.document} for piece in evidence)
        tags = tuple(dict.fromkeys([*question.tags, UNREVIEWED])) if doubtful else question.tags
        if (evidence, tags) != (question.evidence, question.tags):
            changed.append(question.model_copy(update={"evidence": evidence, "tags": tags}))
    return changed


def _of_missing(dataset: Dataset, labels: dict[str, list[tuple[Question, Evidence]]]) -> Iterator[Finding]:
    missing = [id for id in labels if id not in dataset.by_id]
    for id in missing:
        hint = suggest(id, dataset.by_id).partition("Valid:")[0] if len(missing) <= MOST_SUGGESTED else ""
        for question, evidence in labels[id]:
            message = f"there is no document {id} in docs/. {hint}".strip()
            yield Finding(kind="missing-document", question=question.id, evidence=evidence, message=message)


def _of_document(
    dataset: Dataset, id: str, labels: list[tuple[Question, Evidence]], version: Version | None, ocr: bool
) -> Iterator[tuple[Finding | None, _Shift | None]]:
    try:
        document = raw_document(dataset, id)
    except (KbbenchError, OSError) as error:
        message = f"{id}, which has {count(len(labels), 'label')}, cannot be read: {error}."
        yield Finding(kind="unreadable-document", message=message), None
        return
    checker = Checker(document, version, ocr)
    for question, evidence in labels:
        if fault := checker.fault(evidence):
            shift = None
            if fault.fix and fault.fix.page and evidence.page and fault.kind != "stale":
                shift = _Shift(id, fault.fix.page - evidence.page, True)
            yield Finding(**fault._asdict(), question=question.id, evidence=evidence), shift
        elif evidence.page and document.paged:
            pages = 0 if evidence.quote else _answer_shift(document, question, evidence.page)
            yield None, None if pages is None else _Shift(id, pages, bool(evidence.quote))
        else:
            yield None, None


def _answer_shift(document: RawDocument, question: Question, page: int) -> int | None:
    """For a label with no quote: how far off the one page is that holds the answer, if there is just one."""
    answer = question.answer or ""
    if len(squash(answer)) < SHORTEST_ANSWER or len(question.evidence) > 1:
        return None
    if share_found(answer, [document.page(page).text]) == 1:
        return 0
    holders = [n for n in document.likely_pages(answer) if share_found(answer, [document.page(n).text]) == 1]
    return holders[0] - page if len(holders) == 1 else None


def _offsets(shifts: list[_Shift]) -> list[Finding]:
    """A shift that most labels share, in the whole set or else in one document."""

    def shared(group: list[_Shift], document: str = "") -> list[Finding]:
        pages, many = Counter(shift.pages for shift in group).most_common(1)[0] if group else (0, 0)
        quoted = sum(shift.quoted for shift in group if shift.pages == pages)
        if not pages or 2 * many <= len(group) or (quoted < LEAST_QUOTES and many < LEAST_ANSWERS):
            return []
        cause = "count from 0, or be printed page numbers" if pages == 1 else "be printed page numbers"
        message = (
            f"the pages of {document or 'the whole set'} are off by a constant: "
            f"{many} of the {len(group)} labels that can be placed lie "
            f"{count(abs(pages), 'page')} {'later' if pages > 0 else 'earlier'}. They may {cause}. "
            f"{'Add' if pages > 0 else 'Subtract'} {abs(pages)}, also where a label has no quote."
        )
        return [
            Finding(kind="page-offset", message=message, evidence=Evidence(document=document) if document else None)
        ]

    by_document = defaultdict(list)
    for shift in shifts:
        by_document[shift.document].append(shift)
    commonest = Counter(shift.pages for shift in shifts).most_common(1)
    spread = commonest and len({shift.document for shift in shifts if shift.pages == commonest[0][0]})
    if spread and 2 * spread > len(by_document) > 1 and (whole := shared(shifts)):
        return whole
    return [finding for id, group in by_document.items() for finding in shared(group, id)]


def _of_questions(dataset: Dataset) -> Iterator[Finding]:
    scope, first_asked = Scope(dataset), dict[str, str]()
    for question in dataset.questions:
        id = question.id
        first = first_asked.setdefault(digest(squash(question.question), sorted(question.roles), question.filters), id)
        if first != id:
            yield Finding(kind="duplicate", question=id, message=f"asks the same as {first}, so it counts twice.")
        if awaits_evidence(question):
            message = "has an answer but no evidence, so it is scored as unanswerable. Run: kbbench gold locate"
            yield Finding(kind="unlabelled", question=id, message=message)
        if UNREVIEWED in question.tags:
            yield Finding(kind="unreviewed", question=id, message="nobody has confirmed its label. Review it.")
        yield from _of_scope(dataset, scope, question)


def awaits_evidence(question: Question) -> bool:
    return bool(question.answer) and not question.evidence and NO_EVIDENCE_TAGS.isdisjoint(question.tags)


def _of_scope(dataset: Dataset, scope: "Scope", question: Question) -> Iterator[Finding]:
    try:
        passing = scope.passing(question)
    except KbbenchError as error:
        yield Finding(kind="filtered-out", question=question.id, message=str(error))
        return
    if not passing and not question.evidence:
        yield Finding(kind="filtered-out", question=question.id, message="its filters admit no document.")
    for evidence in (evidence for evidence in question.evidence if evidence.document in dataset.by_id):
        access = dataset.by_id[evidence.document].access
        if not may_read(access, question.roles):
            message = f"{evidence.document} is only for {', '.join(access)}. Give the question one of those roles."
            yield Finding(kind="forbidden", question=question.id, evidence=evidence, message=message)
        if evidence.document not in passing:
            message = f"its filters leave out {evidence.document}, which holds its evidence."
            yield Finding(kind="filtered-out", question=question.id, evidence=evidence, message=message)


class Scope:
    """Which documents a question's filters admit, as far as that is known before they are parsed."""

    def __init__(self, dataset: Dataset) -> None:
        self._directory = Directory(
            Record(
                **document.model_dump(exclude={"path"}),
                **dict.fromkeys(("source", "uri", "content_hash", "fetched"), ""),
                type=format_of(document.path) or "",
            )
            for document in dataset.documents
        )
        # Access is checked apart from filters, so that each fault gets its own message.
        self._every_role = tuple({role for document in dataset.documents for role in document.access})
        own = {key for document in dataset.documents for key in document.metadata}
        self._unknowable = set(Record.model_fields) - _CHECKABLE_FIELDS - own
        self._passing: dict[str, frozenset[str]] = {}

    def passing(self, question: Question) -> frozenset[str]:
        filters = {key: value for key, value in question.filters.items() if key not in self._unknowable}
        if (key := digest(filters)) not in self._passing:
            self._passing[key] = frozenset(record.id for record in self._directory.admitted(self._every_role, filters))
        return self._passing[key]
