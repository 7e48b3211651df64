"""Makes the demo's PDFs, `questions.jsonl` and tutorial spreadsheet from the sources beside this file.

    python datasets/demo/source/build.py [FOLDER]

It needs reportlab. FOLDER is a copy of the data set to write into; by default, the data set itself.
"""

import io
import json
import sys
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pypdfium2
import yaml
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.writer.excel import ExcelWriter
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from typeset import DESIGNS, typeset

from kbbench.bench.quotes import FOUND, share_found

SOURCE = Path(__file__).parent
SCAN_DPI = 150
TUTORIAL_EVERY = 2
"""The spreadsheet takes every second question that needs no role or filter."""


def build(folder: Path) -> None:
    texts = {}
    for name, recipe in _read("documents.yaml").items():
        template = jinja2.Template((SOURCE / recipe["source"]).read_text("utf-8"), undefined=jinja2.StrictUndefined)
        pdf = typeset(template.render(recipe.get("values", {})), DESIGNS[recipe["design"]], recipe["header"])
        texts[name] = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]
        path = (folder / "docs" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_scanned(pdf) if recipe.get("scanned") else pdf)
    questions = _read("questions.yaml")
    for question in questions:
        question["evidence"] = [_with_page(evidence, texts) for evidence in question["evidence"]]
    lines = (json.dumps(question, ensure_ascii=False) + "\n" for question in questions)
    (folder / "questions.jsonl").write_bytes("".join(lines).encode())
    plain = [q for q in questions if q["evidence"] and "roles" not in q and "filters" not in q]
    (folder / "tutorial" / "questions.xlsx").write_bytes(_spreadsheet(plain[::TUTORIAL_EVERY]))


def _read(name: str) -> Any:
    return yaml.safe_load((SOURCE / name).read_text("utf-8"))


def _with_page(evidence: dict[str, str], texts: dict[str, list[str]]) -> dict[str, Any]:
    if evidence["document"] not in texts:
        return evidence
    shares = [share_found(evidence["quote"], [page]) for page in texts[evidence["document"]]]
    if shares.count(max(shares)) > 1 or max(shares) < FOUND / 2:
        raise SystemExit(f"This quote is not on exactly one page: {evidence}")
    return {"document": evidence["document"], "page": shares.index(max(shares)) + 1, "quote": evidence["quote"]}


def _scanned(pdf: bytes) -> bytes:
    """The first page as an office scanner would give it: grey, a little askew, grainy, and with no text layer."""
    page = pypdfium2.PdfDocument(pdf)[0].render(scale=SCAN_DPI / 72).to_pil().convert("L")
    page = page.rotate(0.6, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
    grain = np.random.RandomState(0).normal(0, 4, (page.height, page.width))
    photo, output = io.BytesIO(), io.BytesIO()
    Image.fromarray((np.asarray(page) * 0.9 + 14 + grain).clip(0, 255).astype("uint8")).save(photo, "JPEG", quality=55)
    canvas = Canvas(output, A4, invariant=True)
    canvas.drawImage(ImageReader(photo), 0, 0, *A4)
    canvas.save()
    return output.getvalue()


def _spreadsheet(questions: list[dict[str, Any]]) -> bytes:
    """As a person keeps one: a title, bare file names, a column of their own, and three labels that need work."""
    book = Workbook()
    sheet = book.active
    sheet.append(["Questions for the knowledge base (model-labelled)"])
    sheet.append([])
    sheet.append(["ID", "Question", "Answer", "Document", "Page", "Quote", "Tags", "Notes"])
    for question in questions:
        for position, evidence in enumerate(question["evidence"]):
            page, quote, note = evidence.get("page"), evidence["quote"], None
            if question["id"] in ("q3", "q29"):
                page, quote, note = None, None, "Still to look up"
            elif question["id"] == "q31":
                page, note = page - 1, "Page as printed in the footer"
            first = [question["id"], question["question"], question["answer"]] if position == 0 else [None] * 3
            tags = ", ".join(question["tags"]) if position == 0 else None
            sheet.append([*first, Path(evidence["document"]).name, page, quote, tags, note])
    for column, width in zip("ABCDEFGH", (6, 48, 36, 34, 6, 60, 24, 26), strict=True):
        sheet.column_dimensions[column].width = width
        for cell in sheet[column][2:]:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    for cell in (sheet["A1"], *sheet[3]):
        cell.font = Font(bold=True)
    sheet.freeze_panes = "A4"
    # Saving stamps the workbook and each part of its archive with the time, so both are given fixed ones.
    book.properties.created = book.properties.modified = datetime(2026, 4, 1)
    stamped, output = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(stamped, "w")).save()
    with zipfile.ZipFile(stamped) as parts, zipfile.ZipFile(output, "w") as archive:
        for name in parts.namelist():
            archive.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
    return output.getvalue()


if __name__ == "__main__":
    build(Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCE.parent)
