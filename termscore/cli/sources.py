"""Commands that bring feedback in, and erase comments."""

from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import InputError

commands = typer.Typer()


@commands.command()
def init(
    campus: Annotated[Path, typer.Argument(help="The campus folder to write.")] = Path(),
    template: Annotated[
        str | None,
        typer.Option(help="A questionnaire to start from: dimensions, six-aspects or three-abilities."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option("--from", help="A survey tool's export, to draft the mapping and items from."),
    ] = None,
) -> None:
    """Start a campus folder, from a template or from your own export."""
    if export and template:
        raise InputError("give --from or --template, not both: each writes its own items.csv")
    if export:
        from termscore.sources.starter import start_from_export

        to_confirm = start_from_export(export, campus)
        typer.echo("\n  ".join([f"Drafted {campus.resolve()}. Confirm:", *to_confirm]))
    else:
        from termscore.templates import TEMPLATE_NAMES, write_template

        for path in write_template(template or TEMPLATE_NAMES[0], campus):
            typer.echo(f"Wrote {path}")
    typer.echo(f"Then: termscore check {campus}")


@commands.command()
def forms(
    term: str,
    campus: Annotated[Path, typer.Option(help="The campus folder.")] = Path(),
    output: Annotated[
        Path | None, typer.Option(help="Where to write. By default, forms/ in the campus.")
    ] = None,
    rater: Annotated[
        list[str] | None, typer.Option(help="peer, expert or self. By default, all three.")
    ] = None,
    department: Annotated[str | None, typer.Option(help="Only this department's classes.")] = None,
) -> None:
    """Write prefilled workbooks for peer and expert observation and for self-review."""
    from termscore.campus.folder import Folder
    from termscore.campus.validator import validate
    from termscore.forms import ONE_FOR_EACH, write_forms

    output = output or campus / "forms"
    paths = write_forms(
        validate(Folder.at(campus), with_feedback=False), term, output, rater or ONE_FOR_EACH, department
    )
    typer.echo(f"Wrote {len(paths):,} workbooks to {output}. Put the filled ones in {campus / 'responses'}.")


@commands.command()
def pull(
    campus: Annotated[Path, typer.Argument(help="The campus folder.")],
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    forget: Annotated[
        str | None, typer.Option(metavar="TERM", help="Instead, drop what --source has pulled for a term.")
    ] = None,
) -> None:
    """Pull the sources that have an api, without loading them. `run` does this first."""
    from termscore.campus.folder import Folder
    from termscore.sources.store import forget_term
    from termscore.steps.pull import pull_source, sources_to_pull
    from termscore.warehouse.connection import connect

    Folder.at(campus).settings()
    if forget:
        with connect() as db:
            if not source or not forget_term(db, source, forget):
                raise InputError(f"give a --source that has pulled something for {forget}")
        typer.echo(f"Dropped what {source} had pulled for {forget}.")
        return
    names = [source] if source else sources_to_pull(campus)
    for name in names:
        typer.echo("\n".join(pull_source(campus, name)))
    if not names:
        typer.echo("No source in campus.yml has an api.")


@commands.command()
def purge_comments(term: str) -> None:
    """Erase a term's written comments from the database for good. Published counts stay."""
    from termscore.comments import store
    from termscore.ledger.runs import wait_until_idle
    from termscore.warehouse.connection import connect

    with connect() as db:
        wait_until_idle(db)
        typer.echo(
            f"Erased the comments of {store.purge_comments(db, term)}. Your own files still hold them."
        )
