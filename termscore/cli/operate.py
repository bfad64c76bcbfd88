"""Commands that run a workspace over the years: its services, status and backups."""

import os
from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()


@commands.command()
def up(
    campus: Annotated[Path, typer.Argument(help="The campus folder.")],
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The UI's port. By default 8080, or the last one used."),
    ] = None,
) -> None:
    """Start Airflow's scheduler and UI in the background, on loopback."""
    from termscore.campus.folder import Folder
    from termscore.orchestration import service

    approvers = Folder.at(campus).settings().operations.approvers
    typer.echo("Starting Airflow", err=True)
    started = service.start(campus, approvers, port)
    typer.echo(
        f"Airflow: {started.url}\nUser: {service.ADMIN}\nPassword: {service.passwords()[service.ADMIN]}"
    )
    if approvers:
        typer.echo(f"The approvers' passwords are in {service.passwords_file()}.")
    typer.echo("It follows the campus's calendar until you run termscore down.")


@commands.command()
def down() -> None:
    """Stop all that this workspace started."""
    from termscore.orchestration import service
    from termscore.warehouse import server

    stopped = [name for name, part in (("Airflow", service), ("Postgres", server)) if part.stop()]
    typer.echo(f"Stopped {' and '.join(stopped)}." if stopped else "Nothing was running.")


@commands.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
def airflow(
    arguments: Annotated[list[str], typer.Argument(help="Such as: dags trigger termscore_semester")],
) -> None:
    """Run one of Airflow's own commands on the Airflow of `termscore up`."""
    from termscore.orchestration.installation import AIRFLOW
    from termscore.orchestration.service import Service

    if not (service := Service.last()):
        raise TermscoreError("This workspace has no Airflow yet. Run termscore up CAMPUS first.")
    os.execve(AIRFLOW[0], [*AIRFLOW, *arguments], service.environment())


@commands.command()
def status(
    check: Annotated[
        bool, typer.Option("--check", help="Exit non-zero if anything needs attention.")
    ] = False,
) -> None:
    """Show the terms, pending data, the last run, and what needs attention."""
    from termscore.operations.status import status
    from termscore.orchestration.service import running

    found, service = status(), running()
    width = max((len(term.term) for term in found.terms), default=0)
    for term in found.terms:
        pending = ", with pending data" if term.is_pending else ""
        typer.echo(f"{term.term:<{width}}  release on {term.release_on}  {term.state}{pending}")
    typer.echo(f"Last run: {found.last_run}")
    if service:
        typer.echo(f"Airflow: {service.url}")
    typer.echo(
        "\n- ".join(["Needs attention:", *found.attention]) if found.attention else "Nothing needs attention."
    )
    if check and found.attention:
        raise typer.Exit(1)


@commands.command()
def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder to put a dated one in.")] = Path(),
) -> None:
    """Write all of the workspace's data to one file."""
    from termscore.operations.backup import back_up

    typer.echo(f"Wrote {back_up(target)}")


@commands.command()
def restore(source: Annotated[Path, typer.Argument(help="A file that `termscore backup` wrote.")]) -> None:
    """Fill an empty workspace from a backup, and verify it."""
    from termscore.ledger.verify import verify
    from termscore.operations import backup

    backup.restore(source)
    verdict = verify()
    if verdict.faults:
        raise TermscoreError(
            "\n".join(["The backup was restored, but it fails verification:", *verdict.faults])
        )
    typer.echo(f"Restored and verified {verdict.count_releases:,} releases.")


@commands.command()
def purge_old_comments(
    days: Annotated[int, typer.Argument(min=0, max=36500, help="How long after its term a comment is kept.")],
) -> None:
    """Erase the written comments of published terms that ended more than DAYS ago."""
    from termscore.operations.retention import purge_old_comments

    terms = purge_old_comments(days)
    typer.echo(f"Erased the comments of {', '.join(terms)}." if terms else "No comments are that old.")
