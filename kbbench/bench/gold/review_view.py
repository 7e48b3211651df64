"""The notebook's form for a review: a label on the left, its page on the right."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from kbbench.bench.gold.pages import raw_document
from kbbench.bench.gold.review import Item, Review
from kbbench.bench.gold.saving import ORIGINALS
from kbbench.bench.gold.wording import excerpt, nearest_wording
from kbbench.display.markup import ORANGE, html
from kbbench.errors import KbbenchError
from kbbench.model.question import Evidence
from kbbench.page_images import Mark, page_image, png

CONTEXT_CHARACTERS = 700
"""How much is shown on each side of a quote in a document that has no pages."""


class ReviewView:
    def __init__(self, review: Review) -> None:
        self._review, self._position, self._filling = review, 0, False
        wide = {"layout": {"width": "98%"}, "style": {"description_width": "70px"}}
        self.heading, self.status, self.text = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.question = widgets.Textarea(description="Question", rows=2, **wide)
        self.answer = widgets.Textarea(description="Answer", rows=2, **wide)
        self.proposal = widgets.Dropdown(description="Proposal", **wide)
        self.document = widgets.Dropdown(description="Document", options=list(review.dataset.by_id), **wide)
        self.page = widgets.BoundedIntText(description="Page", min=1, max=1, style=wide["style"])
        self.quote = widgets.Textarea(description="Quote", rows=5, continuous_update=False, **wide)
        self.image = widgets.Image(format="png", layout={"width": "98%", "border": "1px solid #ccc"})
        self.page_text = widgets.HTML(layout={"max_height": "320px", "overflow": "auto"})
        self.accept = self._button("Accept", self._accept, button_style="success")
        self.reject = self._button("Remove label", lambda: self._decide(review.reject))
        self.back = self._button("Back", lambda: self._show(self._position - 1))
        self.skip = self._button("Skip", lambda: self._show(self._position + 1))
        self.proposal.observe(self._guarded(lambda: self._fill(self.proposal.value)), "value")
        for field in (self.document, self.page, self.quote):
            field.observe(self._guarded(self._draw), "value")
        fields = [self.question, self.answer, self.proposal, self.document, self.page, self.quote]
        buttons = widgets.HBox([self.accept, self.reject, self.back, self.skip])
        copyable = widgets.Accordion([self.page_text], titles=["The page's text, to copy from"])
        form = widgets.VBox([self.heading, *fields, buttons, self.status, copyable], layout={"width": "48%"})
        picture = widgets.VBox([self.image, self.text], layout={"width": "50%", "margin": "0 0 0 2%"})
        self.widget = widgets.HBox([form, picture], layout={"align_items": "flex-start"})
        # Amounts in dollars are not formulas.
        self.widget.add_class("mathjax_ignore").add_class("tex2jax_ignore")
        self._guarded(lambda: self._show(0))()

    def _button(self, label: str, action: Callable[[], None], **options: Any) -> Any:
        button = widgets.Button(description=label, **options)
        button.on_click(self._guarded(action))
        return button

    def _guarded(self, action: Callable[[], None]) -> Callable[..., None]:
        """JupyterLab shows no exception from a callback, so the form does."""

        def run(*_: object) -> None:
            if not self._filling:
                try:
                    action()
                except (KbbenchError, OSError) as error:
                    self.status.value = _paragraph(str(error), "color:var(--jp-error-color1, #b00)")

        return run

    def _set(self, widget: Any, **values: Any) -> None:
        """Change a field without its observers taking that for the user's edit."""
        self._filling = True
        try:
            for name, value in values.items():
                setattr(widget, name, value)
        finally:
            self._filling = False

    def _show(self, position: int) -> None:
        items = self._review.items
        self._position = position % len(items)
        item, left = items[self._position], sum(not each.outcome for each in items)
        title = f"{item.question.id}: {self._position + 1} of {len(items)}, {left or 'none'} left to decide"
        self.heading.value = _paragraph(title, "font-weight:bold") + _paragraph(item.outcome.title() or item.reason)
        self.question.value, self.answer.value = item.question.question, item.question.answer or ""
        self.reject.description = "Drop draft" if item.is_draft else "Remove label" if item.evidence else "No answer"
        self.status.value = ""
        self._set(self.quote, value="")
        choices = self._review.choices(item)
        self._set(self.proposal, options=[(_title(each), each) for each in choices], index=0 if choices else None)
        self._fill(self.proposal.value)

    def _fill(self, evidence: Evidence | None) -> None:
        if evidence:
            self._set(self.document, value=evidence.document)
            self._set(self.page, max=max(self.page.max, evidence.page or 1), value=evidence.page or 1)
            self._set(self.quote, value=evidence.quote or "")
        self._draw()

    def _draw(self) -> None:
        self.image.layout.display = "none"
        document = raw_document(self._review.dataset, self.document.value)
        self._set(self.page, max=len(document.numbers), disabled=not document.paged)
        text, quote = document.page(self.page.value).text, self.quote.value.strip()
        self.page_text.value = _paragraph(text[:100_000], "white-space:pre-wrap")
        if document.paged:
            marks = [Mark(box, ORANGE) for box in document.boxes(self.page.value, quote)]
            self.image.value = png(page_image(document.data, self.page.value, marks, dpi=110))
            self.image.layout.display = None
            self.text.value = "" if marks or not quote else _paragraph("The quote is not in this page's text layer.")
        else:
            match = nearest_wording(quote, text) if quote else ""
            before, _, after = " ".join(text.split()).partition(match) if match else ("", "", text)
            shown = (before[-CONTEXT_CHARACTERS:], match, after[:CONTEXT_CHARACTERS])
            self.text.value = html('<p style="line-height:1.5">{}<mark>{}</mark>{}</p>', *shown)

    def _accept(self) -> None:
        page = None if self.page.disabled else self.page.value
        evidence = Evidence(document=self.document.value, page=page, quote=self.quote.value.strip() or None)
        self._decide(lambda item: self._review.accept(item, evidence, self.question.value, self.answer.value))

    def _decide(self, decision: Callable[[Item], None]) -> None:
        items, before = self._review.items, self._review.dataset.questions_file
        item = items[self._position]
        decision(item)
        order = [*range(self._position, len(items)), *range(self._position)]
        self._show(next((position for position in order if not items[position].outcome), self._position))
        message, after = f"{item.question.id}: {item.outcome}, and saved.", self._review.dataset.questions_file
        if before and after and before != after:
            message += f" The set is now in {after.name}; {before.name} is kept as it was in {ORIGINALS}/."
        self.status.value = _paragraph(message)


def _title(evidence: Evidence) -> str:
    return f"{f'p. {evidence.page}: ' if evidence.page else ''}{excerpt(evidence.quote or 'the whole page', 70)}"


def _paragraph(text: str, style: str = "") -> str:
    return html('<p style="line-height:1.4;margin:4px 0;{}">{}</p>', style, text)
