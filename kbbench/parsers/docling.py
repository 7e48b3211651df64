"""Docling, as a parser."""

import io
import zipfile
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from kbbench.errors import ParseError
from kbbench.model.document import Document
from kbbench.model.formats import MAX_FILE_BYTES, File
from kbbench.parsers.adapters.docling_items import docling_blocks
from kbbench.parsers.adapters.pages import account_for_pages, page_sizes
from kbbench.parsers.base import Parser

if TYPE_CHECKING:
    from docling.document_converter import DocumentConverter


class Docling(Parser):
    """Docling's conversion of PDF, DOCX and HTML, with heading hierarchy on. Its JSON is kept as `native`."""

    name = "docling"
    formats = ("pdf", "docx", "html")
    libraries = ("docling", "docling-core", "docling-parse")
    extra = "docling"

    pipeline: Literal["layout", "native"] = "layout"
    """For PDFs. `layout` runs Docling's layout and table models; `native` needs none, and gives only lines."""
    ocr: bool = False
    """Let the layout pipeline read scans. Docling then downloads an OCR model from its maker's host."""
    models: str | None = None
    """A folder filled by `docling-tools models download`. Left out, models come from the Hugging Face hub."""

    def parse(self, file: File) -> Document:
        data = _checked(file)
        from docling.datamodel.base_models import ConversionStatus, DocumentStream

        converter = _converter(self, file.type, file.password)
        try:
            # The name goes into Docling's JSON, and equal bytes must give equal documents.
            result = converter.convert(DocumentStream(name=f"document.{file.type}", stream=io.BytesIO(data)))
        except Exception as error:  # Its backends raise their own libraries' errors.
            raise ParseError(f"Docling could not convert it: {error}") from error
        if result.status != ConversionStatus.SUCCESS:
            raise ParseError(f"Docling converted only part of it: {[error.error_message for error in result.errors]}")
        return self.adapt(result.document, file)

    def adapt(self, converted: Any, file: File) -> Document:
        """The document for a `DoclingDocument` of a file, such as one that was converted on another machine."""
        blocks = tuple(docling_blocks(converted))
        return Document(
            blocks=blocks,
            pages=account_for_pages(file, blocks, self.pipeline) if file.type == "pdf" else (),
            title=next((item.text for item in converted.texts if item.label == "title"), ""),
            native=converted.model_dump_json(by_alias=True, exclude_none=True),
        )


def _checked(file: File) -> bytes:
    """The bytes to convert. Docling reports any bad file only as not valid, so the causes are found first."""
    if file.type == "pdf":
        page_sizes(file)
    elif file.type == "html":
        from kbbench.parsers.markup.tree import decode, parse_html

        parse_html(markup := decode(file.data, html=True))
        return markup.encode("utf-8-sig")
    else:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(file.data)).infolist())
        except zipfile.BadZipFile:
            raise ParseError("it is not a DOCX file, or is cut short or has a password; save it again") from None
        if size > MAX_FILE_BYTES:
            raise ParseError(f"it unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
    return file.data


@lru_cache(maxsize=4)
def _converter(parser: Docling, file_type: str, password: str | None) -> "DocumentConverter":
    from docling.datamodel import backend_options, pipeline_options
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter, NativePdfFormatOption, PdfFormatOption
    from pydantic import SecretStr

    if file_type != "pdf":
        return DocumentConverter(allowed_formats=[InputFormat(file_type)])
    backend = backend_options.ThreadedDoclingParseBackendOptions(password=SecretStr(password)) if password else None
    if parser.pipeline == "native":
        native = pipeline_options.NativePdfPipelineOptions(generate_picture_images=False, generate_page_images=False)
        option = NativePdfFormatOption(pipeline_options=native, backend_options=backend)
        return DocumentConverter([InputFormat.PDF], {InputFormat.PDF: option})
    layout = pipeline_options.PdfPipelineOptions(
        do_ocr=parser.ocr,
        artifacts_path=parser.models,
        # Without both, every heading comes at level 1.
        heading_hierarchy_options=pipeline_options.HeadingHierarchyOptions(enabled=True),
        generate_parsed_pages=True,
    )
    converter = DocumentConverter(
        [InputFormat.PDF], {InputFormat.PDF: PdfFormatOption(pipeline_options=layout, backend_options=backend)}
    )
    try:
        converter.initialize_pipeline(InputFormat.PDF)
    except Exception as error:  # The hub, torch and transformers each fail in their own way.
        raise ParseError(
            f"Docling's layout models could not be loaded ({str(error).strip().splitlines()[0]}). Point parser.models "
            "at a folder made by `docling-tools models download`, or set parser.pipeline to native, which needs none"
        ) from error
    return converter
