"""`kbbench parse`."""

from pathlib import Path

import click

from kbbench.cli.group import json_option, main, print_json


@main.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--parser", default="layout", metavar="NAME")
@click.option("--password", help="For a locked PDF.")
@json_option
def parse(path: Path, parser: str, password: str | None, as_json: bool) -> None:
    """Parse one file and recover its structure."""
    from kbbench.model.formats import File, format_of
    from kbbench.parsers.base import Parser

    document = Parser.build(parser).read(File(path.name, format_of(path.name) or "pdf", path.read_bytes(), password))
    if as_json:
        print_json(document.as_json())
    else:
        click.echo("\n\n".join(block.text for block in document.blocks))
