"""The `init` and `forms` commands."""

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
    paths = write_forms(validate(Folder.at(campus)), term, output, rater or ONE_FOR_EACH, department)
    typer.echo(f"Wrote {len(paths):,} workbooks to {output}. Put the filled ones in {campus / 'responses'}.")
