"""Labels and runs in TREC's formats, for trec_eval and its kin. Those judge whole items, so an item is a page."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.pages import raw_document
from kbbench.errors import KbbenchError
from kbbench.intake.files import read_json
from kbbench.model.formats import format_of
from kbbench.model.question import Evidence
from kbbench.writing import write_whole


def export_trec(dataset: Dataset, out: str | Path, run: str | Path | None = None) -> list[Path]:
    """Write `qrels.txt`, and `VARIANT.run` for each variant in a run's folder."""
    files = {"qrels.txt": "".join(qrels(dataset))}
    if run:
        rankings = sorted(Path(run).glob("*/retrieved.jsonl"))
        if not rankings:
            raise KbbenchError(f"{run} has no VARIANT/retrieved.jsonl. Give the --out folder of a run.")
        files |= {f"{path.parent.name}.run": "".join(ranking(dataset, path)) for path in rankings}
    Path(out).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_whole(Path(out, name), content.encode())
    return [Path(out, name) for name in files]


def qrels(dataset: Dataset) -> Iterator[str]:
    for question in dataset.questions:
        for item in dict.fromkeys(_item(e.document, _page(dataset, e)) for e in question.evidence):
            yield f"{_word(question.id)} 0 {item} 1\n"


def ranking(dataset: Dataset, retrieved: Path) -> Iterator[str]:
    """A page that comes back again keeps its rank under a name that nothing matches, so ranks stay those delivered."""
    known = {question.id for question in dataset.questions}
    for row in read_json(retrieved):
        try:
            id, items = row.values["id"], [_item(p["document"], p.get("page")) for p in row.values["passages"]]
        except (KeyError, TypeError):
            raise KbbenchError(f"{retrieved}, line {row.line}: expected an id and passages.") from None
        if id not in known:
            raise KbbenchError(f"{retrieved} has the question '{id}', which is not in {dataset.name}. Is it its run?")
        seen = set()
        for rank, item in enumerate(items, 1):
            # trec_eval orders by score and ignores the rank, and a pipeline's own scores may tie.
            name, score = f"{item}#again{rank}" if item in seen else item, len(items) + 1 - rank
            yield f"{_word(id)} Q0 {name} {rank} {score} {_word(retrieved.parent.name)}\n"
            seen.add(item)


def _page(dataset: Dataset, evidence: Evidence) -> int | None:
    document = dataset.by_id.get(evidence.document)
    if document and format_of(document.path) != "pdf":
        return None
    if document and evidence.quote and not evidence.page:
        return next(iter(raw_document(dataset, document.id).likely_pages(evidence.quote)), None)
    return evidence.page


def _item(document: str, page: int | None) -> str:
    return _word(document) + (f"#{page}" if page else "")


def _word(name: str) -> str:
    """TREC's columns are parted by white space."""
    return quote(name, safe="/:,()=@")
