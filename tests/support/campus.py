"""Writes small campus folders for tests."""

from textwrap import dedent

TERMS = """
    term,starts_on,ends_on
    2020-spring,2020-01-10,2020-05-10
    2020-fall,2020-08-20,2020-12-10
    2021-spring,2021-01-10,2021-05-10
    2021-fall,2021-08-20,2021-12-10
    2099-fall,2099-08-20,2099-12-10
"""
ITEMS = """
    item,dimension,low,high
    clear,TE,1,5
    overall,overall,1,5
"""
SECTIONS = """
    term,section,teacher,course,department,enrolled
    2020-spring,S1,T1,C1,D1,30
    2020-spring,S2,T2,C2,D1,20
"""
COUNTS_HEADER = "term,section,teacher,rater,item,n1,n2,n3,n4,n5"


def write(folder, files):
    """Each text goes to its path, without its indentation. None removes the file."""
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text).strip() + "\n", encoding="utf-8")
    return folder


def small_campus(folder, files=None):
    """Two classes with no feedback, unless `files` adds to or replaces them."""
    return write(
        folder, {"terms.csv": TERMS, "items.csv": ITEMS, "sections/all.csv": SECTIONS, **(files or {})}
    )


def counts(*rows):
    return "\n".join([COUNTS_HEADER, *rows])
