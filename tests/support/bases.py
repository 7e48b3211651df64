"""Small corpora, and ways to look inside a knowledge base."""

import inspect
import io
import re
import sys
from contextlib import contextmanager

from click.testing import CliRunner
from reportlab.graphics.shapes import Circle, Drawing, Rect
from reportlab.lib import colors
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from kbbench.cli import main
from kbbench.kb.indexing import Indexing
from kbbench.pipeline import Pipeline
from kbbench.sources.files import Files

TRAVEL = {
    "Meals": "The meal allowance abroad is sixty euros for each full day.",
    "Flights": "Business class is allowed on flights longer than nine hours.",
    "Hotels": "A hotel above the nightly cap needs the approval of a director.",
}
PUMP = {
    "Pressure": "The pump housing withstands a pressure of sixteen bar.",
    "Seals": "Replace the shaft seals after four thousand running hours.",
}
PAY = {"Bonus": "The bonus pool is four percent of operating profit."}
RATES = [["Grade", "Salary", "Bonus"], ["Fitter", "31,500", "2.5%"], ["Engineer", "48,250", "4.0%"]]
EVERYONE = ("staff", "hr", "board")


def small_pipeline(index="embedded"):
    """Each section is a passage by itself."""
    chunker = {"use": "parent_child", "parent_size": 32}
    return Pipeline.default().with_overrides({"index": index, "chunker": chunker, "runner.workers": 2})


def write(path, sections, title=None):
    """A Markdown file with one paragraph under each heading."""
    path.parent.mkdir(parents=True, exist_ok=True)
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    path.write_text(f"# {title or 'Handbook'}\n{body}")
    return path


def pdf(*pages):
    """Each page is a list of headings (`# `), paragraphs, tables (lists of rows) and `FIGURE`s."""
    styles, story = getSampleStyleSheet(), []
    for page in pages:
        for item in page:
            if item == "FIGURE":
                story += [figure := Drawing(240, 140), Spacer(1, 6)]
                figure.add(Rect(0, 0, 240, 140, fillColor=colors.lightblue))
                for x in range(30, 220, 20):
                    figure.add(Circle(x, 70, 30, fillColor=colors.red))
            elif isinstance(item, list):
                style = [("GRID", (0, 0), (-1, -1), 0.5, colors.black), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
                story += [Spacer(1, 8), Table(item, style=style, repeatRows=1), Spacer(1, 8)]
            else:
                story.append(Paragraph(item.removeprefix("# "), styles["Heading1" if item[0] == "#" else "BodyText"]))
        story.append(PageBreak())
    SimpleDocTemplate(buffer := io.BytesIO(), invariant=True).build(story[:-1])
    return buffer.getvalue()


def report_pdf():
    """Two pages, with a table on the first and a figure on the second."""
    return pdf(
        ["# Salaries", "Salaries are reviewed every April under the code QX-7741.", "Table 1. Pay by grade", RATES],
        ["# Bonus", PAY["Bonus"], "FIGURE", "Figure 1. The three bonus tiers"],
    )


def files(root, **described):
    """Every file in a folder. `pay={"access": ["hr"]}` describes the one whose stem is `pay`."""
    listed = [{"id": path.name, **described.get(path.stem, {})} for path in sorted(root.iterdir())]
    return Files(root=root, documents=listed)


def counts(report):
    """Those that are not zero."""
    named = {name: getattr(report, name) for name in ("added", "changed", "unchanged", "removed", "failed")}
    return {name: count for name, count in named.items() if count}


def work(report):
    return report.parsed, report.embedded, report.written


def found(base, query, roles=(), **options):
    """The documents of all the passages that a search can give."""
    return {passage.document for passage in base.ranking(query, roles, **options)}


def text_of(base, document, roles=EVERYONE):
    return "\n".join(block.text for block in base.document(document, roles).blocks)


@contextmanager
def collection_of(base):
    with base.reading() as visible:
        yield Indexing(base.folder, visible.catalog).require_current().collection


def rows(base):
    with collection_of(base) as collection:
        return set(collection.ids())


def files_holding(needle, *folders):
    needle = needle if isinstance(needle, bytes) else needle.encode()
    return [path for folder in folders for path in folder.rglob("*") if path.is_file() and needle in path.read_bytes()]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def interrupt(at):
    """Ctrl-C as this thread makes its call number `at` into the code that writes. Gives the calls made so far."""
    writes = re.compile(r"kbbench/(kb/(sync|catalog|indexing|publisher)\.py|indexes/(?!terms))")
    calls = []

    def trace(frame, _event, _argument):
        code = frame.f_code
        # A generator is also entered as it is discarded, where Python would only print the exception.
        if writes.search(code.co_filename) and not code.co_flags & inspect.CO_GENERATOR:
            calls.append(code.co_name)
            if len(calls) == at:
                raise KeyboardInterrupt

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        yield calls
    finally:
        sys.settrace(earlier)
