"""The `comments:` block of campus.yml."""

from pydantic import BaseModel, ConfigDict


class CommentSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
