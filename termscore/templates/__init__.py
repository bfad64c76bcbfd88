"""Starter campus folders, one for each indicator system."""

from importlib.resources import files
from pathlib import Path

from termscore.errors import InputError

_SETTINGS_HEADING = "# Every setting has a default. Add only those that you want to change.\n"
_OVER_INDICATORS = "weights:\n  over: indicators\n"
_SETTINGS = {"dimensions": "", "six-aspects": _OVER_INDICATORS, "three-abilities": _OVER_INDICATORS}
TEMPLATE_NAMES = tuple(_SETTINGS)


def write_template(name: str, folder: Path) -> list[Path]:
    """Write a starter folder and return its files. If any of them exists already, nothing is written."""
    if name not in TEMPLATE_NAMES:
        raise InputError(f"there is no template {name!r}; choose from {', '.join(TEMPLATE_NAMES)}")
    contents = {
        folder / "campus.yml": _SETTINGS_HEADING + _SETTINGS[name],
        folder / "items.csv": (files(__name__) / name / "items.csv").read_text(encoding="utf-8"),
        folder / "terms.csv": "term,starts_on,ends_on,release_on\n",
        folder / "sections" / "sections.csv": "term,section,teacher,course,department,enrolled\n",
    }
    try:
        if taken := [str(path) for path in contents if path.exists()]:
            raise InputError(f"nothing was written, as it would overwrite {', '.join(taken)}")
        for kind in ("sections", "responses", "counts"):
            (folder / kind).mkdir(parents=True, exist_ok=True)
        for path, text in contents.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from error
    return list(contents)
