"""Commands that read what is published."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()
Term = Annotated[str | None, typer.Option("--term", metavar="TERM", help="Only this term.")]
Teacher = Annotated[str | None, typer.Option(metavar="ID", help="Only this teacher.")]
Department = Annotated[str | None, typer.Option(metavar="ID", help="Only this department.")]


@commands.command()
def export(
    view: Annotated[str, typer.Argument(help="A view of schema `scores`, such as class_scores.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
    file_format: Annotated[
        str | None,
        typer.Option("--format", help="csv, parquet or xlsx. By default the file's ending, or csv."),
    ] = None,
    term: Term = None,
) -> None:
    """Write a published view as CSV, Parquet or xlsx."""
    from termscore.warehouse.export import export as write
    from termscore.workspace import whole_file

    chosen = (file_format or (output.suffix[1:] if output else "") or "csv").lower()
    if output:
        with whole_file(output) as file:
            write(view, chosen, term, file)
    elif chosen != "csv" and sys.stdout.isatty():
        raise TermscoreError(f"Give --output: {chosen} is not for a terminal.")
    else:
        write(view, chosen, term, sys.stdout.buffer)


@commands.command()
def report(
    term: Annotated[str | None, typer.Argument(help="A published term. By default, the latest.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder. By default, in the workspace.")
    ] = None,
    teacher: Teacher = None,
    department: Department = None,
) -> None:
    """Write printable pages for each teacher and department, and for the campus."""
    from termscore.reports.site import write_pages

    typer.echo(write_pages(term, output, teacher, department))


@commands.command()
def dsn(
    role: Annotated[str, typer.Option(help="owner, bi, auditor or reviewer.")] = "owner",
    teacher: Teacher = None,
    department: Department = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Instead, shut that login out.")] = False,
) -> None:
    """Print a connection URL. A reader's login is made on first request."""
    from termscore.warehouse import logins

    if teacher is not None and department is not None:
        raise TermscoreError("A login is for one teacher or for one department, not both.")
    scope = department if teacher is None else teacher
    if scope is not None:
        role = "department" if teacher is None else "teacher"
    if revoke:
        typer.echo("Revoked." if logins.revoke(role.lower(), scope) else "There was no such login.")
    else:
        typer.echo(logins.url_for(role.lower(), scope))


@commands.command()
def dictionary() -> None:
    """Print the data dictionary, as Markdown."""
    from termscore.warehouse.connection import connect
    from termscore.warehouse.dictionary import dictionary as read_dictionary

    with connect() as db:
        typer.echo(read_dictionary(db), nl=False)
