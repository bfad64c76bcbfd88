"""Sentiment beside VADER, themes, and redaction.

sentiment.csv has `sentiment` (-1, 0 or 1) and `text`, and no setting was chosen on it. The claims, their
threshold and the themes were chosen on comments_development.csv, which is model-written and model-labelled.
"""

import time
from collections import Counter
from pathlib import Path

import polars as pl
from faker import Faker
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from termscore.comments.analysis import Analyser
from termscore.comments.redaction import WORD, Redactor
from termscore.comments.settings import CommentSettings

LOCALES = ["en_US", "en_GB", "en_IN", "es_MX", "de_DE", "fr_FR", "tr_TR", "pl_PL", "id_ID", "sw"]
FRAMES = {
    "full name": "I worked with {first} {last} on the project.",
    "first name, opening a sentence": "{first} never let the rest of us speak.",
    "first name, in lower case": "it was unfair that {lower} got more time",
}


def redaction(texts: list[str]) -> None:
    redact = Redactor()
    people = []
    for locale in LOCALES:
        faker = Faker(locale)
        faker.seed_instance(0)
        people += [(faker.first_name(), faker.last_name()) for _ in range(200)]
    for kind, frame in FRAMES.items():
        removed = 0
        for first, last in people:
            left = WORD.findall(redact(frame.format(first=first, last=last, lower=first.lower())))
            removed += not Counter(left) - Counter([*WORD.findall(frame), *["[name]"] * 9])
        print(f"redaction, {kind}: {removed / len(people):.1%} of {len(people):,} removed")
    start = time.process_time()
    redacted = [redact(text) for text in texts]
    seconds = time.process_time() - start
    marks, words = sum(text.count("[") for text in redacted), sum(len(text.split()) for text in texts)
    print(f"redaction: {marks} marks in {words:,} words, {len(texts) / seconds:,.0f} comments a second")


def sentiment(texts: list[str], labels: list[int]) -> None:
    vader = SentimentIntensityAnalyzer()
    # Its authors' thresholds.
    scores = [vader.polarity_scores(text)["compound"] for text in texts]
    guesses = {"VADER": [(score >= 0.05) - (score <= -0.05) for score in scores]}
    analyse, redact = Analyser(CommentSettings()), Redactor()
    start = time.process_time()
    guesses["termscore"] = [found for found, _ in analyse([redact(text) for text in texts])]
    print(f"analysis: {len(texts) / (time.process_time() - start):.1f} comments a second for each core")
    for name, guessed in guesses.items():
        pairs = list(zip(guessed, labels, strict=True))
        errors, opposite = sum(a != b for a, b in pairs), sum(a * b < 0 for a, b in pairs)
        neutral = sum(a == b == 0 for a, b in pairs)
        print(
            f"{name}: {errors} errors in {len(pairs)}, {opposite} of the opposite sign; "
            f"{neutral} of {labels.count(0)} neutral found"
        )
    development = pl.read_csv(Path(__file__).with_name("comments_development.csv"))
    themes = pl.Series([theme for _, theme in analyse(development["text"].to_list())])
    print(f"themes, development set: {(themes == development['theme']).sum()} of {development.height} agree")


def main(data: Path) -> None:
    comments = pl.read_csv(data / "comments" / "sentiment.csv")
    redaction(comments["text"].to_list())
    sentiment(comments["text"].to_list(), comments["sentiment"].to_list())
