"""Heading trees scored against PDFs' own bookmarks, which are hidden from structure recovery.

    python benchmarks/heading_trees.py FOLDER... [--parser NAME] [--off OPTION]

Bookmarks often leave out a document's deepest headings, so those below the bookmarks' depth are not scored.
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import click

from kbbench.errors import ParseError
from kbbench.model.document import Document
from kbbench.model.formats import File
from kbbench.parsers.base import Parser
from kbbench.pdf_file import open_pdf
from kbbench.structure.base import Structure
from kbbench.structure.outline import unnumbered

FEWEST_BOOKMARKS = 10
BARE_LABEL = re.compile(r"(?i)chapter \w+")
"""A step of its own in a section path, which bookmarks write as part of the title."""


def edges(outline: Iterable[tuple[str, int]], title: str, deepest: int) -> Counter[tuple[str, str]]:
    """Each heading with its parent. The document's title is no one's parent, since only some outlines list it."""
    found: Counter[tuple[str, str]] = Counter()
    above: list[tuple[str, int]] = []
    for text, level in outline:
        above = [entry for entry in above if entry[1] < level]
        if (name := unnumbered(text)) != unnumbered(title) and not BARE_LABEL.fullmatch(text):
            if len(above) < deepest:
                found[name, above[-1][0] if above else ""] += 1
            above.append((name, level))
    return found


def score(parsed: Document, bookmarks: list[tuple[str, int]], structure: Structure) -> tuple[float, float]:
    """The share of the bookmarks that were found as headings, and the F1 of parent and child pairs."""
    document = structure.recover(parsed.model_copy(update={"bookmarks": ()}))
    headings = [(block.text, block.level or 1) for block in document.blocks if block.kind == "heading"]
    deepest = max(level for _, level in bookmarks)
    found, wanted = edges(headings, document.title, deepest), edges(bookmarks, document.title, deepest)
    names, wanted_names = (Counter(unnumbered(text) for text, _ in outline) for outline in (headings, bookmarks))
    return (names & wanted_names).total() / len(bookmarks), 2 * (found & wanted).total() / (found + wanted).total()


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--parser", default="layout")
@click.option("--off", multiple=True, help="A step of the `sections` stage to switch off.")
def main(folders: tuple[Path, ...], parser: str, off: tuple[str, ...]) -> None:
    structure = Structure.build({"use": "sections", **dict.fromkeys(off, False)})
    scores = []
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() == ".pdf"):
        file = File(path.name, "pdf", path.read_bytes())
        try:
            with open_pdf(file.data) as pdf:
                bookmarks = [(mark.get_title(), mark.level + 1) for mark in pdf.get_toc()]
        except ParseError as error:
            click.echo(f"{path.name}: skipped, {error}", err=True)
            continue
        if len(bookmarks) >= FEWEST_BOOKMARKS:
            scores.append(score(Parser.build(parser).read(file), bookmarks, structure))
            click.echo("{:50.50} found {:.2f}  tree F1 {:.2f}".format(path.name, *scores[-1]))
    if not scores:
        raise click.ClickException(f"No PDF there has {FEWEST_BOOKMARKS} bookmarks.")
    found, tree = map(mean, zip(*scores, strict=True))
    click.echo(f"{f'Mean of {len(scores)}':50} found {found:.2f}  tree F1 {tree:.2f}")


if __name__ == "__main__":
    main()
