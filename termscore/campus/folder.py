"""Finds, hashes and reads a campus's input: its own tables, mapped exports, and what was pulled for it."""

import hashlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from termscore.campus import calendar, counts, feedback, questionnaire, roster, teachers
from termscore.campus.findings import Findings
from termscore.campus.settings import Settings, read_settings
from termscore.campus.sheets import TEXT_SUFFIXES
from termscore.campus.tables import Table, read_table, table_files
from termscore.errors import InputError
from termscore.sources.files import read_source_file, source_files
from termscore.sources.mapping import Calendar
from termscore.sources.settings import Source

if TYPE_CHECKING:
    from termscore.sources.store import Pull

REQUIRED_COLUMNS = {
    "terms": calendar.REQUIRED,
    "items": questionnaire.REQUIRED,
    "teachers": teachers.REQUIRED,
    "sections": roster.REQUIRED,
    "counts": counts.REQUIRED,
    "responses": feedback.REQUIRED,
}
FEEDBACK = ("counts", "responses")
WORKERS = 4


@dataclass(frozen=True)
class Input:
    kind: str
    name: str
    read: Callable[[], Table]
    sha256: Callable[[], str]


@dataclass(frozen=True)
class Folder:
    path: Path
    settings_file: Path | None
    files: dict[str, list[Path]]
    """The files of each kind of table, by their place in the folder."""

    @classmethod
    def at(cls, path: Path) -> "Folder":
        if not path.is_dir():
            raise InputError(f"{path} is not a folder.")
        files: dict[str, list[Path]] = {kind: [] for kind in REQUIRED_COLUMNS}
        for file in table_files(path):
            kind = file.relative_to(path).parts[0].partition(".")[0].lower()
            files.get(kind, []).append(file)
        named = [
            file for file in sorted(path.iterdir()) if file.name.lower() in ("campus.yml", "campus.yaml")
        ]
        if len(named) > 1:
            raise InputError(f"Both {named[0].name} and {named[1].name} are in {path}; keep one.")
        return cls(path, next(iter(named), None), files)

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()

    def settings(self) -> Settings:
        return read_settings(self.settings_file)

    def calendar(self) -> Calendar:
        """What a mapping needs to place a time. Faults in terms.csv are for the validator to report."""
        faults, terms = Findings(), None
        with faults.catching():
            if self.files["terms"]:
                terms = calendar.read_calendar(read_table(self.files["terms"][0], calendar.REQUIRED), faults)
        return Calendar(self.settings().time_zone, None if faults.has_problems else terms)

    def hashes(self) -> dict[str, str]:
        """The SHA-256 of all that a load would read, by name."""
        hashes = {each.name: each.sha256() for each in self._inputs[0]}
        if self.settings_file:
            hashes[self.name_of(self.settings_file)] = _sha256(self.settings_file)
        return hashes

    def tables(self, findings: Findings) -> dict[str, list[Table] | None]:
        """The tables that feedback refers to, by kind, or None for a kind with a file that cannot be read."""
        inputs, found = self._inputs
        findings.absorb(found)
        with ThreadPoolExecutor(WORKERS) as pool:
            jobs = [(each.kind, pool.submit(each.read)) for each in inputs if each.kind not in FEEDBACK]
        tables: dict[str, list[Table]] = {kind: [] for kind in REQUIRED_COLUMNS if kind not in FEEDBACK}
        for kind, job in jobs:
            with findings.catching():
                tables[kind].append(job.result())
                findings.notices += job.result().notices
        unread = {kind for kind, job in jobs if job.exception()}
        return {kind: None if kind in unread else of_kind for kind, of_kind in tables.items()}

    def feedback(self) -> list[Input]:
        return [each for each in self._inputs[0] if each.kind in FEEDBACK]

    def pulled_names(self) -> list[str]:
        return [pull.name for pull in self._pulls]

    @cached_property
    def _sources(self) -> dict[str, Source]:
        try:
            return self.settings().sources
        except InputError:
            return {}

    @cached_property
    def _pulls(self) -> "list[Pull]":
        """Read once, so that a pull which lands meanwhile cannot come between hashing and loading."""
        pulled = {name: source for name, source in self._sources.items() if source.api}
        if not pulled:
            return []
        from termscore.sources.store import stored_pulls

        return stored_pulls(pulled)

    @cached_property
    def _inputs(self) -> tuple[list[Input], Findings]:
        findings, mapped = Findings(), []
        for name, source in self._sources.items():
            with findings.catching():
                files = source_files(self.path, name, source)
                mapped += [(name, source, file) for file in files]
                if not files and not any(pull.source == name for pull in self._pulls):
                    nothing = (
                        "nothing has been pulled; see termscore pull" if source.api else "no file matches"
                    )
                    findings.notices.append(f"source {name}: {nothing}")
        readers = Counter(file for _, _, file in mapped)
        times = self.calendar() if mapped else Calendar()
        inputs = []
        for name, source, file in mapped:
            title = self.name_of(file)
            read = partial(read_source_file, file, title, source, times)
            if readers[file] > 1:
                title = f"{title} (source {name})"
                read = partial(_renamed, read, title)
            inputs.append(Input(source.into, title, read, partial(_sha256, file)))
        inputs += [Input(pull.kind, pull.name, pull.table, pull.sha256) for pull in self._pulls]

        placed = {file: kind for kind, files in self.files.items() for file in files}
        for file in table_files(self.path):
            if file in readers or file.parent in readers:
                continue
            title = self.name_of(file)
            if kind := placed.get(file):
                read = partial(read_table, file, REQUIRED_COLUMNS[kind], title)
                inputs.append(Input(kind, title, read, partial(_sha256, file)))
            elif title.lower().endswith((*TEXT_SUFFIXES, ".xlsx", ".xls")) and not title.startswith("forms/"):
                findings.notices.append(f"{title}: not read, as it is no campus table and no source names it")
        return inputs, findings


def _renamed(read: Callable[[], Table], name: str) -> Table:
    table = read()
    return Table(name, table.rows, table.notices)


def _sha256(file: Path) -> str:
    if file.is_dir():
        return hashlib.sha256("".join(map(_sha256, table_files(file))).encode()).hexdigest()
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from error
