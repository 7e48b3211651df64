"""What the commands on a knowledge base share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from kbbench.kb.knowledge_base import KnowledgeBase

_BOUNDS = {">=": "gte", "<=": "lte", ">": "gt", "<": "lt"}
_FILTER = re.compile(r"([^=<>]+)(>=|<=|>|<|=)(.+)", re.DOTALL)


def open_base(folder: Path, pipeline: Path | None = None) -> "KnowledgeBase":
    from kbbench.kb.knowledge_base import KnowledgeBase
    from kbbench.pipeline import Pipeline

    return KnowledgeBase(folder, Pipeline.load(pipeline) if pipeline else None)


def _filters(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    filters: dict[str, Any] = {}
    for text in given:
        if not (match := _FILTER.fullmatch(text)):
            raise click.BadParameter(f"'{text}' is not KEY=VALUE, or a bound such as 'year>=2020'.")
        key, sign, value = map(str.strip, match.groups())
        wanted = filters.setdefault(key, [] if sign == "=" else {})
        if isinstance(wanted, list) != (sign == "="):
            raise click.BadParameter(f"'{key}' is given both values and bounds. Use one kind.")
        if sign == "=":
            wanted.append(value)
        else:
            wanted[_BOUNDS[sign]] = value
    return filters


base_argument = click.argument("folder", metavar="KB", type=click.Path(file_okay=False, path_type=Path))
filter_option = click.option(
    "--filter",
    "filters",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_filters,
    help="Only documents with this field, or within a bound such as 'year>=2020'. Repeat a key for several values.",
)
wait_option = click.option(
    "--wait", type=click.FloatRange(0), default=0, metavar="SECONDS", help="How long to wait for another writer."
)
serving_option = click.option(
    "--pipeline",
    type=click.Path(path_type=Path),
    help="Another retriever, reranker, hydrator or answerer than the base was synced with.",
)
