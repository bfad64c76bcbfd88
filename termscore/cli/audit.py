"""Commands that check, compare and correct what was published."""

from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()
appeals = typer.Typer(help="Record and decide teachers' appeals.", no_args_is_help=True)
commands.add_typer(appeals, name="appeal")

CHANGES_SHOWN = 40


def _said(text: str) -> str:
    if not text.strip():
        raise typer.BadParameter("it is empty")
    return text.strip()


Release = Annotated[str, typer.Argument(help="A record's number in scores.releases, or a term.")]
Name = Annotated[str, typer.Option("--by", metavar="NAME", callback=_said, help="Who does this.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", callback=_said, help="Why.")]


@commands.command()
def verify(
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="A head printed earlier, which must be in the chain.")
    ] = None,
    reports: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Another folder of audit reports to check."),
    ] = None,
) -> None:
    """Check every release, model and audit report against its hashes."""
    from termscore.audit.archive import altered_copies
    from termscore.ledger.verify import verify as verify_releases

    verdict = verify_releases()
    faults = verdict.faults + altered_copies(reports)
    if head and head.strip().lower() not in verdict.chain:
        faults.append(f"the chain does not hold {head}: it was cut short or rebuilt")
    if faults:
        raise TermscoreError("\n  ".join(["Verification failed:", *faults]))
    typer.echo(f"{verdict.count_releases:,} releases match their hashes.")
    if verdict.chain:
        typer.echo(f"Head of the chain: {verdict.chain[-1]}")


@commands.command()
def audit(
    run: Annotated[
        int | None, typer.Argument(min=1, max=2**31 - 1, help="A run's number. By default, the latest.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder. By default, in the workspace.")
    ] = None,
) -> None:
    """Write a run's audit report, as HTML and JSON, from the database."""
    from termscore.audit.archive import write_report
    from termscore.warehouse.connection import connect

    with connect() as db:
        typer.echo(write_report(db, run, output))


@commands.command()
def reproduce(release: Release) -> None:
    """Rebuild a record from its stored input and policy, and compare it with what was published."""
    from termscore.audit.reproduce import reproduce as rebuild

    found = rebuild(release)
    for table, matches in found.matches.items():
        rows = found.record.contents["tables"][table]["rows"]
        typer.echo(f"{table:<20}{rows:>10,} rows  {'match' if matches else 'DIFFER'}")
    name = f"Release {found.record.release_id} ({found.record.term}, made by termscore {found.code_version})"
    if found.faults or not all(found.matches.values()):
        raise TermscoreError("\n  ".join([f"{name} does not reproduce.", *found.faults]))
    typer.echo(f"{name} reproduces exactly.")


@commands.command()
def diff(
    release: Annotated[
        str | None,
        typer.Argument(help="A term, or a record's number. By default, each term with pending data."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="Another record of that term.")
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help=f"List more than {CHANGES_SHOWN} changes.")] = False,
) -> None:
    """Show what restating a term would change, or what a release changed."""
    from termscore.audit.diff import difference, pending_terms

    names = [release] if release else pending_terms()
    if not names:
        typer.echo("No term has pending data.")
    for name in names:
        found = difference(name, against)
        typer.echo(f"{found.term}, {found.compared}: {len(found.changes):,} figures change.")
        for change in found.changes[: None if show_all else CHANGES_SHOWN]:
            before, after = (
                "none" if value is None else f"{round(value, 4):g}" for value in (change.before, change.after)
            )
            typer.echo(f"  {change.level} {change.unit}: {change.measure} {before} -> {after}")
        if not show_all and len(found.changes) > CHANGES_SHOWN:
            typer.echo("  ... give --all for the rest")
        for notice in found.notices:
            typer.echo(f"Notice: {notice}")


@commands.command()
def rollback(
    release: Release,
    reason: Reason,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="By default, this account's name.")] = None,
) -> None:
    """Make an earlier record current again. Given a term, the one before its current record."""
    from termscore.ledger.rollback import roll_back

    record = roll_back(release, reason, by)
    typer.echo(f"Release {record.release_id} is the record of {record.term} again. No release was removed.")


@appeals.command()
def lodge(term: str, section: str, teacher: str, by: Name, reason: Reason) -> None:
    """Record an appeal against a class's score. The views flag it."""
    from termscore.ledger import appeals
    from termscore.warehouse.connection import connect

    with connect() as db:
        typer.echo(f"Recorded appeal {appeals.lodge(db, term, section, teacher, by, reason).appeal_id}.")


@appeals.command()
def uphold(appeal: int, by: Name, reason: Reason) -> None:
    """Uphold an appeal. Restating its term then excludes the class."""
    term = _decide(appeal, "upheld", by, reason)
    typer.echo(
        f"Upheld. To exclude the class: termscore run CAMPUS --restate {term} --reason 'Appeal {appeal}'"
    )


@appeals.command()
def dismiss(appeal: int, by: Name, reason: Reason) -> None:
    """Dismiss an appeal."""
    _decide(appeal, "dismissed", by, reason)
    typer.echo("Dismissed.")


def _decide(appeal: int, status: str, by: str, reason: str) -> str:
    from termscore.ledger import appeals
    from termscore.warehouse.connection import connect

    with connect() as db:
        return appeals.decide(db, appeal, status, by, reason).term
