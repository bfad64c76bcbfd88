"""The cases that trip up evaluation offices, as far as the validator settles them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termscore.campus.folder import Folder
from termscore.campus.identity import principals
from termscore.campus.validator import validate
from termscore.errors import InputError
from tests.support.campus import counts, small_campus

HEADER = "term,section,teacher,course,department,enrolled,role,same_as,series"
RESPONSES = "term,section,teacher,rater,response,submitted_at,clear"


def sections(*rows):
    return "\n".join([HEADER, *(f"2020-spring,{row}" for row in rows)])


def clear(section, teacher, options):
    return f"2020-spring,{section},{teacher},student,clear,{options}"


@pytest.fixture
def checked(tmp_path):
    return lambda files: validate(Folder.at(small_campus(tmp_path, files)))


def by_class(campus):
    term = campus.terms["2020-spring"]
    rows = term.counts.join(term.classes, on="class_no").select("section", "teacher", "counts")
    return {(section, teacher): options for section, teacher, options in rows.iter_rows()}


@pytest.mark.parametrize(
    "links", [("", "A", "A"), ("", "A", "B"), ("B", "A", "a")], ids=["star", "chain", "loop"]
)
def test_students_split_over_three_codes_make_one_class(checked, links):
    campus = checked(
        {
            "sections/all.csv": sections(
                *(f"{code},T1,C,D,10,,{link}," for code, link in zip("ABC", links, strict=True))
            ),
            "counts/a.csv": counts(
                clear("A", "T1", "0,0,0,0,2"), clear("B", "T1", "0,0,0,2,0"), clear("C", "T1", "0,0,1,0,1")
            ),
        }
    )
    assert by_class(campus) == {("A", "T1"): [0, 0, 1, 2, 3]}
    assert campus.terms["2020-spring"].classes.select("enrolled", "also_listed_as").rows() == [
        (30, ["B", "C"])
    ]


def test_results_repeated_under_each_code_count_once(checked):
    campus = checked(
        {
            "sections/all.csv": sections("A,T1,C,D,12,,,", "B,T1,C2,D2,12,,A,"),
            "counts/a.csv": counts(clear("A", "T1", "0,1,0,3,4"), clear("B", "T1", "0,1,0,3,4")),
        }
    )
    assert by_class(campus) == {("A", "T1"): [0, 1, 0, 3, 4]}
    assert campus.terms["2020-spring"].classes["enrolled"].to_list() == [12]
    assert "counted once" in campus.notices[0]


def test_a_cross_listing_to_nowhere_names_both_sections(checked):
    with pytest.raises(InputError, match=r"row 2, column same_as: section A is cross-listed with 'zz'"):
        checked({"sections/all.csv": sections("A,T1,C,D,12,,ZZ,")})


def test_co_teachers_keep_their_own_answers_and_share_the_unnamed(checked):
    campus = checked(
        {
            "sections/all.csv": sections("A,T1,C,D,9,,,", "A,T2,C,D,9,,,", "A,T3,C,D,9,Coordinator,,"),
            "counts/a.csv": counts(
                clear("A", "T1", "0,0,0,0,5"),
                clear("A", "T2", "0,5,0,0,0"),
                clear("A", "", "0,0,1,0,0"),
                clear("A", "T3", "9,0,0,0,0"),
            ),
        }
    )
    assert by_class(campus) == {("A", "T1"): [0, 0, 1, 0, 5], ("A", "T2"): [0, 5, 1, 0, 0]}
    assert "T3 has a role in A that is not scored" in campus.notices[0]


def test_case_spaces_and_aliases_make_one_person(checked):
    campus = checked(
        {
            "teachers.csv": "teacher,name,same_as\nT new,,T old\nT old,First name,",
            "sections/all.csv": sections(
                "A,T old,C,D,9,,,", "B,t  NEW,C,d,9,,,", "C,T2,C,D,9,,,", "E,t2,C,D,9,,,"
            ),
            "counts/a.csv": counts("2020-SPRING, b ,T NEW,Student,Clear,0,0,0,0,5"),
        }
    )
    classes = campus.terms["2020-spring"].classes
    assert classes.select("teacher", "department").rows() == [("T old", "D")] * 2 + [("T2", "D")] * 2
    assert by_class(campus) == {("B", "T old"): [0, 0, 0, 0, 5]}
    assert any("teacher 't2' is taken to be 'T2'" in notice for notice in campus.notices)


def test_a_renamed_course_keeps_its_declared_series(checked):
    campus = checked({"sections/all.csv": sections("A,T1,NEW,D,9,,,OLD", "B,T1,OTHER,D,9,,,")})
    assert campus.terms["2020-spring"].classes["series"].to_list() == ["OLD", "OTHER"]


def test_orphaned_feedback_is_refused_until_it_is_reassigned(checked):
    files = {"counts/a.csv": counts(clear("S1", "T9", "0,0,0,0,5"))}
    with pytest.raises(InputError, match=r"counts/a.csv, row 2, column teacher: .* T9 for section S1"):
        checked(files)
    moved = "reassignments: [{term: 2020-spring, section: S1, from: T9, to: T1}]"
    assert by_class(checked({**files, "campus.yml": moved})) == {("S1", "T1"): [0, 0, 0, 0, 5]}


def test_the_same_row_or_file_twice_counts_once(checked):
    row = clear("S1", "T1", "0,0,0,0,5")
    forms = f"{RESPONSES}\n" + "2020-spring,S2,T2,student,,,4\n" * 3
    campus = checked(
        {
            "counts/a.csv": counts(row, row),
            "counts/b.csv": counts(row),
            "responses/a.csv": forms,
            "responses/b.csv": forms,
        }
    )
    assert by_class(campus) == {("S1", "T1"): [0, 0, 0, 0, 5]}
    assert campus.terms["2020-spring"].responses.height == 3
    assert len(campus.notices) == 2


def test_a_late_file_adds_to_the_first_and_an_overlapping_export_does_not(checked):
    def forms(*rows):
        return "\n".join([RESPONSES, *(f"2020-spring,S1,T1,student,{row}" for row in rows)])

    def count(first, second):
        return (
            checked({"responses/a.csv": first, "responses/b.csv": second})
            .terms["2020-spring"]
            .responses.height
        )

    assert count(forms(",,5", ",,4"), forms(",,5")) == 3
    assert count(forms("a,,5", "b,,4"), forms("b,,4", "c,,4")) == 3
    assert count(forms(",2020-05-01 10:00,5"), forms(",2020-05-01 10:00,5", ",2020-05-02 11:00,5")) == 2
    with pytest.raises(InputError, match="remove the older export"):
        count(forms(*[",,5"] * 20), forms(*[",,5"] * 22))


def test_the_term_window_is_in_local_time(checked):
    def submitted(time):
        form = f"{RESPONSES}\n2020-spring,S1,T1,student,,{time},4"
        return checked({"campus.yml": "time_zone: America/New_York", "responses/a.csv": form})

    assert submitted("2020-05-11T03:30:00Z").notices == []
    assert "after 2020-spring ended; loaded" in submitted("2020-05-18 09:00").notices[0]
    with pytest.raises(InputError, match=r"column submitted_at: 2021-05-01 is outside 2020-spring"):
        submitted("2021-05-01 09:00")


def test_not_applicable_is_kept_apart_and_zero_is_an_answer(checked):
    campus = checked(
        {
            "items.csv": "item,dimension,low,high\nagain,SS,0,10\nonline,CF,0,1",
            "responses/a.csv": "term,section,teacher,rater,again,online\n"
            + "\n".join(f"2020-spring,S1,T1,student,{row}" for row in ("0,Yes", "N/A,n/a", "10,", ",")),
        }
    )
    assert campus.terms["2020-spring"].responses["options"].to_list() == [[0, 0], [1, 2], [11, None]]


def test_each_term_gets_its_own_version_of_an_item(checked):
    campus = checked(
        {
            "items.csv": "item,dimension,low,high,from_term,to_term\n"
            "clear,TE,1,5,,2020-spring\nclear,TE,1,7,2020-fall,",
            "sections/more.csv": "term,section,teacher,course,department\n2020-fall,S1,T1,C1,D1",
        }
    )
    assert [campus.terms[term].items["high"].item() for term in ("2020-spring", "2020-fall")] == [5, 7]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=8), st.randoms())
def test_linked_ids_share_a_principal_whatever_the_order(links, random):
    heads = principals(links)
    assert all(heads.get(source, source) == heads.get(target, target) for source, target in links)
    assert all(heads[head] == head for head in heads.values())
    assert principals(random.sample(links, len(links))) == heads
