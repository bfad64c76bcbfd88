"""Finds, hashes and reads the files of a campus folder."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from termscore.campus import calendar, counts, feedback, questionnaire, roster, teachers
from termscore.campus.findings import Findings
from termscore.campus.settings import Settings, read_settings
from termscore.campus.tables import Table, read_table, table_files
from termscore.errors import InputError

REQUIRED_COLUMNS = {
    "terms": calendar.REQUIRED,
    "items": questionnaire.REQUIRED,
    "teachers": teachers.REQUIRED,
    "sections": roster.REQUIRED,
    "counts": counts.REQUIRED,
    "responses": feedback.REQUIRED,
}


@dataclass(frozen=True)
class Folder:
    path: Path
    settings_file: Path | None
    files: dict[str, list[Path]]
    """The files of each kind of table."""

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

    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file that a load would read, by name."""
        files = [file for of_kind in self.files.values() for file in of_kind]
        return {self.name_of(file): _sha256(file) for file in [*files, *filter(None, [self.settings_file])]}

    def tables(self, findings: Findings) -> dict[str, list[Table] | None]:
        """The tables of each kind, or None for a kind with a file that cannot be read."""

        def read(kind: str, file: Path) -> Table | InputError:
            try:
                return read_table(file, REQUIRED_COLUMNS[kind], self.name_of(file))
            except InputError as error:
                return error

        with ThreadPoolExecutor(4) as pool:
            jobs = {
                kind: [pool.submit(read, kind, file) for file in files] for kind, files in self.files.items()
            }
        tables: dict[str, list[Table] | None] = {}
        for kind, of_kind in jobs.items():
            results = [job.result() for job in of_kind]
            read_well = [table for table in results if isinstance(table, Table)]
            findings.problems.extend(str(error) for error in results if isinstance(error, InputError))
            findings.notices.extend(notice for table in read_well for notice in table.notices)
            is_feedback = kind in ("counts", "responses")
            tables[kind] = read_well if is_feedback or len(read_well) == len(results) else None
        return tables


def _sha256(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from error
