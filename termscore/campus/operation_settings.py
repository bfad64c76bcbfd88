"""The `operations:` block of campus.yml."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class OperationSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    approvers: list[Annotated[str, Field(pattern=r"^[\w.@+-]+$")]] = []
    """Airflow user ids. If there are any, one of them must approve each record before it is published."""
    approval_hours: float = Field(default=72, gt=0, le=24 * 90)
    pull_every_hours: int = Field(default=6, ge=1, le=24 * 31)
    without_gpu_worker: Literal["cpu", "fail"] = "cpu"
    keep_comments_days: int | None = Field(default=None, ge=0, le=36500)
    """Counted from the end of their term. By default, comments are kept."""


def of_run(settings: dict[str, Any]) -> OperationSettings:
    """The block in a run's stored settings, read without the second that importing all the others takes."""
    return OperationSettings.model_validate(settings.get("operations", {}))
