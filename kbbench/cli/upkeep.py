"""Looking after a knowledge base: `sources`, `forget`, `relocate`, `verify`, `gc`, and what it holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from kbbench.cli.base_options import base_argument, filter_option, open_base, wait_option
from kbbench.cli.group import echo_text, json_option, main, print_json, roles_option

HASH_DIGITS = 12


@main.command()
@base_argument
@json_option
def sources(folder: Path, as_json: bool) -> None:
    """List a knowledge base's sources."""
    found = open_base(folder).sources()
    rows = ((each.source, each.documents, _readers(each.access), each.prefix) for each in found)
    _show("sources", found, as_json, ("source", "documents", "access", "prefix"), rows)


@main.command()
@base_argument
@roles_option
@filter_option
@json_option
def documents(folder: Path, as_json: bool, **options: Any) -> None:
    """List the documents that some roles may read."""
    found = open_base(folder).records(**options)
    rows = ((each.id, each.version, each.fetched, _readers(each.access), each.title) for each in found)
    _show("documents", found, as_json, ("document", "version", "fetched", "access", "title"), rows)


@main.command()
@base_argument
@click.argument("document")
@roles_option
@json_option
def history(folder: Path, as_json: bool, **options: Any) -> None:
    """List a document's versions, and what caused each."""
    found = open_base(folder).history(**options)
    rows = (
        (
            each.synced,
            each.version,
            each.content_hash[:HASH_DIGITS],
            each.chunks,
            ", ".join(each.causes) + (f" ({', '.join(each.stages)})" if each.stages else ""),
        )
        for each in found
    )
    _show("changes", found, as_json, ("synced", "version", "content", "chunks", "cause"), rows)


@main.command()
@base_argument
@roles_option
@filter_option
@click.option("--threshold", type=float, help="The least share of phrases in common.  [default: 0.8]")
@json_option
def duplicates(folder: Path, as_json: bool, **options: Any) -> None:
    """Flag documents that are the same or nearly so."""
    found = open_base(folder).duplicates(**{name: value for name, value in options.items() if value is not None})
    rows = ((each.document, each.of, "same file" if each.exact else f"{each.similarity:.0%}") for each in found)
    _show("duplicates", found, as_json, ("document", "resembles", "similarity"), rows)


@main.command()
@base_argument
@click.argument("source")
@wait_option
def forget(folder: Path, source: str, wait: float) -> None:
    """Remove a source and its documents from a knowledge base."""
    removed = open_base(folder).forget(source, wait)
    click.echo(f"Documents removed: {removed:,}. `kbbench gc` erases their text.")


@main.command()
@base_argument
@click.argument("old")
@click.argument("new")
@wait_option
def relocate(folder: Path, old: str, new: str, wait: float) -> None:
    """Follow a source that has moved, keeping its access list and history."""
    open_base(folder).relocate(old, new, wait)
    click.echo(f"Sync {new} to bring its documents up to date.")


@main.command()
@base_argument
@wait_option
@json_option
def verify(folder: Path, wait: float, as_json: bool) -> None:
    """Check a knowledge base against its manifests. Exits 1 if it differs."""
    problems = open_base(folder).verify(wait)
    if as_json:
        print_json({"problems": problems})
    elif problems:
        echo_text("\n".join([*problems, "To mend it, sync its sources with --rebuild."]))
    else:
        click.echo("The catalog, the originals and the index match the manifests.")
    if problems:
        raise SystemExit(1)


@main.command()
@base_argument
@wait_option
@json_option
def gc(folder: Path, wait: float, as_json: bool) -> None:
    """Erase deleted text from a knowledge base and from the cache."""
    erased = open_base(folder).gc(wait)
    if as_json:
        print_json(erased.model_dump())
    else:
        click.echo(f"Originals erased: {erased.originals:,}. Cache entries erased: {erased.cache_entries:,}.")


def _readers(access: Sequence[str]) -> str:
    return ",".join(access) or "public"


def _show(
    name: str, values: Sequence[Any], as_json: bool, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    if as_json:
        print_json({name: [value.model_dump(mode="json") for value in values]})
    elif not values:
        click.echo(f"No {name}.")
    else:
        lines = [columns, *([str(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        echo_text("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
