"""Pulls a source from its server. Every survey arrives and is mapped, or the pull fails whole."""

import importlib
from collections.abc import Callable, Iterator

from termscore.campus.tables import Table
from termscore.errors import InputError
from termscore.sources.export import Export
from termscore.sources.mapping import Calendar, apply_mapping
from termscore.sources.pull.http import PullError
from termscore.sources.pull.secrets import find_secret, scrub
from termscore.sources.settings import Api, Source


def pull(name: str, source: Source, calendar: Calendar) -> list[Table]:
    """A table for each survey that has rows, named `source/survey`."""
    assert source.api, "only a source with an api can be pulled"
    secret = find_secret(source.api.connection or name, is_url=source.tool == "sql")
    fetch: Callable[[Api, str], Iterator[Export]] = importlib.import_module(f"{__name__}.{source.tool}").fetch
    tables = []
    try:
        for export in fetch(source.api, secret):
            survey, export.name = export.name, f"{name}/{export.name}"
            export.notices = [f"{name}/{notice}" for notice in export.notices]
            if export.rows.height:
                tables.append(apply_mapping(export.add_constants({"survey_id": survey}), source, calendar))
    except (PullError, InputError) as error:
        failure = type(error)(scrub(f"source {name}: {error}", secret))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        # The error's own text can quote the reply, and so a student.
        failure = PullError(
            f"source {name}: the reply is not as {source.tool} documents it ({type(error).__name__})"
        )
    else:
        return tables
    # Raised out here, so that no earlier error, with its address or reply, is chained to it.
    raise failure
