"""`kbbench run` and `kbbench log`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbbench.cli.group import main

if TYPE_CHECKING:
    from kbbench.bench.experiment import Experiment

INTERRUPTED = 130


@main.command()
@click.argument("experiment", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--dataset", type=click.Path(path_type=Path), metavar="DIR", help="In place of the experiment's own.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="The run's folder. [default: runs/NAME]")
@click.option("--only", multiple=True, metavar="VARIANT", help="Run this variant alone. May be repeated, and hold *.")
@click.option("--no-answers", is_flag=True, help="Score retrieval alone.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change every variant's pipeline.")
@click.option("--dry-run", is_flag=True, help="Show what is cached and what is left to do, and stop.")
@click.option("--no-mlflow", is_flag=True, help="Do not log the run.")
def run(
    experiment: Path,
    dataset: Path | None,
    out: Path | None,
    only: tuple[str, ...],
    no_answers: bool,
    assignments: tuple[str, ...],
    dry_run: bool,
    no_mlflow: bool,
) -> None:
    """Compare an experiment's variants, and write the report.

    Exits 1 if a variant or a query failed, having run the rest.
    """
    from kbbench.bench.runs.job import run_job

    def load() -> "Experiment":
        from kbbench.bench.experiment import Experiment
        from kbbench.pipeline import parse_override

        overrides = dict(map(parse_override, assignments))
        return Experiment.load(experiment, dataset, only, overrides, answers=not no_answers)

    if dry_run:
        click.echo(load().plan())
        return
    try:
        report, mlflow_run, mlflow_error = run_job(load, out, track=not no_mlflow)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. Finished work is cached: run the same command to go on.", err=True)
        raise SystemExit(INTERRUPTED) from None
    folder = out or Path("runs") / report.summary.name
    click.echo(f"\n{report.leaderboard()}\n")
    if any(result.answers for result in report.results.values()):
        click.echo(f"{report.answer_scores()}\n")
    click.echo(f"{report.verdict}\n\nReport: {folder / 'report.html'}")
    if (report.folder / "choice.yaml").exists():
        click.echo(f"Pipeline to serve: {folder / 'choice.yaml'}")
    if mlflow_run:
        click.echo(f"MLflow run: {mlflow_run}")
    if mlflow_error:
        click.echo(f"Warning: {mlflow_error}\nLog the run later with: kbbench log {shlex.quote(str(folder))}", err=True)
    if any(result.error or result.metrics["failed_queries"] for result in report.results.values()):
        raise SystemExit(1)


@main.command()
@click.argument("run", type=click.Path(path_type=Path))
def log(run: Path) -> None:
    """Log a finished run's folder to MLflow."""
    from kbbench.bench.report import Report

    click.echo(Report.load(run).log())
