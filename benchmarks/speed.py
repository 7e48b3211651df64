"""kbbench's speed beside that of the stacks a user would otherwise write, as ratios of wall-clock time.

    python benchmarks/speed.py DATASET [--only PART ...]

DATASET is a data set of PDFs, of 1,000 pages or more. Run it on an idle machine with the models already downloaded.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from kbbench.bench.dataset import Dataset
from kbbench.chunkers.base import ChunkContext
from kbbench.embedders.base import Embedder
from kbbench.embedders.export import load_model
from kbbench.kb.reading import read_document
from kbbench.pipeline import Pipeline
from kbbench.resources import shipped

PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
KBBENCH = [sys.executable, "-m", "kbbench"]
CONFIGS = shipped("configs")
EMBEDDED_CHUNKS = 400
SWEEP_SIZES = (400, 600, 800)
SWEEP_SETTINGS = [{"mode": "dense"}, {"mode": "keyword"}, {"mode": "hybrid"}, {"dense_weight": 0.25}]
SWEEP_EVERY = 4
"""The sweep takes every fourth document, since its peer ingests them once for each variant."""
Comparison = tuple[str, float, float]
"""What was timed, then the seconds that the peer and kbbench took."""


def seconds(command: list[str], scratch: Path, *arguments: object) -> float:
    """One whole process, with its cache and MLflow's database in `scratch`."""
    scratch.mkdir(exist_ok=True)
    environment = {**os.environ, "KBBENCH_CACHE": str(scratch / "cache")}
    start = time.perf_counter()
    subprocess.run(
        [*command, *map(str, arguments)], cwd=scratch, env=environment, check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - start


def ingest(data: Dataset, scratch: Path) -> Iterator[Comparison]:
    ours = seconds(KBBENCH, scratch, "sync", "kb", data.folder / "docs")
    for peer in ("plain", "llamaindex"):
        yield f"Cold ingest, against {peer}", seconds(PEERS, scratch, peer, data.folder / "docs"), ours


def embedding(data: Dataset, scratch: Path) -> Iterator[Comparison]:
    """Both sides are loaded and warm, so neither loading nor the one-time export is counted."""
    pipeline, texts = Pipeline.default(), []
    context = ChunkContext(pipeline.embedder.tokens(), pipeline.embedder.limit(), lambda _: np.zeros(0, np.float32))
    for document in data.documents[::SWEEP_EVERY]:
        parsed = read_document(data.path(document.id), pipeline)
        texts += [chunk.indexed for chunk in pipeline.chunker.chunk(parsed, context).chunks]
    texts = texts[:: max(1, len(texts) // EMBEDDED_CHUNKS)][:EMBEDDED_CHUNKS]
    for name, prompt in (("sentence-transformers/all-MiniLM-L6-v2", ""), ("intfloat/e5-small-v2", "passage: ")):
        embedder, model = Embedder.build({"use": "local", "model": name}), load_model(name, None)
        embedder.encode(texts[:4], "passage")
        model.encode(texts[:4])
        start = time.perf_counter()
        wanted = model.encode(texts, prompt=prompt, normalize_embeddings=True)
        middle = time.perf_counter()
        vectors = embedder.encode(texts, "passage")
        end = time.perf_counter()
        cosine = np.mean(np.sum(vectors * wanted, axis=1) / np.linalg.norm(vectors, axis=1))
        yield f"Embedding {len(texts)} chunks with {name} (mean cosine {cosine:.4f})", middle - start, end - middle


def sweep(data: Dataset, scratch: Path) -> Iterator[Comparison]:
    """The peer's four settings cost the same, so it is run once for each chunker and that time counted four times."""
    part, kept = scratch / "part", {document.id for document in data.documents[::SWEEP_EVERY]}
    for document in kept:
        (part / "docs" / document).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data.path(document), part / "docs" / document)
    shutil.copyfile(data.folder / "dataset.yaml", part / "dataset.yaml")
    questions = [q for q in data.questions if q.evidence and all(each.document in kept for each in q.evidence)]
    (part / "questions.jsonl").write_text("".join(f"{q.model_dump_json(exclude_defaults=True)}\n" for q in questions))
    grid = {
        "chunker": {str(size): {"use": "recursive", "size": size, "overlap": 0} for size in SWEEP_SIZES},
        "retriever": {str(number): {"use": "flat", **options} for number, options in enumerate(SWEEP_SETTINGS)},
    }
    variants = {"swept": {"pipeline": str(CONFIGS / "pipelines" / "structural.yaml"), "grid": grid}}
    (scratch / "sweep.yaml").write_text(yaml.safe_dump({"dataset": "part", "notebook": "sweep", "variants": variants}))
    ours = seconds(KBBENCH, scratch, "run", "sweep.yaml")
    alone = (
        seconds(PEERS, scratch, "plain", part / "docs", "--size", size, "--questions", part / "questions.jsonl")
        for size in SWEEP_SIZES
    )
    yield f"A sweep of 3 by 4 on {len(kept)} documents", len(SWEEP_SETTINGS) * sum(alone), ours


def rerun(data: Dataset, scratch: Path) -> Iterator[Comparison]:
    run = ["run", CONFIGS / "compare.yaml", "--dataset", data.folder, "--no-answers", "--out"]
    cold = seconds(KBBENCH, scratch, *run, "first")
    again = seconds(KBBENCH, scratch, *run, "second") + seconds(
        KBBENCH, scratch, "gate", "second", "--baseline", "first"
    )
    yield "An unchanged run and gate, against the cold run", cold, again


PARTS: dict[str, Callable[[Dataset, Path], Iterator[Comparison]]] = {
    part.__name__: part for part in (ingest, embedding, sweep, rerun)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    given = parser.parse_args()
    data = Dataset.load(given.dataset.absolute())
    with TemporaryDirectory() as scratch:
        print(json.dumps({"--help": round(median(seconds(KBBENCH, Path(scratch), "--help") for _ in range(5)), 3)}))
        for name in given.only:
            for work, peer, ours in PARTS[name](data, Path(scratch) / name):
                row = {
                    "work": work,
                    "peer_s": round(peer, 1),
                    "kbbench_s": round(ours, 1),
                    "ratio": round(peer / ours, 1),
                }
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
