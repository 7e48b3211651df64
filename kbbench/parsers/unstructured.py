"""Unstructured, as a parser."""

import io
import json
import os
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Literal

from kbbench.errors import MissingExtraError, ParseError
from kbbench.model.document import Block, BlockKind, Box, Document, Locator
from kbbench.model.formats import File
from kbbench.parsers.adapters.pages import account_for_pages, page_sizes
from kbbench.parsers.base import Parser

SPACY_MODEL = "en_core_web_sm"
KINDS: dict[str, BlockKind] = {
    "Title": "heading",
    "ListItem": "list_item",
    "FigureCaption": "caption",
    "Image": "figure",
    "CodeSnippet": "code",
    "Formula": "formula",
    "Header": "furniture",
    "Footer": "furniture",
    "PageNumber": "furniture",
}


class Unstructured(Parser):
    """Unstructured's partitioning of PDFs. Its elements are kept as `native`."""

    name = "unstructured"
    libraries = ("unstructured", "unstructured-inference")
    extra = "unstructured"

    strategy: Literal["fast", "hi_res", "ocr_only", "auto"] = "fast"
    """`fast` reads the text layer and finds no tables; `hi_res` runs layout and table models; `ocr_only` runs
    Tesseract on each page; `auto` is `fast` for a file with text, and otherwise `ocr_only`."""
    languages: tuple[str, ...] = ("eng",)
    """Tesseract's names for the documents' languages."""

    def parse(self, file: File) -> Document:
        page_sizes(file)
        if not find_spec(SPACY_MODEL):
            # Unstructured would download it from GitHub and install it, unasked.
            raise MissingExtraError(
                f"The parser 'unstructured' needs spaCy's {SPACY_MODEL}. Run python -m spacy download {SPACY_MODEL}."
            )
        # Unstructured's own `auto` does not tell which it chose, and a page's status must.
        for strategy in ("fast", "ocr_only") if self.strategy == "auto" else (self.strategy,):
            elements = self._partition(file, strategy)
            if any(element.text.strip() for element in elements):
                return self.adapt(elements, file, strategy)
        remedy = "; for a scan, or a page of dense drawings, set parser.strategy to auto" * (self.strategy == "fast")
        raise ParseError(f"Unstructured's strategy '{self.strategy}' found no text in it{remedy}")

    def adapt(self, elements: Sequence[Any], file: File, strategy: str) -> Document:
        """The document for a file's elements, such as those of a partition on another machine."""
        sizes = page_sizes(file)
        blocks = tuple(_block(each, sizes) for each in elements if each.text.strip() or each.category == "Image")
        return Document(
            blocks=blocks,
            pages=account_for_pages(file, blocks, strategy, "ocr" if strategy == "ocr_only" else "text"),
            native=json.dumps([element.to_dict() for element in elements], default=float),
        )

    def _partition(self, file: File, strategy: str) -> list[Any]:
        if strategy != "fast" and (missing := [name for name in ("pdftoppm", "tesseract") if not shutil.which(name)]):
            raise ParseError(f"Unstructured's '{strategy}' needs {missing[0]}; install Poppler and Tesseract")
        os.environ.setdefault("UNSTRUCTURED_DISABLE_NOTICE", "1")  # An advertisement, printed on first use.
        from unstructured.partition.pdf import partition_pdf

        if strategy == "hi_res":
            _load_layout_model()
        try:
            return partition_pdf(
                file=io.BytesIO(file.data),
                strategy=strategy,
                languages=list(self.languages),
                infer_table_structure=strategy == "hi_res",
                password=file.password,
            )
        except Exception as error:  # It passes on the errors of pdfminer, Poppler and Tesseract.
            raise ParseError(f"Unstructured could not read it: {error}") from error


def _load_layout_model() -> None:
    from unstructured_inference.models.base import get_model

    try:
        get_model()
    except Exception as error:  # The hub and onnxruntime each fail in their own way.
        raise ParseError(
            f"Unstructured's layout model could not be loaded ({str(error).strip().splitlines()[0]}). "
            "The strategies fast, ocr_only and auto need none"
        ) from error


def _block(element: Any, sizes: list[tuple[float, float]]) -> Block:
    page = element.metadata.page_number
    locators = (Locator(page=page, box=_box(element.metadata.coordinates, *sizes[page - 1])),)
    if element.category == "Table" and element.metadata.text_as_html:
        from kbbench.parsers.markup.grid import table_block
        from kbbench.parsers.markup.tree import parse_html, words

        if table := table_block(parse_html(element.metadata.text_as_html).find(".//table"), words, locators=locators):
            return table
    return Block(kind=KINDS.get(element.category, "paragraph"), text=element.text, locators=locators)


def _box(coordinates: Any, width: float, height: float) -> Box | None:
    if coordinates is None or not coordinates.points:
        return None
    xs = [float(x) * width / coordinates.system.width for x, _ in coordinates.points]
    ys = [float(y) * height / coordinates.system.height for _, y in coordinates.points]
    return min(xs), min(ys), max(xs), max(ys)
