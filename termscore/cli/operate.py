"""Commands that start and stop the workspace's services."""

import typer

commands = typer.Typer()


@commands.command()
def down() -> None:
    """Stop all that this workspace started."""
    from termscore.warehouse import server

    typer.echo("Stopped Postgres." if server.stop() else "Nothing was running.")
