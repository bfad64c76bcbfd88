"""How feedback is shared out over files makes no difference."""

from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termscore.campus.folder import Folder
from termscore.campus.validator import validate
from tests.support.campus import COUNTS_HEADER, SECTIONS, small_campus

TERMS = ("2020-spring", "2020-fall")
ROSTER = {"sections/fall.csv": SECTIONS.replace("spring", "fall")}
ROWS = {
    "counts": [
        f"{term},S{n},T{n},student,{item},{n},0,{len(term)},{len(item)},1"
        for term in TERMS
        for n in (1, 2)
        for item in ("clear", "overall")
    ],
    "responses": [f"{term},S{n % 2 + 1},T{n % 2 + 1},peer,r{n},{n + 1}," for term in TERMS for n in range(4)],
}
HEADERS = {"counts": COUNTS_HEADER, "responses": "term,section,teacher,rater,response,clear,overall"}


def contents(folder, files):
    terms = validate(Folder.at(small_campus(folder, ROSTER | files))).terms
    return {
        (term, part.name): getattr(rows, part.name).rows()
        for term, rows in terms.items()
        for part in fields(rows)
    }


def laid_out(order, file_numbers):
    files = {}
    for kind, rows in ROWS.items():
        for place, number in zip(order, file_numbers, strict=True):
            name = f"{kind}/{number}.csv"
            files[name] = f"{files.get(name, HEADERS[kind])}\n{rows[place]}"
    return files


@pytest.fixture(scope="module")
def from_one_file_each(tmp_path_factory):
    found = contents(tmp_path_factory.mktemp("campus"), laid_out(range(8), [0] * 8))
    assert found["2020-fall", "counts"][0] == (1, "student", "final", 1, 0, [1, 0, 9, 5, 1])
    return found


@settings(max_examples=15)
@given(st.permutations(range(8)), st.lists(st.integers(0, 3), min_size=8, max_size=8))
def test_rows_may_lie_in_any_file_and_order(tmp_path_factory, from_one_file_each, order, file_numbers):
    assert contents(tmp_path_factory.mktemp("campus"), laid_out(order, file_numbers)) == from_one_file_each


def test_one_terms_date_settles_the_order_of_day_and_month_for_its_whole_file(tmp_path):
    rows = "term,section,teacher,rater,submitted_at,clear\n"
    rows += "2020-spring,S1,T1,peer,25/04/2020,4\n2020-fall,S1,T1,peer,01/12/2020,5"
    found = contents(tmp_path, {"responses/a.csv": rows})
    assert found["2020-fall", "responses"] == [(1, "peer", "final", [5, None])]
