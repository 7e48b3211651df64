"""`kbbench sync`, `search` and `ask`."""

from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

from kbbench.cli.base_options import base_argument, filter_option, open_base, serving_option, wait_option
from kbbench.cli.group import echo_text, json_option, main, print_json, roles_option, split_roles
from kbbench.text.printing import place

if TYPE_CHECKING:
    from kbbench.model.passage import Passage


@main.command()
@base_argument
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--pipeline", type=click.Path(path_type=Path), help="By default the base's own, or else structural.")
@click.option(
    "--access", metavar="ROLE,ROLE", callback=split_roles, help="Who may read them. Left out, each keeps its list."
)
@click.option("--public", is_flag=True, help="Drop these sources' access lists.")
@click.option("--prefix", help="Put before each document's id, to keep two sources apart.")
@click.option("--dry-run", is_flag=True, help="Show the plan and change nothing.")
@click.option("--rebuild", is_flag=True, help="Write every document and the index anew, from the cache.")
@wait_option
@json_option
def sync(
    folder: Path,
    sources: tuple[str, ...],
    pipeline: Path | None,
    access: tuple[str, ...] | None,
    public: bool,
    prefix: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Make a knowledge base match some sources.

    A SOURCE is a folder, a data set, a file, a URL, or the YAML file of one source. The base's other sources are
    left alone. Exits 1 if a document failed, having synced the rest.
    """
    from kbbench.sources.resolve import as_source

    if access == ():
        # It is what an unset shell variable gives.
        raise click.UsageError("--access names no role. To make these sources public, use --public.")
    if access and public:
        raise click.UsageError("Give either --access or --public.")
    given = [as_source(source, access=() if public else access, prefix=prefix) for source in sources]
    report = open_base(folder, pipeline).sync(given, **options)
    if as_json:
        print_json(report.as_json())
        for name, cause in report.failures.items():
            echo_text(f"Failed: {name}: {cause.removeprefix(f'{name}: ')}", err=True)
    else:
        echo_text(str(report))
    if report.failed:
        raise SystemExit(1)


@main.command()
@base_argument
@click.argument("query")
@roles_option
@filter_option
@click.option("-k", type=click.IntRange(1), help="This many passages, whatever the pipeline's budget.")
@serving_option
@json_option
def search(folder: Path, query: str, pipeline: Path | None, as_json: bool, **options: Any) -> None:
    """Find the passages that best match a query."""
    passages = open_base(folder, pipeline).search(query, **options)
    if as_json:
        print_json({"passages": [passage.model_dump(mode="json") for passage in passages]})
        return
    for number, passage in enumerate(passages, 1):
        echo_text(f"{_citation(number, passage)}\n{indent(passage.text, '    ')}\n")
    if not passages:
        click.echo("No passage was found.")


@main.command()
@base_argument
@click.argument("question")
@roles_option
@filter_option
@serving_option
@json_option
def ask(folder: Path, question: str, pipeline: Path | None, as_json: bool, **options: Any) -> None:
    """Answer a question with checked citations, or say that no answer was found."""
    answer = open_base(folder, pipeline).ask(question, **options)
    if as_json:
        print_json(answer.model_dump(mode="json"))
    else:
        cited = "\n".join(_citation(number, answer.passages[number - 1]) for number in answer.citations)
        echo_text(f"{answer.text}\n\n{cited}".strip())


def _citation(number: int, passage: "Passage") -> str:
    section = f": {' > '.join(passage.section_path)}" if passage.section_path else ""
    return f"[{number}] {place(passage.document, passage.page)}{section}"
