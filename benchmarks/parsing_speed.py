"""Pages per CPU second of the default parser with structure recovery, against plain pypdf.

    python benchmarks/parsing_speed.py FOLDER [--every N] [--no-ocr]

Both read each PDF below FOLDER in this process, with no cache, taking turns file by file.
"""

import argparse
import io
import json
import time
from collections import Counter
from pathlib import Path

from pypdf import PdfReader

from kbbench.model.formats import File
from kbbench.pipeline import Pipeline
from kbbench.progress import progress


def measure(paths: list[Path], pipeline: Pipeline) -> dict[str, object]:
    assert pipeline.structure is not None
    seconds = dict.fromkeys(("pypdf", "parse", "structure"), 0.0)
    lanes: Counter[str] = Counter()
    with progress("Files", len(paths)) as advance:
        for path in paths:
            data = path.read_bytes()
            start = time.process_time()
            for page in PdfReader(io.BytesIO(data)).pages:
                page.extract_text()
            extracted = time.process_time()
            document = pipeline.parser.read(File(path.name, "pdf", data))
            parsed = time.process_time()
            pipeline.structure.recover(document)
            seconds["pypdf"] += extracted - start
            seconds["parse"] += parsed - extracted
            seconds["structure"] += time.process_time() - parsed
            lanes.update(page.lane for page in document.pages)
            advance(1)
    ours = seconds["parse"] + seconds["structure"]
    return {
        "files": len(paths),
        "pages": lanes.total(),
        "lanes": dict(lanes),
        "cpu_seconds": {name: round(value, 1) for name, value in seconds.items()},
        "pages_per_cpu_second": {
            "pypdf": round(lanes.total() / seconds["pypdf"], 1),
            "kbbench": round(lanes.total() / ours, 1),
        },
        "ratio": round(seconds["pypdf"] / ours, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--no-ocr", action="store_true", help="leave scanned pages unread, as pypdf does")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.pdf"))[:: arguments.every]
    if not paths:
        parser.error(f"there is no PDF below {arguments.folder}")
    print(json.dumps(measure(paths, Pipeline.default().with_overrides({"parser.ocr": not arguments.no_ocr}))))


if __name__ == "__main__":
    main()
