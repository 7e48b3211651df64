"""The default PDF parser."""

from pydantic import Field

from kbbench.endpoint import Endpoint
from kbbench.inference import model_revision
from kbbench.model.document import Document
from kbbench.model.formats import File
from kbbench.model.value import digest
from kbbench.parsers.base import Parser


class LayoutParser(Parser):
    """Blocks, tables and boxes in reading order, with OCR for the pages that need it."""

    name = "layout"
    libraries = ("pypdf", "pypdfium2", "rapidocr")

    tables: bool = True
    """Find tables. Otherwise their text is read line by line."""
    table_model: str | None = None
    """A model, such as `microsoft/table-transformer-structure-recognition`, that reads the cells of each table."""
    ocr: bool = True
    """Read scanned and garbled pages from their pictures. Otherwise they are marked `unread`."""
    vision: Endpoint | None = None
    """A vision model that transcribes the pages that OCR reads poorly. It is sent a picture of each."""
    min_confidence: float = Field(0.85, ge=0, le=1)
    """The mean confidence below which OCR has read a page poorly."""
    describe_figures: Endpoint | None = None
    """A vision model that describes figures, for search only. It is sent a picture of each."""

    def fingerprint(self) -> str:
        return digest(super().fingerprint(), self.table_model and model_revision(self.table_model))

    def parse(self, file: File) -> Document:
        from kbbench.parsers.layout.reader import read_pdf

        return read_pdf(file, self)
