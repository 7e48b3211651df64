"""`kbbench parse`."""

from pathlib import Path

import click

from kbbench.cli.group import echo_text, json_option, main, print_json


@main.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--parser", metavar="NAME", help="Another parser than the pipeline's.")
@click.option("--pipeline", "pipeline_file", type=click.Path(path_type=Path), help="By default, `structural`.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="For example, parser.ocr=false.")
@click.option("--password", help="For a locked PDF.")
@json_option
def parse(
    path: Path,
    parser: str | None,
    pipeline_file: Path | None,
    settings: tuple[str, ...],
    password: str | None,
    as_json: bool,
) -> None:
    """Parse one file and recover its structure.

    Prints its body as Markdown, and an extraction report on standard error.
    """
    from kbbench.kb.markdown import to_markdown
    from kbbench.kb.reading import read_document
    from kbbench.pipeline import Pipeline, parse_override
    from kbbench.structure.report import extraction_report

    pipeline = Pipeline.load(pipeline_file) if pipeline_file else Pipeline.default()
    overrides = ({"parser": {"use": parser}} if parser else {}) | dict(map(parse_override, settings))
    document = read_document(path, pipeline.with_overrides(overrides), password)
    if as_json:
        print_json(document.as_json())
        return
    echo_text(to_markdown(document))
    click.echo(extraction_report(document), err=True)
