"""Sets Markdown as a PDF, in one of several designs that imitate ordinary business documents.

A rule (`---`) starts a new page, a block quote is a callout, `[contents]` is the contents page, and a fenced block
marked `chart` is a bar chart. The PDFs carry no structure tags, as most do not.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from reportlab import platypus
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY, TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus.tableofcontents import TableOfContents

NOTICE = "Fictional document, written for the kbbench demo"
FACES = {"serif": ("Times-Roman", "Times-Bold"), "sans": ("Helvetica", "Helvetica-Bold")}
GUTTER = 20
PAPER_TITLE_HEIGHT = 95


@dataclass(frozen=True)
class Design:
    face: str = "sans"
    size: float = 10.5
    colour: str = "#000000"
    justified: bool = False
    cover: bool = False
    """The first page has only the title, and no header or number."""
    unnumbered: int = 0
    """How many pages come before the one that is printed as 1."""
    grid: bool = False
    """Tables have every line drawn, not only rules above and below."""
    bookmarks: bool = False
    columns: int = 1
    page: tuple[float, float] = A4
    margin: float = 72


DESIGNS = {
    "contract": Design("serif", 12, justified=True, cover=True, grid=True, margin=88),
    "policy": Design(size=11, colour="#5b2c6f", grid=True, margin=84),
    "datasheet": Design(size=10, colour="#b03a2e", grid=True, margin=60),
    "manual": Design(size=11, colour="#1e6b52", cover=True, bookmarks=True),
    "report": Design(colour="#1b4f72", cover=True, unnumbered=1),
    "paper": Design("serif", 11, justified=True, columns=2, margin=62),
    "minutes": Design("serif", 12),
    "slides": Design(size=18, colour="#1b4f72", cover=True, grid=True, page=(720, 405), margin=54),
}


def typeset(markdown: str, design: Design, header: str) -> bytes:
    """The same bytes for the same input and version of reportlab."""
    output = io.BytesIO()
    story = list(_Setter(design).story(SyntaxTreeNode(MarkdownIt().enable("table").parse(markdown))))
    _Template(output, design, header, title=markdown.partition("\n")[0].lstrip("# ")).multiBuild(story)
    return output.getvalue()


class _Template(platypus.BaseDocTemplate):  # type: ignore[misc]
    def __init__(self, output: io.BytesIO, design: Design, header: str, title: str) -> None:
        super().__init__(output, pagesize=design.page, invariant=True, title=title, author="", subject=NOTICE)
        self.design, self.header = design, header
        width, height = (side - 2 * design.margin for side in design.page)

        def frame(left: float, bottom: float, across: float, up: float) -> Any:
            return platypus.Frame(design.margin + left, design.margin + bottom, across, up, 0, 0, 0, 0)

        def columns(up: float) -> list[Any]:
            across = _column_width(design)
            return [frame(column * (across + GUTTER), 0, across, up) for column in range(design.columns)]

        below = height - PAPER_TITLE_HEIGHT
        first = [frame(0, below, width, PAPER_TITLE_HEIGHT), *columns(below)] if design.columns > 1 else columns(height)
        self.addPageTemplates(
            [
                platypus.PageTemplate("first", first, onPage=self.furnish, autoNextPageTemplate="rest"),
                platypus.PageTemplate("rest", columns(height), onPage=self.furnish),
            ]
        )

    def furnish(self, canvas: Any, _template: Any) -> None:
        design, (width, height) = self.design, self.design.page
        canvas.setFont(FACES[design.face][0], 8)
        canvas.drawString(design.margin, design.margin / 2, NOTICE)
        if self.page > 1:
            canvas.drawString(design.margin, height - design.margin / 2, self.header)
        if self.page > 1 or not design.cover:
            canvas.drawRightString(width - design.margin, design.margin / 2, f"Page {self.page - design.unnumbered}")

    def afterFlowable(self, flowable: Any) -> None:
        level = {"h2": 0, "h3": 1}.get(getattr(getattr(flowable, "style", None), "name", ""))
        if level is not None:
            title = flowable.getPlainText()
            self.notify("TOCEntry", (level, title, self.page - self.design.unnumbered))
            if self.design.bookmarks:
                self.canv.bookmarkPage(title)
                self.canv.addOutlineEntry(title, title, level)


class _Setter:
    def __init__(self, design: Design) -> None:
        self.design, self.width = design, _column_width(design)
        self.regular, self.bold = FACES[design.face]

    def style(self, name: str = "body", scale: float = 1, **options: Any) -> Any:
        size = self.design.size * scale
        usual = {"fontName": self.regular, "fontSize": size, "leading": size * 1.35, "spaceAfter": size * 0.7}
        return ParagraphStyle(name, **usual | options)

    def story(self, root: SyntaxTreeNode) -> Iterator[Any]:
        on_cover = self.design.cover
        if on_cover:
            yield platypus.Spacer(0, self.design.page[1] / 5)
        for position, node in enumerate(root.children):
            on_cover = on_cover and node.type != "hr"
            if on_cover or (self.design.columns > 1 and position < 2):
                style = self.heading("h1") if node.type == "heading" else self.style(scale=1.1)
                style.alignment = TA_CENTER
                yield platypus.Paragraph(_markup(node), style)
                if not on_cover and position == 1:
                    yield platypus.FrameBreak()
            else:
                yield from self.block(node)

    def heading(self, tag: str) -> Any:
        scale = {"h1": 1.9 if self.design.columns == 1 else 1.6, "h2": 1.35, "h3": 1.12, "h4": 1}[tag]
        space = self.design.size * scale
        return self.style(tag, scale, fontName=self.bold, textColor=self.design.colour, spaceBefore=space)

    def block(self, node: SyntaxTreeNode) -> Iterator[Any]:
        if node.type == "hr":
            yield platypus.PageBreak()
        elif node.type == "heading":
            yield platypus.CondPageBreak(self.design.size * (9 if node.tag == "h2" else 7))
            yield platypus.Paragraph(_markup(node), self.heading(node.tag))
        elif node.type == "table":
            yield self.table(node)
        elif node.type == "fence" and node.info == "chart":
            yield self.chart(yaml.safe_load(node.content))
        elif node.type == "fence":
            style = self.style(scale=0.9, fontName="Courier", leftIndent=18)
            yield platypus.KeepTogether(platypus.Preformatted(node.content, style))
        elif node.type == "blockquote":
            box: dict[str, Any] = {"borderWidth": 1, "borderColor": "#b9770e", "backColor": "#fef5e7"}
            style = self.style(spaceBefore=14, spaceAfter=18, leftIndent=7, rightIndent=7, borderPadding=6, **box)
            yield platypus.KeepTogether(platypus.Paragraph(re.sub(r"^\w+\.", r"<b>\g<0></b>", _markup(node)), style))
        elif node.type.endswith("_list"):
            size = self.design.size
            style = self.style(leftIndent=size * 1.8, bulletFontName=self.regular, bulletFontSize=size)
            for number, item in enumerate(node.children, 1):
                yield platypus.Paragraph(_markup(item), style, f"{number}." if node.type == "ordered_list" else "•")
        else:
            yield from self.paragraph(_markup(node))

    def paragraph(self, markup: str) -> Iterator[Any]:
        if markup == "[contents]":
            style = self.heading("h2")
            style.name = "contents"
            yield platypus.Paragraph("Contents", style)
            yield TableOfContents(levelStyles=[self.style(), self.style(leftIndent=18)], dotsMinLevel=0)
        elif re.match(r"(Table|Figure) \d+\. ", markup):
            yield platypus.CondPageBreak(self.design.size * 10 * markup.startswith("Table"))
            yield platypus.Paragraph(f"<i>{markup}</i>", self.style(scale=0.9))
        else:
            alignment = TA_JUSTIFY if self.design.justified else TA_LEFT
            yield platypus.Paragraph(markup, self.style(alignment=alignment, leftIndent=28 * markup.startswith("(")))

    def table(self, node: SyntaxTreeNode) -> Any:
        rows = [row.children for part in node.children for row in part.children]

        def cell(source: SyntaxTreeNode) -> Any:
            alignment = TA_RIGHT if "right" in str(source.attrs.get("style")) else TA_LEFT
            face = self.bold if source.type == "th" else self.regular
            return platypus.Paragraph(_markup(source), self.style(scale=0.88, alignment=alignment, fontName=face))

        def natural(source: SyntaxTreeNode) -> float:
            return float(stringWidth(re.sub("<.*?>", "", _markup(source)), self.bold, self.design.size * 0.88)) + 14

        widths = [max(map(natural, column)) for column in zip(*rows, strict=True)]
        ruled = [("GRID", (0, 0), (-1, -1), 0.5, colors.grey), ("BACKGROUND", (0, 0), (-1, 0), "#e8e8e8")]
        open_sided = [("LINEBELOW", (0, row), (-1, row), 0.7, colors.black) for row in (0, -1)]
        padding = [(side, (0, 0), (-1, -1), 4.5) for side in ("TOPPADDING", "BOTTOMPADDING")]
        return platypus.Table(
            [[cell(source) for source in row] for row in rows],
            colWidths=[width * self.width / sum(widths) for width in widths],
            style=[*(ruled if self.design.grid else open_sided), *padding, ("VALIGN", (0, 0), (-1, -1), "TOP")],
            repeatRows=1,
            spaceAfter=14,
        )

    def chart(self, data: dict[str, Any]) -> Any:
        bars = VerticalBarChart()
        bars.x, bars.y, bars.width, bars.height = 30, 22, min(self.width, 340) - 40, 105
        bars.data, bars.categoryAxis.categoryNames = [data["values"]], data["categories"]
        bars.valueAxis.valueMin, bars.bars[0].fillColor = 0, colors.HexColor("#7f9fb5")
        for axis in (bars.categoryAxis, bars.valueAxis):
            axis.labels.fontName, axis.labels.fontSize = self.regular, 8
        return Drawing(self.width, 140, bars)


def _column_width(design: Design) -> float:
    return (design.page[0] - 2 * design.margin - GUTTER * (design.columns - 1)) / design.columns


def _markup(node: SyntaxTreeNode) -> str:
    inner = escape(node.content, quote=False) if node.type == "text" else "".join(map(_markup, node.children))
    return f"<b>{inner}</b>" if node.type == "strong" else inner
