"""campus.yml. Every setting has a default."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from termscore.campus.operation_settings import OperationSettings
from termscore.campus.tables import normalise_header, read_text
from termscore.comments.settings import CommentSettings
from termscore.errors import InputError
from termscore.sources.settings import Source
from termscore_ml.settings import ModelSettings

RATERS = ("student", "peer", "expert", "self")
SCORED_DIMENSIONS = ("TE", "SS", "CF", "CR")

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, AfterValidator(normalise_header)]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Block(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, block: Any) -> Any:
        """Keys may be in any case, and one left empty takes its default."""
        if not isinstance(block, Mapping):
            return block
        return {normalise_header(str(key)): value for key, value in block.items() if value is not None}


class RaterWeights(Block):
    student: Weight = 0.5
    peer: Weight = 0.2
    expert: Weight = 0.2
    self: Weight = 0.1

    @model_validator(mode="after")
    def _not_self_alone(self) -> Self:
        if not self.student + self.peer + self.expert:
            raise ValueError("students, peers or experts must have some weight")
        return self


class Judge(Block):
    """One person's pairwise comparisons for AHP: `[a, b, 3]` says that a matters three times as much as b."""

    weight: Annotated[float, Field(gt=0)] = 1
    comparisons: list[tuple[str, str, float]]

    @field_validator("comparisons", mode="before")
    @classmethod
    def _read_fractions(cls, comparisons: Any) -> Any:
        def read(value: Any) -> Any:
            above, bar, below = str(value).partition("/")
            return float(above) / float(below) if bar and float(below) else value

        return [[*pair[:2], *map(read, pair[2:])] for pair in comparisons]


class Weights(Block):
    raters: RaterWeights = RaterWeights()
    over: Annotated[Literal["dimensions", "indicators"], AnyCase] = "dimensions"
    method: Annotated[Literal["equal", "fixed", "ahp", "entropy", "grey"], AnyCase] = "equal"
    fixed: dict[str, Weight] = {}
    judges: list[Judge] = []

    @model_validator(mode="after")
    def _method_has_its_input(self) -> Self:
        for method, key in (("fixed", "fixed"), ("ahp", "judges")):
            if getattr(self, key) and "method" not in self.model_fields_set:
                self.method = method  # type: ignore[assignment]
            if bool(getattr(self, key)) != (self.method == method):
                raise ValueError(f"`{key}` and `method: {method}` go together")
        return self


class GateLimits(Block):
    max_share_without_feedback: Share = 0.5
    max_item_shift: Weight = 1.5
    min_classes_for_shift: Annotated[int, Field(ge=1)] = 30
    notable_shift: Weight = 0.3
    notable_response_rate_fall: Share = 0.1
    small_term_classes: Annotated[int, Field(ge=0)] = 30


class Policy(Block):
    """All that decides a record apart from the feedback. It is stored with each release."""

    min_responses: Annotated[int, Field(ge=1)] = 5
    reliable_responses: Annotated[int, Field(ge=1)] = 15
    reliable_classes: Annotated[int, Field(ge=1)] = 6
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.9
    grade_cuts: tuple[float, float, float, float] = (4.5, 3.5, 2.5, 1.5)
    weights: Weights = Weights()

    @field_validator("grade_cuts")
    @classmethod
    def _best_first(cls, cuts: tuple[float, ...]) -> tuple[float, ...]:
        if len(set(cuts)) < len(cuts) or not all(1 < cut <= 5 for cut in cuts):
            raise ValueError("give four different cuts, above 1 and up to 5")
        return tuple(sorted(cuts, reverse=True))


class Reassignment(Block):
    term: str
    section: str
    from_teacher: str = Field(alias="from")
    to_teacher: str = Field(alias="to")


class Settings(Policy):
    name: str | None = None
    time_zone: str = "UTC"
    late_days: Annotated[int, Field(ge=0, le=3650)] = 60
    hold_back_small_changes: bool = True
    unscored_roles: list[Name] = ["coordinator", "course_coordinator", "administrator", "observer"]
    school_numbers: list[Name] = ["progress", "homework_completion", "pass_rate"]
    group_columns: list[Name] = []
    reassignments: list[Reassignment] = []
    gate: GateLimits = GateLimits()
    models: ModelSettings = ModelSettings()
    sources: dict[str, Source] = {}
    comments: CommentSettings = CommentSettings()
    operations: OperationSettings = OperationSettings()

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        known = {name.lower(): name for name in available_timezones()}
        if zone.lower() not in known:
            raise ValueError("not a time zone; use a name such as America/New_York")
        return known[zone.lower()]

    @property
    def policy(self) -> Policy:
        return Policy(**{name: getattr(self, name) for name in Policy.model_fields})


def read_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        return Settings.model_validate(yaml.safe_load(read_text(path)) or {})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path.name}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path.name}: not a text file") from None
    except ValidationError as error:
        raise InputError("\n".join(_explain(path.name, problem) for problem in error.errors())) from None


def _explain(name: str, problem: Mapping[str, Any]) -> str:
    cause = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return (
        f"{name}, {'.'.join(map(str, problem['loc'])) or 'top level'}: {cause.removeprefix('Value error, ')}"
    )
