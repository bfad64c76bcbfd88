"""How names and ids are compared. Light to import."""


def fold(text: str) -> str:
    """Letter case and spacing do not count."""
    return " ".join(text.lower().split())
