"""Qualtrics: start an export, poll it, and read the zipped CSV."""

import io
import zipfile
from collections.abc import Iterator

from termscore.campus.sheets import decode, parse_text, readable, unpack
from termscore.sources.export import Export
from termscore.sources.layouts import LAYOUTS, arrange
from termscore.sources.pull.http import PullError, Session
from termscore.sources.settings import Api


def fetch(api: Api, secret: str) -> Iterator[Export]:
    with Session(api) as session:
        session.headers["X-API-TOKEN"] = secret
        for survey in api.surveys:
            # No date filter: it goes by the recorded date, and partial responses are recorded days late.
            url = f"{api.url}/API/v3/surveys/{survey}/export-responses"
            job = session.post(url, json={"format": "csv", "useLabels": api.use_labels}).json()["result"]
            for _ in session.polls():
                # The percentage reaches 100 before the file exists.
                progress = session.get(f"{url}/{job['progressId']}").json()["result"]
                if progress["status"] == "failed":
                    raise PullError(f"Qualtrics could not export {survey}")
                if progress["status"] == "complete":
                    break
            packed = session.get(f"{url}/{progress['fileId']}/file").content
            with readable(survey), zipfile.ZipFile(io.BytesIO(packed)) as archive:
                (part,) = archive.namelist()
                text = decode(unpack(archive.open(part), survey), survey)
            export = Export.of_sheet(parse_text(text, LAYOUTS["qualtrics"].marks, survey), survey)
            export.time_zone = "UTC"
            yield arrange(export, "qualtrics")
