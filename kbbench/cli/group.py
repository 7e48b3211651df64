"""The `kbbench` command, and what its subcommands share."""

import json
from typing import Any

import click

from kbbench.errors import KbbenchError
from kbbench.text.printing import printable

BAD_INPUT = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KbbenchError, OSError) as error:
            echo_text(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kbbench")
def main() -> None:
    """Find which ingestion pipeline retrieves best on your own documents."""


def split_roles(_context: click.Context, _option: click.Parameter, value: str | None) -> tuple[str, ...] | None:
    return None if value is None else tuple(role.strip() for role in value.split(",") if role.strip())


def echo_text(text: str, err: bool = False) -> None:
    """A document's words and name are shown, and never steer the terminal."""
    click.echo(printable(text), err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
roles_option = click.option(
    "--roles", default="", metavar="ROLE,ROLE", callback=split_roles, help="With none, only public documents are seen."
)
