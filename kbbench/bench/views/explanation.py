"""One question: its evidence, and what each variant brought back, drawn on the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.pages import raw_document
from kbbench.bench.scoring.causes import MEANINGS
from kbbench.bench.scoring.matching import share, spanned
from kbbench.bench.scoring.metrics import TOP
from kbbench.display.markup import BLUE, GREEN, MUTED, ORANGE, RED, View, html, join, note, picture
from kbbench.errors import KbbenchError
from kbbench.model.document import Box
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence, Question
from kbbench.page_images import Mark, page_image, png
from kbbench.text.printing import place, shorten

if TYPE_CHECKING:
    from kbbench.bench.report import Report

MAX_PAGES = 2
EXCERPT = 110
DPI = 80


class _Pages:
    """Pictures of the documents as they lie now."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._dataset: Dataset | None = None

    def draw(self, id: str, page: int, gold: Sequence[Evidence], top: Sequence[Passage]) -> Markup:
        try:
            self._dataset = self._dataset or Dataset.load(self._folder)
            marks = []
            for rank, passage in enumerate(top, 1):
                boxes = self._boxes(passage, page) if passage.document == id and page in spanned(passage) else []
                marks += [Mark(box, BLUE, str(rank) * (not i)) for i, box in enumerate(boxes)]
            for piece in (piece for piece in gold if piece.document == id and piece.page in (page, None)):
                marks += [Mark(box, ORANGE) for box in self._find(id, page, piece.quote)]
            image = page_image(self._dataset.path(id).read_bytes(), page, marks, dpi=DPI)
        except (KbbenchError, OSError) as error:
            return note(f"Page {page} of {id} cannot be drawn: {error}")
        caption = place(id, page)
        drawn = picture(png(image.quantize()), "image/png", caption)
        return html('<div style="border:1px solid #cbd5e0;line-height:0">{}</div>{}', drawn, note(caption))

    def _boxes(self, passage: Passage, page: int) -> list[Box]:
        """A parser that gives no boxes has its passage found by its words."""
        boxes = [at.box for at in passage.locators if at.page == page and at.box]
        if not boxes and (lines := self._find(passage.document, page, passage.text)):
            left, top, right, bottom = zip(*lines, strict=True)
            return [(min(left), min(top), max(right), max(bottom))]
        return boxes

    def _find(self, id: str, page: int, text: str | None) -> list[Box]:
        assert self._dataset
        return raw_document(self._dataset, id).boxes(page, text) if text else []


def explain(report: "Report", question: Question, variants: Sequence[str]) -> View:
    pages = _Pages(report.summary.dataset.folder)
    facts = [
        *(
            f"Evidence: {place(e.document, e.page)}" + f": “{shorten(e.quote or '', 400)}”" * bool(e.quote)
            for e in question.evidence
        ),
        *([] if question.evidence else ["It has no evidence: no answer, or none that its roles may see."]),
        *([f"Answer: {shorten(question.answer, 300)}"] if question.answer else []),
        *([f"Roles: {', '.join(question.roles)}"] if question.roles else []),
        *([f"Filters: {question.filters}"] if question.filters else []),
    ]
    columns = [_column(report, question, name, pages) for name in variants]
    content = html(
        '<p style="font-size:1.1em;margin:.4em 0"><b>{}</b> {}</p>{}{}'
        '<div style="display:flex;flex-wrap:wrap;gap:1.5em">{}</div>',
        question.id,
        question.question,
        join(html('<p style="margin:.2em 0">{}</p>', fact) for fact in facts),
        note("Orange marks the evidence, and blue the top five passages, numbered by rank."),
        join(html('<div style="flex:1 1 20em;min-width:0;max-width:40em">{}</div>', each.html) for each in columns),
    )
    return View(content, "\n".join([f"{question.id}: {question.question}", *facts, *(each.text for each in columns)]))


def _column(report: "Report", question: Question, name: str, pages: _Pages) -> View:
    outcome, top = report.variants[name].by_id[question.id], report.passages(name, question.id)[:TOP]
    status = outcome.cause or ("found" if question.evidence else "nothing to find")
    remarks = [" ".join(MEANINGS[outcome.cause])] if outcome.cause else []
    remarks += [outcome.error] if outcome.error else []
    remarks += [f"Leaked: {', '.join(outcome.leaked)}"] if outcome.leaked else []
    lines, items = [f"\n{name}: {status}", *(f"  {remark}" for remark in remarks)], []
    for rank, passage in enumerate(top, 1):
        held = max((share(piece, [passage]) for piece in question.evidence), default=0)
        marks = [f"holds {held:.0%} of the evidence"] * (held > 0)
        marks += ["not delivered"] * (rank > outcome.passages_delivered)
        where, excerpt = f"{rank}. {place(passage.document, passage.page)}", shorten(passage.text, EXCERPT)
        lines += [f"  {where}" + "".join(f" ({mark})" for mark in marks), f"     {excerpt}"]
        items.append(
            html(
                '<details style="margin:.4em 0;font-size:.9em;overflow-wrap:anywhere"><summary><b>{}</b> '
                '<span style="color:{}">{}</span><br><span style="color:{}">{}</span></summary>'
                '<div style="white-space:pre-wrap">{}</div></details>',
                *(where, GREEN if held else RED, ", ".join(marks), MUTED, excerpt, passage.text),
            )
        )
    # The evidence's pages, and the first passage's if the search went elsewhere.
    places = dict.fromkeys((piece.document, piece.page) for piece in question.evidence if piece.page)
    shown = [*places, *((passage.document, passage.page) for passage in top[:1] if outcome.cause or not places)]
    drawn = [
        pages.draw(id, page, question.evidence, top) for id, page in list(dict.fromkeys(shown))[:MAX_PAGES] if page
    ]
    content = html(
        '<p style="margin:.4em 0"><b>{}</b>: <b style="color:{}">{}</b></p>{}{}{}',
        *(name, RED if outcome.cause or outcome.leaked else GREEN, status),
        *(join(drawn[:1]), join(map(note, remarks)), join([*items, *drawn[1:]])),
    )
    return View(content, "\n".join(lines))
