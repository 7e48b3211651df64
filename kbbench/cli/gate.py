"""`kbbench gate` and `kbbench baseline`."""

from pathlib import Path

import click

from kbbench.cli.group import main

EXIT_CODES = {"passed": 0, "failed": 1, "not comparable": 2}
_FILE = click.Path(dir_okay=False, path_type=Path)


def _by_metric(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    """A bare number stands under the empty name."""
    pairs = (value.rpartition("=") for value in values)
    return {name.strip(): click.FLOAT(number, option) for name, _, number in pairs}


@main.command()
@click.argument("run")
@click.option("--baseline", required=True, metavar="RUN", help="A run's folder, a saved baseline, or mlflow:RUN_ID.")
@click.option(
    "--margin",
    "margins",
    multiple=True,
    callback=_by_metric,
    metavar="[METRIC=]DROP",
    help="The drop to allow. [default: 0.02, for recall@5, coverage@2000t and recall@delivered]",
)
@click.option(
    "--floor", "floors", multiple=True, callback=_by_metric, metavar="METRIC=VALUE", help="The least to allow."
)
@click.option("--must-pass", multiple=True, metavar="ID", help="A question not to lose, beside those tagged must-pass.")
@click.option("--junit", type=_FILE, help="Write JUnit XML here.")
@click.option("--markdown", type=_FILE, help="Write a summary for a pull request here.")
def gate(
    run: str,
    baseline: str,
    margins: dict[str, float],
    floors: dict[str, float],
    must_pass: tuple[str, ...],
    junit: Path | None,
    markdown: Path | None,
) -> None:
    """Hold a run to a baseline. Exits 0 on a pass, 1 on a regression, 2 if they are not comparable."""
    from kbbench.bench.gate import formats, rules

    margin = margins.pop("", rules.MARGIN)
    result = rules.gate(rules.load_run(run), rules.load_run(baseline), margin, margins, floors, must_pass)
    click.echo(formats.as_text(result))
    for file, content in ((junit, formats.as_junit(result)), (markdown, formats.as_markdown(result).encode())):
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    raise SystemExit(EXIT_CODES[result.status])


@main.command()
@click.argument("run")
@click.argument("file", type=_FILE)
def baseline(run: str, file: Path) -> None:
    """Save a run's scores as a small file to commit and gate against."""
    from kbbench.bench.gate.rules import load_run, save_baseline

    save_baseline(load_run(run), file)
    click.echo(f"Saved {file}")
