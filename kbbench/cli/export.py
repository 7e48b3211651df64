"""`kbbench export` and `table`."""

from pathlib import Path
from typing import Any

import click

from kbbench.cli.base_options import base_argument, filter_option, open_base
from kbbench.cli.group import echo_text, json_option, main, print_json, roles_option

schema_option = click.option(
    "--schema", type=click.Path(path_type=Path), help="A JSON Schema of a table's row. Exits 1 if one departs from it."
)


@main.command()
@base_argument
@click.argument("target", metavar="DIR", type=click.Path(path_type=Path))
@roles_option
@filter_option
@schema_option
@json_option
def export(folder: Path, as_json: bool, **options: Any) -> None:
    """Write a folder of plain files for each document that the roles may read."""
    exported = open_base(folder).export(**options)
    if as_json:
        print_json(exported.model_dump())
    else:
        echo_text("\n".join([*exported.violations, f"Documents exported: {len(exported.folders):,}."]))
    if exported.violations:
        raise SystemExit(1)


@main.command()
@base_argument
@click.argument("document")
@click.argument("number", type=click.IntRange(1), default=1)
@click.option("--format", "form", type=click.Choice(["json", "csv", "markdown", "html"]), default="json")
@roles_option
@schema_option
def table(folder: Path, document: str, number: int, form: str, roles: tuple[str, ...], schema: Path | None) -> None:
    """Print one of a document's tables, by default as typed JSON."""
    from kbbench.agent.excerpts import OpenDocument
    from kbbench.kb.row_schema import RowSchema
    from kbbench.model.table import to_csv, to_html, typed_table

    with open_base(folder).reading(roles) as visible:
        opened = OpenDocument(visible, document)
        _, block = opened.exhibit("table", number, page=None)
    typed = typed_table(block, opened.record.language)
    if schema and (violations := RowSchema(schema).violations(typed)):
        echo_text("\n".join(violations), err=True)
        raise SystemExit(1)
    if form == "json":
        print_json(typed.model_dump())
    elif form == "csv":
        click.echo(to_csv(block), nl=False)
    else:
        echo_text(to_html(block) if form == "html" else block.text)
