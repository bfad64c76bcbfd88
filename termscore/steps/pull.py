"""Pulls come before a run. If one fails the run does not begin, so no term is published from stale data."""

from contextlib import suppress
from pathlib import Path

from termscore.campus.folder import Folder
from termscore.errors import InputError


def sources_to_pull(campus: Path) -> list[str]:
    # Settings that cannot be read are left for `load`, which reports every problem at once.
    with suppress(InputError):
        return [name for name, source in Folder.at(campus).settings().sources.items() if source.api]
    return []


def pull_source(campus: Path, name: str) -> list[str]:
    from termscore.sources.pull import pull
    from termscore.sources.store import store_pull
    from termscore.warehouse.connection import connect

    folder = Folder.at(campus)
    settings = folder.settings()
    source = settings.sources.get(name)
    if source is None or source.api is None:
        raise InputError(f"campus.yml has no source {name} with an api")
    tables = pull(name, source, folder.calendar())
    with connect() as db:
        return store_pull(db, name, source.into, tables, settings.comments)
