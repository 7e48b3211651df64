"""`kbbench stages`."""

import json

import click

from kbbench.cli.group import main


@main.command()
@click.option("--markdown", is_flag=True, help="Print every stage's options.")
@click.option("--schema", is_flag=True, help="Print the JSON schema of a pipeline's YAML.")
def stages(markdown: bool, schema: bool) -> None:
    """List the stages that a pipeline can use."""
    from kbbench import reference, stage

    if schema:
        click.echo(json.dumps(reference.pipeline_schema(), indent=2))
    elif markdown:
        click.echo(reference.stage_reference())
    else:
        for kind in stage.PACKAGES:
            click.echo(f"{kind:<10} {', '.join(stage.stages(kind))}")
