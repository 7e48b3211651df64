"""How well the default parser recovers the cells of tables, against labelled grids.

    python benchmarks/table_structure.py FOLDER [--set parser.table_model=MODEL]

FOLDER holds PDFs and `expected.jsonl`, with one {"file", "tables": [{"rows": [[...]]}]} a line. The measure is
that of the ICDAR 2013 table competition: F1 over pairs of neighbouring filled cells, averaged over files.
Every third file by name is reported apart, as `held_out`: rules are not to be developed on those.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

from kbbench.model.formats import File
from kbbench.pipeline import Pipeline, parse_override
from kbbench.progress import progress

Grid = Sequence[Sequence[str]]


def comparable(cell: str) -> str:
    """Letters and digits, and the signs and points that change a number."""
    text = re.sub(r"\s", "", unicodedata.normalize("NFKC", cell).casefold()).translate(
        str.maketrans("‐‑‒–—―−", "-" * 7)
    )
    return re.sub(r"(?![-(]\d|(?<=\d)\.\d)[\W_]", "", text)


def relations(grids: Iterable[Grid]) -> Counter[tuple[int, str, str]]:
    found: Counter[tuple[int, str, str]] = Counter()
    for grid in grids:
        for axis, lines in enumerate((grid, list(zip(*grid, strict=True)))):
            for line in lines:
                found.update((axis, a, b) for a, b in pairwise(filter(None, map(comparable, line))) if a != b)
    return found


def score(path: Path, labelled: Iterable[Grid], pipeline: Pipeline) -> float:
    document = pipeline.parser.read(File(path.name, "pdf", path.read_bytes()))
    if pipeline.structure:
        document = pipeline.structure.recover(document)
    found, wanted = relations(block.rows for block in document.blocks if block.rows), relations(labelled)
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a pipeline option")
    arguments = parser.parse_args()
    pipeline = Pipeline.default().with_overrides(dict(map(parse_override, arguments.set)))
    lines = (arguments.folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    cases = sorted((json.loads(line) for line in lines if line.strip()), key=lambda case: case["file"])
    scores = []
    with progress("Files", len(cases)) as advance:
        for case in cases:
            scores.append(score(arguments.folder / case["file"], (table["rows"] for table in case["tables"]), pipeline))
            advance(1)
    parts = {"all": scores, "development": scores[::3] + scores[1::3], "held_out": scores[2::3]}
    print(json.dumps({name: {"files": len(part), "f1": round(mean(part), 3)} for name, part in parts.items() if part}))


if __name__ == "__main__":
    main()
