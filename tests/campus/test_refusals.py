"""Bad input is refused with its file, row, column and cause."""

import re

import pytest

from termscore.campus.folder import Folder
from termscore.campus.validator import validate
from termscore.errors import InputError
from tests.support.campus import counts, small_campus

GOOD = "2020-spring,S1,T1,student,clear,0,0,1,2,3"
FORMS = "term,section,teacher,rater,response,clear"
ITEMS = "item,dimension,low,high,from_term,indicator"
FOUR_DIMENSIONS = "item,dimension,low,high\na,TE,1,5\nb,SS,1,5\nc,CF,1,5\nd,CR,1,5"

CASES = [
    ({"terms.csv": None}, "terms.csv is missing"),
    ({"sections/all.csv": None}, "sections/: no file"),
    ({"terms.csv": "term,starts_on,ends_on\n2020-spring,2020-01-10,soon"}, "row 2, column ends_on: 'soon' is not a date"),
    ({"terms.csv": "term,starts_on,ends_on\n2020-spring,2020-06-10,2020-01-01"}, "column ends_on: is before starts_on"),
    ({"terms.csv": "term,starts_on,ends_on"}, "'2020-spring' is not in terms.csv"),
    ({"items.csv": f"{ITEMS}\nclear,CS,1,5,,"}, "items.csv, row 2, column dimension: 'CS' is not TE"),
    ({"items.csv": f"{ITEMS}\nclear,TE,5,1,,"}, "column high: must be above low"),
    ({"items.csv": f"{ITEMS}\nclear,TE,1,5,,\nclear,TE,1,7,2020-fall,"}, "row 3, column from_term: two versions"),
    ({"items.csv": f"{ITEMS}\na,TE,1,5,,X\nb,TE,1,5,,X > Y"}, "both an indicator and the parent"),
    ({"items.csv": ITEMS, "counts/a.csv": counts(GOOD)}, "no item 'clear'"),
    ({"sections/b.csv": "term,section,teacher,course,department,enrolled\n2020-spring,S1,T1,C1,D1,31"}, "sections/b.csv, row 2, column teacher: section S1 with teacher T1 in 2020-spring disagrees with sections/all.csv, row 2"),
    ({"sections/b.csv": "term,section,teacher,course,department,enrolled\n2020-spring,S3,T1,C1,,-4"}, "column enrolled: '-4' is not a whole number"),
    ({"counts/a.csv": counts(GOOD, "2020-spring,S1,T1,student,overall,0,0,-1,2,3")}, "counts/a.csv, row 3, column n3: '-1'"),
    ({"counts/a.csv": counts(GOOD.replace(",3", ",2.5"))}, "row 2, column n5: '2.5' is not a whole number"),
    ({"counts/a.csv": counts(GOOD.replace("S1", "S9"))}, "column section: 2020-spring has no section S9"),
    ({"counts/a.csv": counts(GOOD.replace("2020", "1999"))}, "column term: '1999-spring' is not in terms.csv"),
    ({"counts/a.csv": counts(GOOD.replace("student", "dean"))}, "column rater: 'dean'"),
    ({"counts/a.csv": counts(GOOD.replace("clear", "fun"))}, "column item: items.csv has no item 'fun'"),
    ({"counts/a.csv": counts(GOOD), "counts/b.csv": counts(GOOD + "0")}, "counts/b.csv, row 2, column item: the student count of clear for section S1, teacher T1 in 2020-spring disagrees with counts/a.csv"),
    ({"counts/a.csv": counts(GOOD), "items.csv": f"{ITEMS}\nclear,TE,1,7,,"}, "clear has 7 options, but the file stops at n5"),
    ({"counts/a.csv": counts(GOOD), "items.csv": f"{ITEMS}\nclear,TE,1,4,,"}, "n5 has answers, but clear has 4 options"),
    ({"counts/a.csv": counts(GOOD), "responses/a.csv": f"{FORMS}\n2020-spring,S1,T1,student,,4"}, "disagrees with the responses in responses/a.csv"),
    ({"responses/a.csv": f"{FORMS}\n2020-spring,S1,T1,student,,6"}, "responses/a.csv, row 2, column clear: 6 is not a whole number from 1 to 5"),
    ({"responses/a.csv": f"{FORMS}\n2020-spring,S1,T1,student,r,4\n2020-spring,S1,T1,student,r,5"}, "row 3, column response"),
    ({"responses/a.csv": f"{FORMS},cleer\n2020-spring,S1,T1,student,,4,5"}, "column cleer: holds ratings"),
    ({"campus.yml": "min_response: 3"}, "campus.yml, min_response: no such setting"),
    ({"campus.yml": "a: [1"}, "not valid YAML"),
    ({"campus.yml": "time_zone: Mars"}, "campus.yml, time_zone: not a time zone"),
    ({"campus.yml": "weights: {raters: {student: 0, peer: 0, expert: 0}}"}, "must have some weight"),
    ({"campus.yml": "weights: {over: indicators}"}, "clear has none"),
    ({"campus.yml": "weights: {fixed: {XX: 1}}"}, "'XX' is none of the dimensions"),
    ({"campus.yml": "weights: {fixed: {TE: 1, CS: 1}}"}, "size is not merit"),
    ({"items.csv": FOUR_DIMENSIONS, "campus.yml": "weights: {fixed: {TE: 1}}"}, "must name TE, SS, CF, CR"),
    ({"items.csv": FOUR_DIMENSIONS, "campus.yml": "weights: {judges: [{comparisons: [[TE, SS, 3], [SS, CF, 3], [TE, CF, 1/5], [TE, CR, 1], [SS, CR, 1/3], [CF, CR, 1/9]]}]}"}, "Reconsider 'CF' against 'TE'"),
]  # fmt: skip


def refusal(folder, files):
    with pytest.raises(InputError) as error:
        validate(Folder.at(small_campus(folder, files)))
    return str(error.value)


@pytest.mark.parametrize(("files", "message"), CASES, ids=[message[:40] for _, message in CASES])
def test_the_cause_is_named(tmp_path, files, message):
    assert message in refusal(tmp_path, files)


def test_problems_in_several_files_are_listed_together(tmp_path):
    message = refusal(
        tmp_path,
        {
            "campus.yml": "colour: blue",
            "counts/a.csv": counts(GOOD.replace("S1", "S9"), GOOD.replace(",3", ",x")),
            "counts/b.csv": "term,section\n2020-spring,S1",
            "responses/a.csv": f"{FORMS}\n2020-spring,S2,T2,student,,9",
        },
    )
    assert sorted(re.findall(r"^  ([\w/.]+)", message, re.MULTILINE)) == [
        "campus.yml",
        *["counts/a.csv"] * 2,
        "counts/b.csv",
        "responses/a.csv",
    ]


def test_a_raters_words_and_id_stay_out_of_messages(tmp_path):
    rows = ["id-771,private words", "id-771,4", "id-772,20231234"]
    message = refusal(
        tmp_path,
        {"responses/a.csv": "\n".join([FORMS, *(f"2020-spring,S1,T1,student,{row}" for row in rows)])},
    )
    assert "row 2, column clear" in message
    assert not re.search("id-77|private|2023", message)


def test_rows_with_one_fault_are_counted_together_over_files_and_terms(tmp_path):
    files = {
        f"counts/{term}.csv": counts(*(f"{term},S{n},T1,student,fun,0,0,1,2,3" for n in range(15)))
        for term in ("2020-spring", "2020-fall")
    }
    lines = refusal(tmp_path, files).splitlines()[1:]
    assert lines[0] == "  counts/2020-fall.csv, row 2, column item: items.csv has no item 'fun' for 2020-fall"
    assert lines[20:] == ["  ... and 10 more rows like that"]


def test_unreadable_feedback_is_named_even_when_the_terms_are_missing(tmp_path):
    message = refusal(tmp_path, {"terms.csv": None, "counts/a.csv": "term,section\n2020-spring,S1"})
    assert "terms.csv is missing" in message and "counts/a.csv: missing columns" in message
