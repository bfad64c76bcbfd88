"""What a campus may choose about the models. Light to import: no numpy, no torch."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class ModelSettings(BaseModel):
    """The `models:` block of campus.yml."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    network: Literal["gru", "paper"] = "gru"
    """`gru` is the small production network; `paper` has the first paper's whole framework."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    seed: int = Field(default=0, ge=0, lt=2**31)
    holdout_terms: int = Field(default=3, ge=1)
    """How many of the newest terms judge the models and calibrate their intervals."""
    min_training_classes: int = Field(default=500, ge=50)
    """With fewer scored classes to learn from, only the baseline forecasts."""
    refit_every: int = Field(default=3, ge=1)
    """A stored network is updated term by term, and trained afresh on every this-many-th run."""
    start_from: str | None = None
    """The name of an imported model from which the network starts, in place of random weights."""
    synthetic_share: float = Field(default=0.0, ge=0, le=1)
    """Rows made by the auxiliary-classifier GAN, as a share of the real training rows."""
