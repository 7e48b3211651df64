"""`kbbench gold`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbbench.cli.group import json_option, main, print_json, roles_option
from kbbench.text.printing import count, place

if TYPE_CHECKING:
    from kbbench.bench.dataset import Dataset
    from kbbench.model.question import Question

LABELS_ARE_WRONG = 1
_path = click.Path(path_type=Path)
_folder = click.Path(exists=True, file_okay=False, path_type=Path)
_dataset_argument = click.argument("folder", metavar="DATASET", type=_folder)
_ocr_option = click.option("--ocr/--no-ocr", default=True, help="Read scanned pages, which is slow the first time.")


@main.group()
def gold() -> None:
    """Make, check and exchange gold sets."""


@gold.command()
@click.argument("folder", type=_path)
@click.option("--documents", type=_folder, required=True, help="A folder of documents to copy.")
@click.option("--questions", type=_path, help="A CSV, XLSX, JSONL or YAML file to copy.")
def init(folder: Path, documents: Path, questions: Path | None) -> None:
    """Start a data set from a folder of documents and a spreadsheet of questions."""
    from kbbench.bench.gold.starting import start

    _announce(start(folder, documents, questions), folder)


@gold.command("import-financebench")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=_path)
@click.option("--pdfs", type=_folder, help="Where the filings are, if not in the repository's pdfs folder.")
def import_financebench(source: Path, folder: Path, pdfs: Path | None) -> None:
    """Make a data set from FinanceBench's repository, or from the folder of its JSONL files."""
    from kbbench.bench.gold.starting import import_financebench

    _announce(import_financebench(folder, source, pdfs), folder)


@gold.command()
@_dataset_argument
@click.option("--fix", is_flag=True, help="Correct each page that the document leaves in no doubt.")
@click.option("--record", is_flag=True, help="If all is well, note the documents' versions, to see labels go stale.")
@_ocr_option
@json_option
@click.pass_context
def check(context: click.Context, folder: Path, fix: bool, record: bool, ocr: bool, as_json: bool) -> None:
    """Check every label against its document. Exits 1 if one is wrong or stale."""
    from kbbench.bench.gold.check import check, with_fixes
    from kbbench.bench.gold.versions import record_versions

    dataset = _load(folder)
    if not dataset.questions:
        raise click.UsageError(f"{folder} has no questions to check. Add some, or run: kbbench gold draft")
    findings = check(dataset, ocr)
    if fix and (fixed := with_fixes(dataset, findings)):
        dataset = _save(dataset, fixed, "Corrected, or tagged for review,")
        findings = check(dataset, ocr)
    if record and findings.passed:
        record_versions(dataset)
    if as_json:
        listed = [{"severity": each.severity, **each.model_dump(exclude_none=True)} for each in findings.findings]
        print_json({"passed": findings.passed, "questions": findings.questions, "findings": listed})
    else:
        click.echo(findings)
        if any(finding.fix for finding in findings.findings):
            click.echo("Run this again with --fix to correct the pages that are beyond doubt.", err=True)
    context.exit(0 if findings.passed else LABELS_ARE_WRONG)


@gold.command()
@_dataset_argument
@click.option("--accept", is_flag=True, help="Save each proposal that clearly leads, tagged as unreviewed.")
@_ocr_option
@json_option
def locate(folder: Path, accept: bool, ocr: bool, as_json: bool) -> None:
    """Propose a page and quote for each question that has an answer but no evidence."""
    from kbbench.bench.gold.locate import Finder, needs_locating
    from kbbench.bench.gold.wording import excerpt
    from kbbench.progress import progress

    dataset = _load(folder)
    questions = [question for question in dataset.questions if needs_locating(question)]
    finder, completed = Finder(dataset, questions, ocr), []
    with progress("Locating answers", len(questions)) as advance:
        for question in questions:
            proposals = finder.propose(question)
            if accept and (whole := finder.completed(question)):
                completed.append(whole)
            if as_json:
                listed = [{**each.evidence.model_dump(), "answer_share": each.answer_share} for each in proposals]
                print_json({"id": question.id, "proposals": listed})
            else:
                click.echo(excerpt(f"{question.id}: {question.question} -> {question.answer or ''}", 200))
                for each in proposals:
                    where = place(each.evidence.document, each.evidence.page)
                    click.echo(
                        f'  {each.answer_share:4.0%} {excerpt(where, 300)}: "{excerpt(each.evidence.quote or "")}"'
                    )
            advance(1)
    if completed:
        _save(dataset, completed, "Labelled, and tagged as unreviewed,")
    if not questions:
        click.echo("No question lacks its evidence.", err=True)
    elif left := len(questions) - len(completed):
        other = "" if accept else ", or take the best with --accept"
        click.echo(
            f"Still without evidence: {left}. Choose on the page in notebooks/gold_review.ipynb{other}.", err=True
        )


@gold.command()
@_dataset_argument
@click.option("--url", required=True, help="An OpenAI-compatible endpoint, to which pages' text is sent.")
@click.option("--model", required=True)
@click.option("--key-variable", metavar="NAME", help="The environment variable that holds the endpoint's key.")
@click.option("--count", "wanted", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Chooses the pages.")
@click.option("--accept", is_flag=True, help="Add the drafts to the set at once, as unreviewed.")
@roles_option
def draft(
    folder: Path,
    url: str,
    model: str,
    key_variable: str | None,
    wanted: int,
    seed: int,
    accept: bool,
    roles: tuple[str, ...],
) -> None:
    """Have a language model write candidate questions, each with a verified quote, into drafts.jsonl."""

    from kbbench.bench.gold.check import UNREVIEWED
    from kbbench.bench.gold.draft import DRAFTS, draft, read_drafts, write_drafts
    from kbbench.endpoint import Endpoint
    from kbbench.errors import KbbenchError
    from kbbench.validation import validated

    dataset = _load(folder)
    endpoint = validated(Endpoint, {"url": url, "model": model, "key_variable": key_variable})
    drafts = draft(dataset, endpoint, wanted, seed, roles)
    for reason, number in drafts.discarded.items():
        click.echo(f"Discarded {number}: {reason}.", err=True)
    if not drafts.questions:
        raise KbbenchError(f"The model '{model}' wrote no usable question. Try a stronger one.")
    if accept:
        _save(dataset, [q.model_copy(update={"tags": (*q.tags, UNREVIEWED)}) for q in drafts.questions], "Added")
        write_drafts(folder, [question for question in read_drafts(folder) if question not in drafts.questions])
    else:
        written = count(len(drafts.questions), "model-labelled question")
        click.echo(f"Wrote {written} to {folder / DRAFTS}. Accept or drop each in notebooks/gold_review.ipynb.")


@gold.command()
@_dataset_argument
@click.argument("file", type=_path)
def export(folder: Path, file: Path) -> None:
    """Write the questions to a new XLSX, CSV, YAML or JSONL file."""
    from kbbench.bench.gold.saving import export

    export(_load(folder), file)
    click.echo(file)


@gold.command()
@_dataset_argument
@click.option("--run", type=_folder, help="A run's folder, whose variants' rankings are written too.")
@click.option("--out", type=_path, default="trec", show_default=True)
def trec(folder: Path, run: Path | None, out: Path) -> None:
    """Write the labels as TREC qrels, and a run's rankings as TREC runs, by page."""
    from kbbench.bench.dataset import Dataset
    from kbbench.bench.gold.trec import export_trec

    click.echo("\n".join(map(str, export_trec(Dataset.load(folder), out, run))))


def _load(folder: Path) -> "Dataset":
    from kbbench.bench.dataset import Dataset

    return Dataset.load(folder, unfinished=True)


def _save(dataset: "Dataset", questions: list["Question"], done: str) -> "Dataset":
    from kbbench.bench.gold.saving import ORIGINALS, save
    from kbbench.bench.gold.versions import record_versions

    saved, before = save(dataset, questions), dataset.questions_file
    labelled = {evidence for question in dataset.questions for evidence in question.evidence}
    record_versions(saved, {evidence for question in questions for evidence in question.evidence} - labelled)
    click.echo(f"{done} {count(len(questions), 'question')} in {saved.questions_file}.", err=True)
    if before and before != saved.questions_file:
        click.echo(f"{before.name} is kept as it was in {saved.folder / ORIGINALS}.", err=True)
    return saved


def _announce(dataset: "Dataset", folder: Path) -> None:

    contents = f"{count(len(dataset.documents), 'document')} and {count(len(dataset.questions), 'question')}"
    click.echo(f"{folder} has {contents}. Next: kbbench gold {'check' if dataset.questions else 'draft'} {folder}")
