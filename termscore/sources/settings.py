"""The `sources:` block of campus.yml. It imports nothing heavy, as every command reads it."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Kind = Literal["responses", "counts", "sections"]
Tool = Literal[
    "table",
    "qualtrics",
    "google_forms",
    "microsoft_forms",
    "moodle",
    "canvas",
    "limesurvey",
    "wenjuanxing",
    "oneroster",
    "sql",
]

REQUIRED_FIELDS: dict[Kind, tuple[str, ...]] = {
    "responses": ("term", "section"),
    "counts": ("term", "section", "item", "n1"),
    "sections": ("term", "section", "teacher", "course", "department"),
}
RESPONSE_FIELDS = ("term", "section", "teacher", "rater", "response", "stage", "submitted_at")


def _as_text(value: Any) -> Any:
    # YAML reads a bare Yes as true, and 2024-09-01 as a date.
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float | date) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_column(value: Any) -> Any:
    return value if isinstance(value, dict | BaseModel) else {"column": value}


def _one_group(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    if groups != 1:
        raise ValueError("needs exactly one (group), around the part to keep")
    return pattern


def _known_zone(zone: str) -> str:
    if zone not in available_timezones():
        raise ValueError("not a time zone; write one such as Europe/Zurich")
    return zone


def _private_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query:
        raise ValueError("give the server's address alone; secrets come from a connection")
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        raise ValueError("must start with https://, since a secret and students' answers travel over it")
    return url.rstrip("/")


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
Pattern = Annotated[str, AfterValidator(_one_group)]
Labels = dict[Text, int | Literal["N/A"] | None]


class Block(BaseModel):
    # A secret pasted into the wrong place must not come back in the error.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Origin(Block):
    """Where one field comes from. A bare name means a column."""

    column: Texts = []
    value: Text | None = None
    file_name: Pattern | None = None
    by_date: bool = False
    join: str = "-"
    pattern: Pattern | None = None
    rename: dict[Text, Text] = {}
    default: Text | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.column, self.value, self.file_name, self.by_date))) != 1:
            raise ValueError("give exactly one of column, value, file_name and by_date")
        return self


class Item(Block):
    column: Text
    labels: Labels | str | None = None
    optional: bool = False


class Long(Block):
    """The columns of a table with one answer a row."""

    question: Text
    answer: Text


class Api(Block):
    url: Annotated[str, AfterValidator(_private_address)] | None = None
    connection: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = None
    user: str | None = None
    surveys: list[Annotated[Text, Field(pattern=r"^\w+$")]] = []
    courses: list[int] = []
    account: int | None = None
    enrollment_term: int | None = None
    title: str | None = None
    query: str | None = None
    use_labels: bool = False
    timeout_seconds: float = Field(60, gt=0, le=3600)
    deadline_seconds: float = Field(1800, gt=0, le=86400)
    retries: int = Field(4, ge=0, le=10)
    wait_seconds: float = Field(1, gt=0, le=60)


class Source(Block):
    tool: Tool = "table"
    into: Kind = "responses"
    files: Texts = []
    api: Api | None = None
    fields: dict[str, Annotated[Origin, BeforeValidator(_as_column)] | None] = {}
    items: dict[Text, Annotated[Item, BeforeValidator(_as_column)]] = {}
    comments: Texts = []
    labels: Labels | str = {}
    scales: dict[str, Labels] = {}
    long: Long | None = None
    where: dict[Text, Texts] = {}
    skip: dict[Text, Texts] = {}
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    day_first: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _rosters_give_sections(cls, given: Any) -> Any:
        is_roster = isinstance(given, dict) and given.get("tool") in ("oneroster", "sql")
        return {"into": "sections", **given} if is_roster else given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.files) == bool(self.api):
            raise ValueError("give either files or api")
        if self.api:
            _check_api(self.tool, self.api)
        elif self.tool == "sql":
            raise ValueError("sql needs api, with a query")
        if self.into == "responses":
            if not self.items and not self.comments:
                raise ValueError("map at least one item or comment")
            if unknown := set(self.fields).difference(RESPONSE_FIELDS):
                raise ValueError(f"unknown field {min(unknown)}; the fields are {', '.join(RESPONSE_FIELDS)}")
            if taken := {item.casefold() for item in self.items}.intersection((*RESPONSE_FIELDS, "comment")):
                raise ValueError(f"{min(taken)} is a field, and cannot name an item")
        elif self.items or self.comments or self.long:
            raise ValueError("items, comments and long belong to a source of responses")
        if any(origin and origin.by_date for field, origin in self.fields.items() if field != "term"):
            raise ValueError("only term can be found by_date")
        for labels in (self.labels, *(item.labels for item in self.items.values())):
            if isinstance(labels, str) and labels not in self.scales:
                raise ValueError(f"there is no scale named {labels}")
        return self

    def labels_of(self, item: Item) -> Labels:
        labels = self.labels if item.labels is None else item.labels
        return self.scales[labels] if isinstance(labels, str) else labels


def _check_api(tool: Tool, api: Api) -> None:
    needs = {
        "qualtrics": (api.url and api.surveys, "url and surveys"),
        "limesurvey": (api.url and api.surveys and api.user, "url, user and surveys"),
        "moodle": (
            api.url and (api.surveys or (api.courses and api.title)),
            "url, and surveys or courses and title",
        ),
        "canvas": (
            api.url and api.title and (api.courses or api.account),
            "url, title, and courses or account",
        ),
        "sql": (api.query, "query"),
    }
    if tool not in needs:
        raise ValueError(f"{tool} is read from files; api works with {', '.join(needs)}")
    if not needs[tool][0]:
        raise ValueError(f"the {tool} api needs {needs[tool][1]}")
