"""What a sync costs after a small edit, after an access change, and when nothing has changed.

    python benchmarks/sync.py [--pages 200] [--documents 10000]

Its corpora are generated from a fixed seed, and it starts from an empty cache.
"""

import argparse
import json
import random
import resource
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.sources.folder import Folder
from kbbench.store import using_store

WORDS = (
    "the a of and to in shall may must each any supplier customer pump valve seal invoice warranty period notice "
    "inspect replace deliver report within before after pressure quarter agreement equipment written reasonable"
)
PARAGRAPHS_ON_A_PAGE = 9
EDITS = 3
REPEATS = 5


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS.split(), k=rng.randint(10, 24))).capitalize() + "."


def write_pdf(path: Path, paragraphs: list[str]) -> None:
    """The text flows, so a longer paragraph moves all that follows it, across pages too."""
    styles, story = getSampleStyleSheet(), []
    for number, text in enumerate(paragraphs):
        if number % 12 == 0:
            story.append(Paragraph(f"{number // 12 + 1} Terms of part {number // 12 + 1}", styles["Heading2"]))
        story.append(Paragraph(text, styles["BodyText"]))
    SimpleDocTemplate(str(path), invariant=True, title="Supply agreement").build(story)


def edits(folder: Path, pages: int) -> dict[str, object]:
    rng, path, base = random.Random(0), folder / "agreement.pdf", KnowledgeBase(folder / "edited")
    paragraphs = [" ".join(sentence(rng) for _ in range(5)) for _ in range(pages * PARAGRAPHS_ON_A_PAGE)]
    write_pdf(path, paragraphs)
    first = base.sync(path)
    embedded = []
    for _ in range(REPEATS):
        for place in rng.sample(range(len(paragraphs)), EDITS):
            paragraphs[place] += f" {sentence(rng)} {sentence(rng)}"
        write_pdf(path, paragraphs)
        embedded.append(base.sync(path).embedded)
    length = len(base.document(path.name).pages)
    restricted = base.sync(Folder(path=str(path), access=("legal",)))
    return {
        "pages": length,
        "chunks": first.chunks,
        "embedded_after_each_edit": embedded,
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
    with TemporaryDirectory() as scratch, using_store(Path(scratch) / "cache"):
        for measure, size in ((no_change, arguments.documents), (edits, arguments.pages)):
            if size:
                print(json.dumps(measure(Path(scratch), size), indent=2))


if __name__ == "__main__":
    main()
