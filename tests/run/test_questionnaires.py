"""Scales, statistics and questionnaire versions, from files to views."""

import pandas as pd
import pytest

from tests.support.campus import small_campus

ITEMS = """
    item,dimension,low,high,reverse,from_term,to_term,text
    clear,TE,1,5,,,2020-spring,Clear
    clear,TE,1,7,,2020-fall,,Clear
    dull,SS,1,5,yes,,,Dull
    pace,CF,1,5,middle,,,Too slow to too fast
    again,CR,0,10,,,2020-spring,Would take again
    online,CR,0,1,,,2020-spring,Notes were online
    percent,CR,0,100,,,2020-spring,Share of classes prepared
    room,context,1,5,,,,The room
"""
FORMS = """
    term,section,teacher,rater,response,student_name,email,dull,pace,again,online,percent,room
    2020-spring,S1,T1,student,id-4401,Secret Name,secret@example.org,1,3,0,yes,100,1
    2020-spring,S1,T1,student,id-4402,Secret Name,secret@example.org,1,3,10,yes,50,1
    2020-spring,S1,T1,student,id-4403,Secret Name,secret@example.org,2,2,10,yes,75,1
    2020-spring,S1,T1,student,id-4404,Secret Name,secret@example.org,2,4,5,yes,75,1
    2020-spring,S1,T1,student,id-4405,Secret Name,secret@example.org,4,5,5,no,0,1
    2020-spring,S1,T1,student,id-4406,Secret Name,secret@example.org,N/A,N/A,N/A,N/A,N/A,N/A
"""
COUNTS = """
    term,section,teacher,rater,item,n1,n2,n3,n4,n5,n6,n7
    2020-spring,S2,=T2,student,clear,2,0,0,9,10,,
    2020-spring,S3,T3,student,clear,0,0,0,0,5,,
    2020-spring,S3,T4,student,clear,0,5,0,0,0,,
    2020-spring,S3-b,T3,student,dull,1,1,1,1,1,,
    2020-spring,S4,T5,student,clear,0,0,0,3,3,,
    2020-spring,S5,T5,student,clear,5,0,0,0,5,,
    2020-fall,S1,T1,student,clear,0,0,0,0,0,0,5
    2020-fall,S1,T1,student,dull,5,0,0,0,0,,
"""
SECTIONS = """
    term,section,teacher,course,department,enrolled,role,same_as
    2020-spring,S1,T1,C,D,,,
    2020-spring,S2,=T2,C,D,,,
    2020-spring,S3,T3,C,D,,,
    2020-spring,S3,T4,C,D,,,
    2020-spring,S3,T9,C,D,,coordinator,
    2020-spring,S3-b,T3,C2,D,,,S3
    2020-spring,S4,T5,C,D,,,
    2020-spring,S5,T5,C,D,,,
    2020-fall,S1,T1,C,D,,,
"""


@pytest.fixture(scope="module")
def published(new_workspace, tmp_path_factory):
    workspace = new_workspace()
    files = {
        "items.csv": ITEMS,
        "responses/a.csv": FORMS,
        "counts/a.csv": COUNTS,
        "sections/all.csv": SECTIONS,
    }
    workspace.publish(small_campus(tmp_path_factory.mktemp("campus"), files))
    return workspace


@pytest.fixture(scope="module")
def results(published):
    return published.view("item_results", "term", "section", "teacher", "item").loc["2020-spring"]


@pytest.fixture(scope="module")
def classes(published):
    return published.view("class_scores", "term", "section", "teacher")


def test_every_scale_is_mapped_to_one_to_five(results):
    means = {"dull": 4, "pace": 3.4, "again": 3.4, "online": 4.2, "percent": 3.4, "room": 1}
    assert results.loc["S1", "T1"]["mean"].to_dict() == pytest.approx(means)


def test_not_applicable_is_counted_apart(results, classes):
    assert results.loc["S1", "T1"][["answers", "not_applicable"]].drop_duplicates().to_numpy().tolist() == [
        [5, 1]
    ]
    assert classes.responses["2020-spring", "S1", "T1"] == 5


def test_without_an_overall_item_it_is_all_scored_items_and_never_context(classes):
    assert classes.overall["2020-spring", "S1", "T1"] == pytest.approx((4 + 3.4 + 3.4 + 4.2 + 3.4) / 5)


def test_the_statistics_that_offices_expect(results):
    dalhousie, split, uniform = (
        results.loc["S2", "=T2", "clear"],
        results.loc["S5", "T5", "clear"],
        results.loc["S3", "T3", "dull"],
    )
    assert dalhousie.interpolated_median == pytest.approx(4.44, abs=0.005)
    assert dalhousie.percent_favourable == pytest.approx(100 * 19 / 21)
    assert (split.interpolated_median, split.dispersion) == (3, 1)
    assert (uniform.dispersion, uniform.percent_favourable) == (0.8, 40)


def test_a_tie_at_a_grade_cut_goes_up(classes):
    assert classes.loc["2020-spring", "S4", "T5"][["tae", "grade"]].tolist() == [4.5, 5]


def test_equal_answers_still_leave_an_interval(classes):
    low, high = classes.loc["2020-spring", "S3", "T3"][["te_low", "te_high"]]
    assert low < 4.8 < high == 5


def test_co_teachers_are_scored_apart_and_a_coordinator_not_at_all(classes):
    assert classes.te["2020-spring", "S3"].to_dict() == {"T3": 5, "T4": 2}


def test_a_cross_listed_class_is_counted_once_and_found_under_each_code(published):
    listings = published.view("class_listings").query("teacher == 'T3'")
    assert sorted(listings[["section", "scored_as", "tae"]].to_numpy().tolist()) == [
        ["S3", "S3", 4],
        ["S3-b", "S3", 4],
    ]
    assert published.view("teacher_scores", "teacher").responses["T3"] == 5


def test_a_changed_questionnaire_gives_null_and_a_flag_never_zero(published, classes):
    fall = classes.loc["2020-fall", "S1", "T1"]
    assert (fall.te, fall.tae) == (5, 5)
    assert pd.isna(fall.cr)
    comparable = published.view("items", "term", "item").is_comparable["2020-fall"].to_dict()
    assert comparable == {"clear": False, "dull": True, "pace": False, "room": False}


def test_without_enrolment_there_is_no_course_size(classes):
    assert classes[["cs", "response_rate"]].isna().all(axis=None)


def test_no_students_name_address_or_id_is_stored_or_logged(published):
    tables = published.query(
        "select schemaname, tablename from pg_tables where schemaname !~ '^(pg_|information)'"
    )
    for schema, table in tables.itertuples(index=False):
        found = published.query(
            f"select 1 from {schema}.{table} as line where line::text ~* 'secret[ @]|id-440'"
        )
        assert found.empty, table
    for log in (published.home / "logs").iterdir():
        assert "id-440" not in log.read_text()
