"""Making a data set's folder: from documents and a spreadsheet, or from FinanceBench's own files."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.questions import read_questions
from kbbench.bench.gold.versions import record_versions
from kbbench.errors import KbbenchError
from kbbench.intake.files import Row, json_lines, read_json
from kbbench.intake.values import at, text
from kbbench.progress import progress
from kbbench.sources.manifest import DOCS, FileNames, list_files, listing_file, read_documents
from kbbench.writing import new_folder

FINANCEBENCH_QUESTIONS = "financebench_open_source.jsonl"
FINANCEBENCH_DOCUMENTS = "financebench_document_information.jsonl"


def start(folder: str | Path, documents: str | Path, questions: str | Path | None = None) -> Dataset:
    """A new data set with copies of a folder's documents and of a file of questions."""
    folder, documents = Path(folder), Path(documents)
    files = list_files(documents)
    if not files:
        raise KbbenchError(f"{documents} holds no PDF, HTML, Markdown, text or DOCX file.")
    if questions:
        read_questions(questions)  # An error should name the user's file, not its copy.
    # Documents that come from another data set keep their access lists, or they would become public.
    listing = listing_file(documents.resolve().parent) if documents.resolve().name == DOCS else None
    listed = read_documents(documents, listing) if listing else ()
    with _new_set(folder, {"name": folder.resolve().name}) as draft:
        _copy(documents, files, draft / "docs")
        if listed:
            records = [document.model_dump(exclude_defaults=True) for document in listed]
            (draft / "documents.jsonl").write_bytes(json_lines(records))
        if questions:
            shutil.copyfile(questions, draft / f"questions{Path(questions).suffix.lower()}")
    return Dataset.load(folder, unfinished=True)


def import_financebench(folder: str | Path, source: str | Path, pdfs: str | Path | None = None) -> Dataset:
    """A data set of the filings that FinanceBench's questions name. `source` is its repository or `data` folder."""
    source = Path(source)
    source = source.parent if source.is_file() else source
    data = source / "data" if (source / "data" / FINANCEBENCH_QUESTIONS).is_file() else source
    if not (data / FINANCEBENCH_QUESTIONS).is_file():
        raise KbbenchError(f"There is no {FINANCEBENCH_QUESTIONS} in {source}.")
    places = [Path(pdfs)] if pdfs else [data.parent / "pdfs", data / "pdfs", data.parent / "docs"]
    filings = next((place for place in places if place.is_dir()), None)
    if filings is None:
        raise KbbenchError(f"There is no folder {places[0]}. Give the folder of the filings with --pdfs.")
    questions = [_question(data / FINANCEBENCH_QUESTIONS, row) for row in read_json(data / FINANCEBENCH_QUESTIONS)]
    file_names = FileNames(list_files(filings))
    paths = {e["document"]: file_names.resolve(e["document"]) for question in questions for e in question["evidence"]}
    if missing := sorted(
        id for id, path in paths.items() if not (filings / path).is_file() or ".." in Path(path).parts
    ):
        raise KbbenchError(f"{filings} lacks {len(missing)} of the filings, such as {missing[0]}. Add them.")
    facts = {}
    for row in read_json(data / FINANCEBENCH_DOCUMENTS) if (data / FINANCEBENCH_DOCUMENTS).is_file() else ():
        with _financebench_row(data / FINANCEBENCH_DOCUMENTS, row) as given:
            kept = {"company": given["company"], "type": given["doc_type"], "period": given["doc_period"]}
            facts[f"{text(given['doc_name'])}.pdf"] = kept
    about = {
        "name": "financebench",
        "description": "Analysts' questions over company filings.",
        "licence": "See the FinanceBench repository.",
        "labelled_by": "The FinanceBench authors (Patronus AI)",
    }
    with _new_set(Path(folder), about) as draft:
        _copy(filings, list(paths.values()), draft / "docs")
        listing = [{"id": id, "path": path, "metadata": facts.get(id, {})} for id, path in sorted(paths.items())]
        (draft / "documents.jsonl").write_bytes(json_lines(listing))
        (draft / "questions.jsonl").write_bytes(json_lines(questions))
    return Dataset.load(folder)


def _question(path: Path, row: Row) -> dict[str, Any]:
    with _financebench_row(path, row) as given:
        evidence = [
            {
                "document": f"{text(piece.get('doc_name') or piece.get('evidence_doc_name') or given['doc_name'])}.pdf",
                "page": int(piece["evidence_page_num"]) + 1,  # FinanceBench counts pages from 0.
                "quote": piece["evidence_text"],
            }
            for piece in given["evidence"]
        ]
        return {
            "id": given["financebench_id"],
            "question": given["question"],
            "answer": given["answer"],
            "tags": [given["question_type"]] if given.get("question_type") else [],
            "evidence": evidence,
        }


@contextmanager
def _financebench_row(path: Path, row: Row) -> Iterator[Any]:
    with at(f"{path}, line {row.line}"):
        try:
            yield row.values
        except (KeyError, TypeError, AttributeError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else "a value has the wrong type"
            raise ValueError(f"{cause}. Use the file as FinanceBench publishes it.") from None


def _copy(source: Path, files: list[str], target: Path) -> None:
    with progress("Copying documents", len(files)) as advance:
        for name in files:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target / name)
            advance(1)


@contextmanager
def _new_set(folder: Path, about: Mapping[str, str]) -> Iterator[Path]:
    """A folder to fill, which takes its place only once it loads as a data set."""
    with new_folder(folder) as draft:
        blank = dict.fromkeys(("name", "description", "licence", "labelled_by"), "")
        (draft / "dataset.yaml").write_text(yaml.safe_dump({**blank, **about}, sort_keys=False), "utf-8")
        yield draft
        record_versions(Dataset.load(draft, unfinished=True))
