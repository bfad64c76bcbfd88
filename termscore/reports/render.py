"""Fills the page templates. Everything is escaped, so users' text stays text."""

from functools import cache
from typing import Any

import jinja2

from termscore.reports import charts

MISSING = "\N{EN DASH}"
NAMES = {
    "overall": "Overall, as students rate it",
    "te": "Teacher effectiveness",
    "ss": "Student satisfaction",
    "cf": "Classroom feedback",
    "cr": "Course preparation",
    "cs": "Course size",
    "tae": "Composite score",
}


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["charts"] = charts
    environment.filters |= {
        "score": lambda value, places=2: _formatted(value, f".{places}f"),
        "whole": lambda value: _formatted(value, ",.0f"),
        "share": lambda value, places=0: _formatted(value, f".{places}%"),
        "figure": lambda value: _formatted(value, ".4g"),
        "named": lambda key: NAMES.get(key.lower(), key),
    }
    return environment


def _formatted(value: float | None, spec: str) -> str:
    return MISSING if value is None else format(value, spec)
