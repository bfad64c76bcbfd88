"""Where this installation keeps its state, and where its own files are."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_path

PACKAGE = Path(__file__).parent


def home() -> Path:
    """The workspace, created on first use and closed to other users."""
    folder = Path(os.environ.get("TERMSCORE_HOME") or user_data_path("termscore")).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_folder(name: str) -> Path:
    folder = home() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file for its owner alone, which takes the place of `path` only once it is complete."""
    with tempfile.TemporaryDirectory(prefix=".termscore-", dir=path.parent) as aside:
        unfinished = Path(aside) / path.name
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)


def resource(name: str) -> Path:
    """`dags`, `dbt_project` or `expectations`: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / name
    return packaged if packaged.is_dir() else PACKAGE.parent / name
