"""The `comments:` block of campus.yml."""

from pydantic import BaseModel, ConfigDict, Field

# A theme is described by a few phrases, and a comment goes to the theme that it is nearest to in meaning.
THEMES = {
    "teaching": [
        "how clearly the teacher explains",
        "the lectures and the teacher's way of presenting",
        "an engaging or boring lecturer",
    ],
    "assessment": ["exams, quizzes and tests", "grading, marks and feedback on assignments"],
    "workload": ["the amount of work and the hours it takes", "how difficult the course is and its pace"],
    "content": ["the topics and subject matter, and what I learned", "the textbook, readings and materials"],
    "support": ["office hours, answering emails and getting help", "respect and kindness towards students"],
    "organisation": [
        "the schedule, deadlines and syllabus",
        "how well organised the course is",
        "the room, equipment and website",
    ],
    "general": ["I liked this course", "I disliked this course", "no comment"],
}


class CommentSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    store: bool = True
    keep_words: list[str] = []
    redact_words: list[str] = []
    analyse: bool = True
    sentiment_model: str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    theme_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    themes: dict[str, list[str]] = Field(default=THEMES, min_length=1)
