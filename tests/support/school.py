"""A campus of 32 classes a term, which is just enough for every rule of the gate to apply."""

from tests.support.campus import counts

CLASSES = range(32)
USUAL, REVERSED = "0,0,1,3,6", "6,3,1,0,0"


def roster(term):
    rows = [f"{term},S{number},T{number},C{number},D{number % 2},20" for number in CLASSES]
    return {f"sections/{term}.csv": "\n".join(["term,section,teacher,course,department,enrolled", *rows])}


def ratings(term, usual=USUAL, classes=CLASSES, **exceptions):
    rows = [
        f"{term},S{number},T{number},student,{item},{exceptions.get(f'S{number}', usual)}"
        for number in classes
        for item in ("clear", "overall")
    ]
    return {f"counts/{term}.csv": counts(*rows)}


def term(name, *arguments, **exceptions):
    return roster(name) | ratings(name, *arguments, **exceptions)
