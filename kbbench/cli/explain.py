"""`kbbench explain`."""

from pathlib import Path

import click

from kbbench.cli.group import main


@main.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("question", required=False)
@click.option("--variant", "variants", multiple=True, help="May be repeated. [default: the baseline and the choice]")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write it, with the pages, here.")
def explain(run: Path, question: str | None, variants: tuple[str, ...], html: Path | None) -> None:
    """Show why a question missed. With no QUESTION id, list the misses and their causes."""
    from kbbench.bench.report import Report
    from kbbench.bench.views.page import page
    from kbbench.display.markup import View
    from kbbench.display.table import Table

    report = Report.load(run)
    views: list[Table | View]
    if question is None:
        views = [*(report.misses(name, limit=None) for name in variants or [None]), report.causes(*variants)]
    else:
        views = [report.explain(question, *variants)]
    click.echo("\n\n".join(map(repr, views)))
    if html:
        html.write_text(page(question or "Misses", "".join(view._repr_html_() for view in views)), "utf-8")
        click.echo(f"\nWrote {html}")
