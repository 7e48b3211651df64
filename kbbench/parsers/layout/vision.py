"""What a vision model adds: transcriptions of pages that OCR reads poorly, and descriptions of figures."""

from pypdfium2 import PdfDocument

from kbbench.endpoint import Endpoint
from kbbench.model.document import Block, Locator
from kbbench.page_images import png, render

DPI = 150
NOTHING = "NO TEXT"
TRANSCRIBE = (
    "Transcribe all the text on this page exactly, in reading order, with a blank line between paragraphs. "
    f"Add nothing of your own. Write [illegible] for what you cannot read. If it has no text, reply {NOTHING}."
)
DESCRIBE = (
    "Describe this figure in two or three sentences so that a search can find it: what kind of figure it is, "
    "what it shows, and its labels and key values. State only what is visible."
)


def transcribe(endpoint: Endpoint, pdf: PdfDocument, number: int, private: bool) -> list[Block]:
    reply = endpoint.chat(TRANSCRIBE, [png(render(pdf, number, DPI))], cached=not private).strip()
    parts = [] if reply.rstrip(".") == NOTHING else reply.split("\n\n")
    return [
        Block(kind="paragraph", text=part.strip(), locators=(Locator(page=number),)) for part in parts if part.strip()
    ]


def described(endpoint: Endpoint, pdf: PdfDocument, number: int, figure: Block, private: bool) -> Block:
    picture = png(render(pdf, number, DPI, figure.locators[0].box))
    return figure.model_copy(update={"description": endpoint.chat(DESCRIBE, [picture], cached=not private).strip()})
