"""LimeSurvey's RemoteControl API."""

import json
from collections.abc import Iterator
from typing import Any

import citric
from citric import exceptions

from termscore.sources.export import Export
from termscore.sources.layouts import arrange
from termscore.sources.pull.http import PullError, Session
from termscore.sources.settings import Api


def fetch(api: Api, secret: str) -> Iterator[Export]:
    url = api.url or ""
    if not url.endswith("remotecontrol"):
        url += "/index.php/admin/remotecontrol"
    try:
        with citric.Client(url, api.user or "", secret, requests_session=Session(api)) as client:
            replies = {survey: _responses(client, survey, api.use_labels) for survey in api.surveys}
    except (exceptions.LimeSurveyError, exceptions.ResponseMismatchError) as error:
        raise PullError(f"LimeSurvey refused: {str(error)[:200]}") from None
    for survey, responses in replies.items():
        if responses:
            names = list(responses[0])
            records = [[response[name] for name in names] for response in responses]
            yield arrange(Export.of_records(records, [[name] for name in names], survey), "limesurvey")


def _responses(client: citric.Client, survey: str, use_labels: bool) -> list[dict[str, Any]]:
    try:
        exported = client.export_responses(
            int(survey), completion_status="complete", response_type="long" if use_labels else "short"
        )
    except exceptions.LimeSurveyStatusError as error:
        # An empty survey and a real error share one field.
        if str(error).startswith(("No Data", "No Response found")):
            return []
        raise
    responses = json.loads(exported)["responses"]
    # Before version 4, each response is wrapped in an object keyed by its id.
    return [each if "id" in each else next(iter(each.values())) for each in responses]
