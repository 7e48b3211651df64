"""Small data sets on disk, for testing the tools that check and write labels."""

import json
import textwrap

from reportlab.pdfgen.canvas import Canvas

from kbbench.bench.dataset import Dataset

FEE = "The annual fee is 450 euros and is payable within thirty days of the invoice."
NOTICE = "Either party may end this agreement by giving ninety days of written notice."
LAW = "This agreement is governed by the law of Portugal and by no other."
PAGES = ["Service terms", FEE, NOTICE, LAW]


def write_pdf(path, pages, first_number=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    canvas = Canvas(str(path), invariant=True)
    for position, text in enumerate(pages):
        for row, line in enumerate(textwrap.wrap(text, 80)):
            canvas.drawString(72, 760 - 16 * row, line)
        if first_number is not None and position + first_number > 0:
            canvas.drawString(280, 40, f"Page {position + first_number}")
        canvas.showPage()
    canvas.save()


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def asked(id, page=None, quote=None, document="terms.pdf", **fields):
    evidence = {"document": document, "page": page, "quote": quote}
    return {"id": id, "question": f"Question {id}?", "evidence": [evidence], **fields}


def labelled(folder, *questions, pages=PAGES, documents=(), first_number=None):
    write_pdf(folder / "docs" / "terms.pdf", pages, first_number)
    write_lines(folder / "questions.jsonl", questions)
    write_lines(folder / "documents.jsonl", documents)
    return Dataset.load(folder, unfinished=True)
