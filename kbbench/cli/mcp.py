"""`kbbench mcp`."""

from pathlib import Path

from kbbench.cli.base_options import base_argument, open_base, serving_option
from kbbench.cli.group import main, roles_option


@main.command()
@base_argument
@roles_option
@serving_option
def mcp(folder: Path, roles: tuple[str, ...], pipeline: Path | None) -> None:
    """Serve the agent tools over standard input and output. A client cannot change the roles."""
    from kbbench.agent.server import server
    from kbbench.agent.tools import Tools

    base = open_base(folder, pipeline)
    base.check()
    server(Tools(base, roles)).run("stdio")
