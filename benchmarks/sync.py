"""What a sync costs after a small edit, after an access change, and when nothing has changed.

    python benchmarks/sync.py [--pages 200] [--documents 10000]

Its corpora are generated from a fixed seed, and it starts from an empty cache.
"""

import argparse
import json
import random
import resource
import time
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.sources.folder import Folder
from kbbench.store import using_store

WORDS = (
    "the a of and to in shall may must each any supplier customer pump valve seal invoice warranty period notice "
    "inspect replace deliver report within before after pressure quarter agreement equipment written reasonable"
)
ON_A_FLOWING_PAGE = 8
ON_A_FIXED_PAGE = 6
"""Paragraphs. A page that ends in a break keeps room for the edits."""
EDITS = 3
REPEATS = 5


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS.split(), k=rng.randint(10, 24))).capitalize() + "."


def write_pdf(path: Path, paragraphs: list[str], flowing: bool) -> None:
    """Where the text flows, a longer paragraph moves all that follows it, across pages too."""
    styles, story = getSampleStyleSheet(), []
    for number, text in enumerate(paragraphs):
        if not flowing and number and number % ON_A_FIXED_PAGE == 0:
            story.append(PageBreak())
        if number % 12 == 0:
            story.append(Paragraph(f"{number // 12 + 1} Terms of part {number // 12 + 1}", styles["Heading2"]))
        story.append(Paragraph(text, styles["BodyText"]))
    SimpleDocTemplate(str(path), invariant=True, title="Supply agreement").build(story)


def edits(folder: Path, pages: int, flowing: bool) -> dict[str, object]:
    rng, path, base = random.Random(0), folder / "agreement.pdf", KnowledgeBase(folder / "edited")
    count = pages * (ON_A_FLOWING_PAGE if flowing else ON_A_FIXED_PAGE)
    paragraphs = [" ".join(sentence(rng) for _ in range(5)) for _ in range(count)]
    write_pdf(path, paragraphs, flowing)
    first = base.sync(path)
    embedded = []
    for _ in range(REPEATS):
        for place in rng.sample(range(len(paragraphs)), EDITS):
            paragraphs[place] += f" {sentence(rng)} {sentence(rng)}"
        write_pdf(path, paragraphs, flowing)
        embedded.append(base.sync(path).embedded)
    length = len(base.document(path.name).pages)
    restricted = base.sync(Folder(path=str(path), access=("legal",)))
    return {
        "flowing": flowing,
        "pages": length,
        "chunks": first.chunks,
        "embedded_after_each_edit": embedded,
        "mean_share_embedded": round(mean(embedded) / first.chunks, 4),
        "worst_share_embedded": round(max(embedded) / first.chunks, 4),
        "embedded_after_access_change": restricted.embedded,
        "rows_written_after_access_change": restricted.written,
    }


def no_change(folder: Path, documents: int) -> dict[str, object]:
    rng = random.Random(0)
    for number in range(documents):
        path = folder / "notes" / str(number // 100) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Note {number}\n\n{sentence(rng)}\n")
    seconds, cpu = [], []
    for repeat in range(1 + REPEATS):
        started, spent = time.perf_counter(), time.process_time()
        report = KnowledgeBase(folder / "many").sync(folder / "notes")
        seconds.append(time.perf_counter() - started)
        cpu.append(time.process_time() - spent)
        assert (report.unchanged if repeat else report.added) == documents, report
    return {
        "documents": documents,
        "first_sync_seconds": round(seconds[0], 1),
        "no_change_ms_a_document": round(1000 * median(seconds[1:]) / documents, 3),
        "no_change_cpu_ms_a_document": round(1000 * median(cpu[1:]) / documents, 3),
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200, help="0 leaves this part out")
    parser.add_argument("--documents", type=int, default=10_000, help="0 leaves this part out")
    arguments = parser.parse_args()
    cases = [partial(no_change, documents=arguments.documents)] if arguments.documents else []
    if arguments.pages:
        cases += [partial(edits, pages=arguments.pages, flowing=flowing) for flowing in (False, True)]
    for case in cases:
        with TemporaryDirectory() as scratch, using_store(Path(scratch) / "cache"):
            print(json.dumps(case(Path(scratch))), flush=True)


if __name__ == "__main__":
    main()
