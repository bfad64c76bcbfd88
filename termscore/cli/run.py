"""Commands that take a campus from files to scores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from termscore.errors import TermscoreError

if TYPE_CHECKING:
    from termscore.steps.outcome import Outcome

commands = typer.Typer()
CampusFolder = Annotated[Path, typer.Argument(help="The campus folder.")]


@commands.command()
def run(
    campus: CampusFolder,
    restate: Annotated[str | None, typer.Option(metavar="TERM", help="Republish a published term.")] = None,
    override: Annotated[
        str | None, typer.Option(metavar="TERM", help="Publish a term although the gate blocks it.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who answers for the override.")] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is restated or overridden.")
    ] = None,
    term: Annotated[
        str | None, typer.Option("--term", metavar="TERM", help="Publish no term after this one.")
    ] = None,
) -> None:
    """Load what is new, then build, validate, score, publish and train."""
    from termscore.ledger.runs import Request
    from termscore.steps.runner import run_semester

    request = Request(
        named_term=term, restated_term=restate, overridden_term=override, overridden_by=by, reason=reason
    )
    show(run_semester(campus, request))


@commands.command()
def check(campus: CampusFolder) -> None:
    """Report every problem in a campus's files, and change nothing."""
    from termscore.campus.folder import Folder
    from termscore.campus.validator import validate

    checked = validate(Folder.at(campus))
    for notice in checked.notices:
        typer.echo(f"Notice: {notice}")
    classes = sum(term.classes.height for term in checked.terms.values())
    typer.echo(
        f"No problems: {checked.files.height:,} files, {len(checked.terms):,} terms, {classes:,} classes."
    )


@commands.command()
def demo() -> None:
    """Simulate a university, and run the Airflow DAG on it."""
    from termscore.demo.run import run_demo
    from termscore.reports.site import write_pages

    campus, outcome = run_demo()
    show(outcome)
    typer.echo(f"\nThe campus folder, to copy as a template: {campus}")
    typer.echo(f"Open the teachers' and departments' pages: {write_pages().as_uri()}")


def show(outcome: "Outcome") -> None:
    for line in outcome.summary:
        typer.echo(line)
    if outcome.causes:
        raise TermscoreError("\n".join(outcome.causes))
