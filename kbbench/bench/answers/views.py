"""A run's answers, to look at: how each ended, and the sentences that their passages do not support."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kbbench.bench.runs.result import AnswerRow
from kbbench.display.markup import BLUE, GREEN, MUTED, ORANGE, RED, View, html, join, note
from kbbench.display.table import Styled, Table
from kbbench.errors import NotFoundError, suggest
from kbbench.model.passage import Passage
from kbbench.text.printing import count, place, shorten

if TYPE_CHECKING:
    from kbbench.bench.report import Report

CORRECT, PARTLY_CORRECT = 0.75, 0.25
"""The correctness from which an answer is shown as such. The metric itself is not rounded."""
OUTCOMES = {
    "correct": GREEN,
    "rightly declined": "#2c7a7b",
    "partly correct": "#8a8a1f",
    "supported, no gold answer": BLUE,
    "no answer": MUTED,
    "supported but wrong": ORANGE,
    "unsupported": RED,
    "should have declined": "#702459",
    "failed": "#1a202c",
}
_NONE = "No answers were generated in this run. Add `answers: true` to the experiment."
_CARD = '<div style="border-left:4px solid {};padding:.1em .9em;margin:.9em 0;flex:1 1 22em;min-width:0">{}</div>'
_MARK = '<mark style="background:#fed7d7;color:#1a202c">{}</mark>'


def outcome(row: AnswerRow) -> str:
    metrics = row.scores.metrics
    if row.scores.failures:
        return "failed"
    if "abstention" in metrics:
        return "rightly declined" if metrics["abstention"] else "should have declined"
    if not metrics["answered"]:
        return "no answer"
    if not all(sentence.supported for sentence in row.scores.sentences):
        return "unsupported"
    if "correctness" not in metrics:
        return "supported, no gold answer"
    if metrics["correctness"] >= CORRECT:
        return "correct"
    return "partly correct" if metrics["correctness"] >= PARTLY_CORRECT else "supported but wrong"


@dataclass(frozen=True)
class Answers:
    report: "Report"

    def outcomes(self) -> View:
        """A bar for each variant, split by how its answers ended."""
        tallies = {name: Counter(map(outcome, rows.values())) for name, rows in self._rows().items()}
        if not tallies:
            return View(note(_NONE), _NONE)
        band = (
            '<div title="{}" style="flex:{} 0 0;background:{};color:white;text-align:center;padding:.35em 0">{}</div>'
        )
        bars = (
            html(
                '<div style="margin:.5em 0"><b>{}</b><div style="display:flex;gap:1px">{}</div></div>',
                name,
                join(
                    html(band, kind, tally[kind], colour, tally[kind])
                    for kind, colour in OUTCOMES.items()
                    if tally[kind]
                ),
            )
            for name, tally in tallies.items()
        )
        key = '<span style="margin-right:1.2em;display:inline-block"><span style="color:{}">■</span> {}</span>'
        seen = [kind for kind in OUTCOMES if any(tally[kind] for tally in tallies.values())]
        text = Table(["", *tallies], [[kind, *(tally[kind] for tally in tallies.values())] for kind in seen])
        return View(join([*bars, *(html(key, OUTCOMES[kind], kind) for kind in seen)]), repr(text))

    def table(self, limit: int | None = 50) -> Table:
        """Each question's gold answer beside what every variant said."""
        variants = self._rows()
        questions = [each for each in self.report.questions if any(each.id in rows for rows in variants.values())]

        def cell(row: AnswerRow) -> Styled:
            said = f": {shorten(row.answer.text, 120)}" if row.answer and row.answer.answered else ""
            return Styled(outcome(row) + said, f"color:{OUTCOMES[outcome(row)]}")

        lines = [
            [each.id, shorten(each.question, 160), shorten(each.answer or "–", 120)]
            + [cell(rows[each.id]) for rows in variants.values()]
            for each in questions[:limit]
        ]
        remark = f"{len(lines):,} of {count(len(questions), 'question')}." if variants else _NONE
        return Table(["id", "question", "gold answer", *variants], lines, remark)

    def unsupported(self, limit: int | None = 20) -> View:
        """The answers with an unsupported sentence, least faithful first, each with the judge's reasons."""
        found = [
            (name, row)
            for name, rows in self._rows().items()
            for row in rows.values()
            if not all(sentence.supported for sentence in row.scores.sentences)
        ]
        found.sort(key=lambda item: item[1].scores.metrics["faithfulness"])
        judged = sum(bool(row.scores.sentences) for rows in self._rows().values() for row in rows.values())
        remark = f"Unsupported sentences: in {len(found):,} of the {count(judged, 'answer')} that the judge read."
        cards = [self._card(name, row, heading=self._heading(row.id)) for name, row in found[:limit]]
        return View(join([note(remark), *(card.html for card in cards)]), "\n\n".join([remark, *map(repr, cards)]))

    def failures(self) -> Table:
        rows = [
            [name, row.id, metric, message]
            for name, variant in self._rows().items()
            for row in variant.values()
            for metric, message in row.scores.failures.items()
        ]
        remark = "Each scores 0 and stays in the mean. Running again retries only these." if rows else "Nothing failed."
        return Table(["variant", "id", "what failed", "cause"], rows, remark)

    def explain(self, id: str | None = None) -> View:
        """One question's answers side by side; by default, the first on which the variants end differently."""
        variants = self._rows()
        if not variants:
            return View(note(_NONE), _NONE)
        ids = list(next(iter(variants.values())))
        if id is None:
            id = max(ids, key=lambda each: len({outcome(rows[each]) for rows in variants.values()}))
        if (id := str(id)) not in ids:
            raise NotFoundError(f"No answer was generated for the question '{id}'. {suggest(id, ids)}")
        heading, cards = self._heading(id), [self._card(name, rows[id]) for name, rows in variants.items()]
        side_by_side = html('<div style="display:flex;flex-wrap:wrap">{}</div>', join(card.html for card in cards))
        return View(join([heading.html, side_by_side]), "\n\n".join(map(repr, [heading, *cards])))

    def _rows(self) -> dict[str, dict[str, AnswerRow]]:
        results = self.report.results.items()
        return {name: {row.id: row for row in result.answers} for name, result in results if result.answers}

    def _heading(self, id: str) -> View:
        question = next(question for question in self.report.questions if question.id == id)
        gold = f"Gold answer: {shorten(question.answer, 300)}" if question.answer else ""
        return View(
            html("<p><b>{}</b> {}</p>{}", id, question.question, note(gold)), f"{id} {question.question} {gold}"
        )

    def _card(self, name: str, row: AnswerRow, heading: View | None = None) -> View:
        answer, kind = row.answer, outcome(row)
        scores = ", ".join(f"{metric} {value:.2f}" for metric, value in row.scores.metrics.items())
        doubted = [sentence for sentence in row.scores.sentences if not sentence.supported]
        remarks = [f"“{sentence.text}” ({sentence.support:.2f}): {'; '.join(sentence.reasons)}" for sentence in doubted]
        remarks += [f"Withheld, as no passage backs it: {answer.withheld}"] if answer and answer.withheld else []
        remarks += row.scores.failures.values()
        text = answer.text if answer else ""
        cited = [(n, each) for n, each in enumerate(answer.passages, 1) if n in answer.citations] if answer else []
        body = [
            heading.html if heading else "",
            html('<p><b>{}</b>: <span style="color:{}">{}</span></p>', name, OUTCOMES[kind], kind),
            html('<p style="white-space:pre-wrap">{}</p>', _marked(text, [sentence.text for sentence in doubted])),
            *(note(remark) for remark in [*remarks, scores]),
            *(_passage(number, passage) for number, passage in cited),
        ]
        lines = [*([heading.text] if heading else []), f"{name}: {kind}", text, *remarks]
        return View(html(_CARD, OUTCOMES[kind], join(body)), "\n".join(lines))


def _marked(text: str, sentences: list[str]) -> str:
    """ragas rewords sentences; one that is not in the answer as it stands is only listed below it."""
    pieces = []
    for sentence in sentences:
        if sentence in text:
            before, _, text = text.partition(sentence)
            pieces += [before, html(_MARK, sentence)]
    return join([*pieces, text])


def _passage(number: int, passage: Passage) -> str:
    template = '<details><summary>[{}] {}</summary><div style="white-space:pre-wrap;font-size:.9em">{}</div></details>'
    return html(template, number, place(passage.document, passage.page), passage.text)
