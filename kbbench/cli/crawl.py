"""`kbbench crawl`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from kbbench.cli.group import echo_text, json_option, main, print_json, split_roles


@main.command()
@click.argument("url")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--allow", multiple=True, metavar="URL", help="A host and path that may be fetched. Default: URL's own.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="URLs to leave out, such as '*/archive/*'.")
@click.option("--depth", type=int, help="The most links between URL and a page.")
@click.option("--max-pages", type=int, help="The most URLs to try.")
@click.option("--delay", type=float, help="Seconds between requests.")
@click.option("--access", metavar="ROLE,ROLE", callback=split_roles, help="The roles that may read the pages.")
@json_option
def crawl(url: str, folder: Path, as_json: bool, **options: Any) -> None:
    """Freeze a web site into a new data set folder.

    URL may also be the YAML file of a source. Exits 1 if some of the site could not be had, having saved the rest.
    """
    from kbbench.sources.freeze import freeze
    from kbbench.sources.resolve import as_source

    frozen = freeze(as_source(url, **{key: value for key, value in options.items() if value != ()}), folder)
    for message in frozen.failures.values():
        echo_text(f"Missing: {message}", err=True)
    if as_json:
        print_json(asdict(frozen))
    else:
        click.echo(f"Saved {frozen.documents:,} documents in {folder}. Add questions to it: see kbbench gold --help.")
    if frozen.failures:
        raise SystemExit(1)
