"""Sentiment and theme from pretrained models, run on this machine. Needs the `comments` extra."""

import importlib.util
from collections.abc import Iterator, Sequence
from typing import Any

from termscore.comments.settings import CommentSettings
from termscore.errors import TermscoreError

# The model judges each claim. A comment that supports neither is neutral.
CLAIMS = (
    "The sentiment of this course review is negative.",
    "The sentiment of this course review is positive.",
)
# The middle of the range that did equally well on benchmarks/comments_development.csv.
LEAST_SUPPORT = 0.2
MAX_TOKENS = 256
BATCH_CHARACTERS = 6_000


class ModelUnavailable(TermscoreError):
    """It is neither on this machine nor within reach."""


def is_installed() -> bool:
    return importlib.util.find_spec("transformers") is not None


class Analyser:
    def __init__(self, settings: CommentSettings) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._judge = self._load(settings.sentiment_model, transformers.AutoModelForSequenceClassification)
        self._encoder = self._load(settings.theme_model, transformers.AutoModel)
        labels = {label.lower(): place for place, label in self._judge[1].config.id2label.items()}
        if "entailment" not in labels:
            raise TermscoreError(f"{settings.sentiment_model} is not an entailment (zero-shot) model")
        self._entailment = labels["entailment"]
        self._themes = list(settings.themes)
        centres = [self._embed(phrases or [theme]).mean(0) for theme, phrases in settings.themes.items()]
        self._centres = torch.nn.functional.normalize(torch.stack(centres))

    def _load(self, name: str, kind: Any) -> tuple[Any, Any]:
        import torch
        from transformers import AutoTokenizer

        try:
            model = kind.from_pretrained(name, dtype=torch.float32, use_safetensors=True)
            return AutoTokenizer.from_pretrained(name), model.requires_grad_(False).eval().to(self._device)
        except (OSError, ValueError) as error:
            raise ModelUnavailable(
                f"the model {name} cannot be loaded: {str(error).splitlines()[0]}"
            ) from None

    def __call__(self, texts: Sequence[str]) -> list[tuple[int, str]]:
        """Each text's sentiment (-1, 0 or 1) and theme."""
        found: dict[str, tuple[int, str]] = {}
        for batch in _batches(texts):
            nearest = (self._embed(batch) @ self._centres.T).argmax(1).tolist()
            negative, positive = (self._support(batch, claim) for claim in CLAIMS)
            for text, against, favour, theme in zip(batch, negative, positive, nearest, strict=True):
                sentiment = 0 if max(against, favour) < LEAST_SUPPORT else 1 if favour > against else -1
                found[text] = (sentiment, self._themes[theme])
        return [found[text] for text in texts]

    def _tokens(self, tokenizer: Any, *texts: list[str]) -> Any:
        tokens = tokenizer(*texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return tokens.to(self._device)

    def _support(self, texts: list[str], claim: str) -> list[float]:
        tokenizer, model = self._judge
        logits = model(**self._tokens(tokenizer, texts, [claim] * len(texts))).logits
        return logits.double().softmax(1)[:, self._entailment].tolist()

    def _embed(self, texts: list[str]) -> Any:
        tokenizer, model = self._encoder
        tokens = self._tokens(tokenizer, texts)
        summed = (model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(
            1
        )  # (text, width)
        return summed / summed.norm(dim=1, keepdim=True)


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    """Distinct texts of like length, so that little of a batch is padding."""
    batch: list[str] = []
    for text in sorted(set(texts), key=lambda each: (len(each), each)):
        if batch and (len(batch) + 1) * (min(len(text), 4 * MAX_TOKENS) + 60) > BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch
