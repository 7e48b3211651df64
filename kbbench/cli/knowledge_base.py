"""`kbbench sync`, `search` and `ask`."""

from pathlib import Path

import click

from kbbench.cli.group import json_option, main, print_json, roles_option, split_roles

base_argument = click.argument("folder", metavar="KB", type=click.Path(file_okay=False, path_type=Path))


@main.command()
@base_argument
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--pipeline", type=click.Path(path_type=Path), help="By default the base's own, or structural.")
@click.option("--access", metavar="ROLE,ROLE", callback=split_roles)
@click.option("--prefix")
@json_option
def sync(
    folder: Path,
    sources: tuple[str, ...],
    pipeline: Path | None,
    access: tuple[str, ...] | None,
    prefix: str | None,
    as_json: bool,
) -> None:
    """Make a knowledge base match some folders, files or URLs."""
    from kbbench.kb.knowledge_base import KnowledgeBase
    from kbbench.pipeline import Pipeline
    from kbbench.sources.resolve import as_source

    base = KnowledgeBase(folder, Pipeline.load(pipeline) if pipeline else None)
    report = base.sync([as_source(source, access=access, prefix=prefix) for source in sources])
    print_json({**report.model_dump(), "failed": report.failed})
    click.get_current_context().exit(1 if report.failed else 0)


@main.command()
@base_argument
@click.argument("query")
@roles_option
@click.option("-k", type=click.IntRange(1))
@json_option
def search(folder: Path, query: str, roles: tuple[str, ...], k: int | None, as_json: bool) -> None:
    """Find the passages that best match a query."""
    from kbbench.kb.knowledge_base import KnowledgeBase

    passages = KnowledgeBase(folder).search(query, roles, k=k)
    print_json({"passages": [passage.model_dump(mode="json") for passage in passages]})
