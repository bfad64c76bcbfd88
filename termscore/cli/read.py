"""Commands that read what is published."""

import sys
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()


@commands.command()
def export(
    view: Annotated[str, typer.Argument(help="A view of schema `scores`, such as class_scores.")],
) -> None:
    """Write a published view as CSV to standard output."""
    from termscore.warehouse.export import write_csv

    write_csv(view, sys.stdout.buffer)


@commands.command()
def dsn(
    role: Annotated[str, typer.Option(help="`owner`, or `bi`, which can read only the views.")] = "owner",
) -> None:
    """Print a connection URL."""
    from termscore.warehouse.logins import url_for

    typer.echo(url_for(role))


@commands.command()
def verify() -> None:
    """Check every release against its hashes."""
    from termscore.ledger.verify import verify as verify_releases

    verdict = verify_releases()
    if verdict.faults:
        raise TermscoreError("\n  ".join(["The releases do not match their hashes:", *verdict.faults]))
    typer.echo(f"{verdict.count_releases:,} releases match their hashes. Head of the chain: {verdict.head}")
