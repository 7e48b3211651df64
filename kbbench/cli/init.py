"""`kbbench init`."""

import shlex
from pathlib import Path

import click

from kbbench.cli.group import main


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Copy out the configs, the notebooks and the demo data set. Files that are there already are kept."""
    from kbbench.bench import workspace

    copied, kept = workspace.init(folder)
    click.echo(
        f"Copied {len(copied)} files to {folder}" + (f", and kept {len(kept)} that were there." if kept else ".")
    )
    click.echo(f"Next:\n  cd {shlex.quote(str(folder))}\n  kbbench run configs/compare.yaml")
