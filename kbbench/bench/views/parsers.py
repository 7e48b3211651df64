"""Views of a comparison of parsers."""

from typing import TYPE_CHECKING

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from kbbench.bench.quotes import FOUND
from kbbench.bench.views.charts import WIDTH, chart
from kbbench.display.markup import BLUE, GREEN, MUTED, ORANGE, RED, View, html, join, note, picture
from kbbench.display.table import Cell, Styled, Table
from kbbench.errors import NotFoundError
from kbbench.model.document import Block, Document
from kbbench.page_images import Mark, page_image, png
from kbbench.text.printing import count, shorten

if TYPE_CHECKING:
    from kbbench.bench.parser_comparison import ParserComparison, ParserResult

KIND_COLOURS = {
    "heading": RED,
    "paragraph": BLUE,
    "list_item": "#319795",
    "table": GREEN,
    "caption": ORANGE,
    "figure": "#b7791f",
    "code": "#805ad5",
    "formula": "#b83280",
    "footnote": "#744210",
    "form_field": "#4c51bf",
    "furniture": MUTED,
}
SHOWN_ROWS = 50
SHOWN_CHARACTERS = 90


def ranking(comparison: "ParserComparison") -> Table:
    rows: list[list[Cell]] = [
        [
            result.name,
            result.surviving,
            len(result.lost),
            result.seconds_per_page,
            result.median_seconds_per_page,
            sum(report.blocks.get("heading", 0) for report in result.reports.values()),
            sum(report.blocks.get("table", 0) for report in result.reports.values()),
            sum(report.statuses.count("unread") for report in result.reports.values()),
            len(result.failures),
        ]
        for result in comparison.results.values()
    ]
    evidence = list(next(iter(comparison.results.values())).shares)
    unquoted = sum(not piece.quote for piece in evidence)
    notes = [
        f"Of {count(len(evidence), 'piece')} of gold evidence in PDFs: the mean share found in the body of its page, "
        "and how many are less than half there. A file that fails loses all of its evidence.",
        f"{unquoted:,} name only a page, and survive if it gives any text." * bool(unquoted),
        *(f"Not compared: {reason}" for reason in comparison.not_installed.values()),
    ]
    columns = ["parser", "evidence surviving", "evidence lost", "CPU seconds a page", "in the median file"]
    return Table([*columns, "headings", "tables", "pages unread", "files failed"], rows, " ".join(filter(None, notes)))


@chart
def survival(comparison: "ParserComparison") -> Figure | str:
    points = [(name, r.seconds_per_page, r.surviving) for name, r in comparison.results.items() if r.seconds_per_page]
    if not points:
        return "No parser read a page."
    figure = Figure(figsize=(WIDTH, 3.2))
    axes = figure.add_subplot(title="Gold evidence surviving against cost: up and to the left is better")
    for rank, (name, seconds, surviving) in enumerate(sorted(points, key=lambda point: point[1] or 0)):
        axes.scatter(seconds, surviving, s=60, color=BLUE if name == points[0][0] else MUTED, zorder=3)
        # Neighbours in speed take turns above and below, so that their names do not collide.
        offset = (0, -16 if rank % 2 else 9)
        axes.annotate(name, (seconds or 0, surviving), xytext=offset, textcoords="offset points", ha="center")
    times = [seconds or 0 for _, seconds, _ in points]
    axes.set(xscale="log", xlabel="CPU seconds a page", xlim=(min(times) / 4, max(times) * 4))
    span = max(0.1, *(1.03 - surviving for *_, surviving in points))
    axes.set_ylim(1 - 1.1 * span, 1 + 0.12 * span)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(True)
    return figure


def losses(comparison: "ParserComparison") -> Table:
    results = list(comparison.results.values())
    lost = list(dict.fromkeys(evidence for result in results for evidence in result.lost))
    rows: list[list[Cell]] = [
        [
            evidence.document,
            evidence.page,
            shorten(evidence.quote or "", SHOWN_CHARACTERS),
            *(Styled(kept, f"color:{RED}" * (kept < FOUND)) for kept in (r.shares[evidence] for r in results)),
        ]
        for evidence in lost[:SHOWN_ROWS]
    ]
    said = f"The share that each parser kept, for {len(rows)} of {len(lost):,}. What all lose may be a wrong label."
    return Table(["document", "page", "quote", *comparison.results], rows, said if lost else "No parser lost any.")


def reports(result: "ParserResult") -> Table:
    rows: list[list[Cell]] = [[name, *[None] * 5, Styled(why, f"color:{RED}")] for name, why in result.failures.items()]
    for name, report in sorted(result.reports.items(), key=lambda entry: -len(entry[1].review)):
        figures = report.page_coverage, report.characters, report.heading_depth, report.table_integrity
        rows.append([name, *figures, report.ocr_confidence, "; ".join(map(str, report.review))])
    columns = ["document", "page coverage", "characters", "heading depth", "table integrity", "OCR confidence"]
    said = f"As read by {result.name}: {min(len(rows), SHOWN_ROWS)} of {count(len(rows), 'PDF')}."
    return Table([*columns, "to review"], rows[:SHOWN_ROWS], said)


def page(comparison: "ParserComparison", document_id: str, number: int) -> View:
    """The page as printed, then for each parser its numbered boxes beside its blocks in their tree."""
    data = comparison.dataset.path(document_id).read_bytes()
    here = [e for e in next(iter(comparison.results.values())).shares if (e.document, e.page) == (document_id, number)]
    quotes = join(html("<p>Gold: “{}”</p>", shorten(e.quote, 400)) for e in here if e.quote)
    legend = join(html('<span style="color:{}">■ {}</span> ', colour, kind) for kind, colour in KIND_COLOURS.items())
    title = f"{document_id}, page {number}"
    panels = [_panel(title, _image(data, number, []), quotes + html("<p>{}</p>", legend))]
    lines = [title]
    for name, result in comparison.results.items():
        kept = ", ".join(f"{result.shares[evidence]:.0%}" for evidence in here)
        heading = f"{name}: {kept} of the gold evidence here" if kept else name
        try:
            document = comparison.document(name, document_id)
        except NotFoundError as error:
            panels.append(_panel(heading, note(str(error)), Markup()))
            continue
        blocks = [block for block in document.blocks if number in block.pages]
        marks = [
            Mark(place.box, KIND_COLOURS[block.kind], str(order))
            for order, block in enumerate(blocks, 1)
            for place in block.locators
            if place.page == number and place.box
        ]
        image = _image(data, number, marks) if marks else note("This parser gives no boxes for this page.")
        panels.append(_panel(heading, image, _tree(document, blocks, number)))
        lines += [heading, *(f"  {'  ' * len(b.section_path)}{b.kind}: {_summary(b)}" for b in blocks)]
    return View(join(panels), "\n".join(lines))


def _image(data: bytes, number: int, marks: list[Mark]) -> Markup:
    return picture(png(page_image(data, number, marks, dpi=90)), "image/png", f"Page {number}")


def _panel(heading: str, left: Markup, right: Markup) -> Markup:
    return html(
        '<h4 style="margin:1.2em 0 .4em">{}</h4><div style="display:flex;flex-wrap:wrap;gap:1.2em">'
        '<div style="flex:1 1 20em;min-width:0;outline:1px solid #e2e8f0;align-self:flex-start">{}</div>'
        '<div style="flex:1 1 20em;min-width:0;font-size:.88em">{}</div></div>',
        heading,
        left,
        right,
    )


def _tree(document: Document, blocks: list[Block], number: int) -> Markup:
    body = [block for block in blocks if block.kind != "furniture"]
    status = next((page.status for page in document.pages if page.number == number), "missing")
    inherited = " › ".join(body[0].section_path) if body else ""
    rows = (
        html(
            '<div style="margin:.15em 0 .15em {}em;font-weight:{}"><span style="color:{}">{} {}</span> {}</div>',
            0 if block.kind == "furniture" else len(block.section_path),
            600 if block.kind == "heading" else 400,
            KIND_COLOURS[block.kind],
            order,
            block.kind,
            _summary(block),
        )
        for order, block in enumerate(blocks, 1)
    )
    return note(f"Page status: {status}." + f" Under {inherited}" * bool(inherited)) + join(rows)


def _summary(block: Block) -> str:
    if block.rows:
        return shorten(f"{len(block.rows)} × {len(block.rows[0])}: {' | '.join(block.column_names)}", SHOWN_CHARACTERS)
    return shorten(block.text or block.caption, SHOWN_CHARACTERS)
