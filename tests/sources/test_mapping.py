import csv
import gzip
import zipfile
from collections import Counter
from datetime import date

import polars as pl
import pytest
from openpyxl import Workbook
from pydantic import ValidationError

from termscore.errors import InputError
from termscore.sources.files import read_source_file, source_files
from termscore.sources.mapping import Calendar
from termscore.sources.settings import Source
from tests.sources.samples import CANVAS, CANVAS_IN_GERMAN, ONEROSTER, QUALTRICS, WENJUANXING

ONE_CLASS = {"term": {"value": "fall"}, "section": {"value": "S1"}}
AGREEMENT = {"Strongly disagree": 1, "Disagree": 2, "Neutral": 3, "Agree": 4, "Strongly agree": 5}
CALENDAR = Calendar(
    "America/New_York",
    pl.DataFrame(
        [("fall", date(2024, 9, 1), date(2025, 1, 3)), ("spring", date(2025, 1, 1), date(2025, 6, 1))],
        schema=["term", "starts_on", "release_on"],
        orient="row",
    ),
)


@pytest.fixture
def mapped(tmp_path):
    def read(text, name="export.csv", fields=(), **mapping):
        if text is not None:
            (tmp_path / name).write_text(text, encoding="utf-8")
        source = Source(files=name, fields=ONE_CLASS | dict(fields), **mapping)
        return read_source_file(tmp_path / name, name, source, CALENDAR)

    return read


def test_only_mapped_columns_come_out(mapped):
    table = mapped(QUALTRICS, tool="qualtrics", items={"clarity": "QID1"}, comments="Anything else?")
    assert set(table.rows.columns) == {
        "term",
        "section",
        "teacher",
        "rater",
        "response",
        "submitted_at",
        "clarity",
        "comment",
        "_row",
    }
    assert "example.edu" not in table.rows.write_csv()


def test_qualtrics_previews_spam_zone_and_unanswered(mapped):
    table = mapped(QUALTRICS, tool="qualtrics", items={"clarity": "The teacher was clear", "pace": "QID2"})
    assert table.rows.select("response", "clarity", "pace", "submitted_at", "_row").rows() == [
        ("R_1", "5", "3", "2024-12-13T23:30:00", 4),
        ("R_4", "4", None, "2024-12-01T12:00:00", 7),
    ]
    assert table.notices == ("export.csv: left out 2 previews, tests or spam",)


def test_two_questions_of_one_name_are_told_apart_by_import_id(mapped):
    with pytest.raises(InputError, match="2 columns are called 'Q1'; map one of QID1, QID2"):
        mapped(QUALTRICS, tool="qualtrics", items={"clarity": "Q1"})


def test_qualtrics_without_its_extra_header_rows_loses_no_response(mapped):
    lines = QUALTRICS.replace("Q1,Q1", "Q1,Q2").splitlines(keepends=True)
    for kept in (lines[:1], lines[:2], lines[:1] + lines[2:3]):
        assert mapped("".join(kept + lines[3:]), tool="qualtrics", items={"a": "Q1"}).rows["a"].to_list() == [
            "5",
            "4",
        ]


@pytest.mark.parametrize("text", [CANVAS, CANVAS_IN_GERMAN])
def test_canvas_reads_answers_not_points_and_the_last_attempt(mapped, text):
    table = mapped(
        text, tool="canvas", fields={"section": "section_sis_id"}, items={"a": "Clear?", "b": "902"}
    )
    assert table.rows.select("section", "a", "b").rows() == [("S1", "5", "4"), ("S2", "2", "3")]


def test_microsoft_forms(mapped, tmp_path):
    book = Workbook()
    book.active.append(["ID", "Start time", "Completion time", "Email", "Name", "Clear?\u00a0"])
    book.active.append(
        [1, date(2024, 12, 1), date(2024, 12, 2), "ann@example.edu", "Ann", "Strongly\u00a0agree"]
    )
    book.save(tmp_path / "form.xlsx")
    table = mapped(None, "form.xlsx", tool="microsoft_forms", items={"a": "Clear?"}, labels=AGREEMENT)
    assert table.rows.select("response", "submitted_at", "a").rows() == [("1", "2024-12-02T00:00:00", "5")]


def test_wenjuanxing(mapped):
    labels = {"很满意": 5, "满意": 4, "一般": 3}
    table = mapped(
        WENJUANXING,
        tool="wenjuanxing",
        fields={"section": "课程名称"},
        items={"a": "讲解清楚"},
        labels=labels,
        comments="您的建议",
    )
    assert table.rows.select("section", "a", "comment").rows() == [
        ("高等数学", "5", "希望多讲例题"),
        ("高等数学", "3", None),
        ("高等数学", None, None),
    ]


def test_moodle_positions_are_not_ratings(mapped):
    text = "Response number,(clear) Clear?,Q02_Pace\n1,(5) Very,1 : Agree\n2,(0) Not at all,2 : Disagree\n"
    items = {"a": "clear", "b": {"column": "Q02_Pace", "labels": AGREEMENT}}
    assert mapped(text, tool="moodle", items=items).rows.select("a", "b").rows() == [("5", "4"), ("0", "2")]


def test_limesurvey_unfinished_responses_and_anonymous_dates(mapped):
    text = "id,submitdate,G1[SQ001]\n1,1980-01-01 00:00:00,A2\n2,,A1\n"
    table = mapped(text, tool="limesurvey", items={"a": "G1[SQ001]"}, labels={"A1": 1, "A2": 2})
    assert table.rows.select("submitted_at", "a").rows() == [(None, "2")]


def test_labels_where_codes_were_expected_are_refused_by_name(mapped):
    with pytest.raises(InputError) as error:
        mapped("a,b\n4,Agree\nGreat,3\n", items={"a": "a", "b": "b", "c": "c"})
    assert str(error.value).splitlines() == [
        "export.csv, row 3: 'Great' is not a number; give a its labels in campus.yml",
        "export.csv, row 2: 'Agree' is not a number; give b its labels in campus.yml",
        "export.csv: missing column 'c'",
    ]


def test_codes_where_labels_were_expected_are_refused_too(mapped):
    with pytest.raises(InputError, match="'1' is not among the labels of a"):
        mapped("a,b\n1,x\n", items={"a": "a"}, labels=AGREEMENT)


def test_a_wrongly_mapped_column_is_not_quoted(mapped):
    with pytest.raises(InputError) as error:
        mapped("a,b\nann@example.edu,1\nPriya Raman,1\ns1234567,1\n", items={"a": "a"})
    assert "'[email]', '[name]', '[number]'" in str(error.value)


def test_na_zero_yes_no_and_a_best_middle(mapped):
    items = {
        "a": "a",
        "b": {"column": "b", "labels": {True: 1, False: 0}},
        "c": {
            "column": "c",
            "labels": {"Too slow": 1, "Right": 5, "Too fast": 1, "Unsure": "N/A", "-": None},
        },
    }
    rows = mapped("a;b;c\n0;Yes;right\nNA;no;Too  fast\n4,0;;Unsure\n1;;-\n", items=items).rows
    assert rows.select("a", "b", "c").rows() == [
        ("0", "1", "5"),
        ("N/A", "0", "1"),
        ("4", None, "N/A"),
        ("1", None, None),
    ]


def test_fields_from_the_file_name_patterns_joins_and_renames(mapped):
    fields = {
        "term": {"file_name": r"(\w+)\.csv", "rename": {202409: "fall"}},
        "section": {"column": ["Course", "No"]},
        "teacher": {"column": "Who", "pattern": r"\((\w+)\)", "default": "T0"},
    }
    text = "Course,No,Who,Kind,a\nCS1,001,Lee (T7),real,5\nCS1,002,,real,4\nCS1,003,Lee (T7),trial,1\n"
    table = mapped(text, "202409.csv", fields, items={"a": "a"}, skip={"Kind": "Trial"})
    assert table.rows.select("term", "section", "teacher").rows() == [
        ("fall", "CS1-001", "T7"),
        ("fall", "CS1-002", "T0"),
    ]
    with pytest.raises(InputError, match=r"row 2: .* does not match"):
        mapped(text.replace("(T7)", ""), "202409.csv", fields, items={"a": "a"})


def test_term_by_date(mapped):
    mapping = {"tool": "google_forms", "fields": {"term": {"by_date": True}}, "items": {"a": "Clear"}}
    text = "Timestamp,Teaching [Clear]\n2024/12/01 9:00:00 AM EST,5\n2025/07/01 9:00:00 AM EST,4\n"
    assert mapped(text, **mapping).rows["term"].to_list() == ["fall", "spring"]
    with pytest.raises(InputError, match="2025-01-02 falls in both fall and spring"):
        mapped(text.replace("07/01", "01/02"), **mapping)


def test_ambiguous_dates_name_the_setting_that_settles_them(mapped):
    text = "Submitted on:,a\n01/12/2024 10:00,5\n"
    with pytest.raises(InputError, match="set day_first"):
        mapped(text, tool="moodle", items={"a": "a"})
    assert (
        mapped(text, tool="moodle", items={"a": "a"}, day_first=True)
        .rows["submitted_at"][0]
        .startswith("2024-12-01")
    )


LONG = "who,question,response\nA,Q1,5\nB,q1,3\nA,Q2,4\nA,Text,Fine\nA,Email,a@example.edu\n"
LONG_MAPPING = {
    "long": {"question": "question", "answer": "response"},
    "items": {"a": "Q1", "b": "Q2"},
    "comments": "Text",
}


def test_a_long_table_gives_a_row_for_each_response(mapped):
    rows = mapped(LONG, fields={"response": "who"}, **LONG_MAPPING).rows
    assert rows.select("a", "b", "comment").rows() == [("5", "4", "Fine"), ("3", None, None)]
    with pytest.raises(InputError, match="'Q1' has two answers in one response"):
        mapped(LONG + "A,Q1,1\n", fields={"response": "who"}, **LONG_MAPPING)


def test_a_long_table_without_ids_keeps_every_answer(mapped):
    assert mapped(LONG + "C,Q1,5\n", **LONG_MAPPING).rows["a"].drop_nulls().to_list() == ["5", "3", "5"]


def test_counts_and_sections_under_other_headers(mapped):
    counts = mapped(
        "Question,Low,High\nq,2,7\n", into="counts", fields={"item": "Question", "n1": "Low", "n2": "High"}
    )
    assert counts.rows.select("rater", "item", "n1", "n2").rows() == [("student", "q", "2", "7")]
    sections = mapped(
        "Teacher,Course,Dept,Student\nT,C,D,1\nT,C,D,2\n", into="sections", fields={"department": "Dept"}
    )
    assert sections.rows.select("teacher", "course", "department").rows() == [("T", "C", "D")]


@pytest.mark.parametrize("name", ["roster", "roster.zip"])
def test_oneroster(tmp_path, name):
    def read(files):
        (tmp_path / "roster").mkdir(exist_ok=True)
        with zipfile.ZipFile(tmp_path / "roster.zip", "w") as archive:
            for file, text in files.items():
                archive.writestr(file, text)
                (tmp_path / "roster" / file).write_text(text)
        source = Source(tool="oneroster", files=name)
        (path,) = source_files(tmp_path, "roster", source)
        return read_source_file(path, name, source, CALENDAR)

    table = read(ONEROSTER)
    assert table.rows.select("term", "section", "teacher", "course", "department", "enrolled").rows() == [
        ("fall", "S1", "T1", "MATH1", "Maths", "2"),
        ("fall", "S1", "T2", "MATH1", "Maths", "2"),
    ]
    assert table.notices == (f"{name}: left out 1 classes that have no teacher",)
    with pytest.raises(InputError, match="changes only"):
        read(ONEROSTER | {"manifest.csv": "propertyName,value\nfile.classes,delta\n"})


def test_finding_files(tmp_path):
    (tmp_path / "exports").mkdir()
    for name in ("a.csv", "B.CSV", "~$a.csv", "c [1].xlsx"):
        (tmp_path / "exports" / name).touch()

    def names(files):
        return [path.name for path in source_files(tmp_path, "s", Source(files=files, comments="a"))]

    assert names("exports/*.csv") == ["B.CSV", "a.csv"]
    assert names("exports") == ["B.CSV", "a.csv", "c [1].xlsx"]
    assert names("exports/c [1].xlsx") == ["c [1].xlsx"]
    for files, cause in (("exports/d.csv", "there is no"), ("../*.csv", "inside the campus folder")):
        with pytest.raises(InputError, match=cause):
            names(files)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "either files or api"),
        ({"files": "a", "fields": {"email": "Email"}}, "unknown field email"),
        ({"files": "a", "labels": "agree"}, "no scale named agree"),
        ({"tool": "moodle", "api": {"url": "http://moodle.example.edu", "surveys": [1]}}, "https://"),
        (
            {"tool": "moodle", "api": {"url": "https://me:hunter2@example.edu", "surveys": [1]}},
            "address alone",
        ),
        ({"tool": "moodle", "api": {"url": "https://example.edu", "token": "hunter2"}}, "Extra inputs"),
        ({"tool": "canvas", "api": {"url": "https://example.edu"}}, "needs url, title"),
    ],
)
def test_settings_are_checked(settings, cause):
    with pytest.raises(ValidationError, match=cause) as error:
        Source(comments="a", **settings)
    assert "hunter2" not in str(error.value)


QUALITY = {"Poor": 1, "Fair": 2, "Satisfactory": 3, "Very good": 4, "Excellent": 5}
# Each file's tool, header rows, the places of its item columns, and its labels.
REAL_FILES = {
    "exports/qualtrics.csv": ("qualtrics", 3, [17], {}),
    "exports/qualtrics-legacy.csv": ("qualtrics", 2, [10], {}),
    "exports/google-forms.csv": ("google_forms", 1, range(2, 17), AGREEMENT | QUALITY),
    "exports/moodle-questionnaire.csv": ("moodle", 1, range(7, 28), {}),
    "exports/canvas-student-analysis.csv": ("canvas", 1, [8], {"Green": 1, "Dark Yellow": 0}),
    "exports/limesurvey.csv": ("limesurvey", 1, [5, 6, 8, 9], {f"A{n}": n for n in range(1, 6)}),
    "responses/turkiye.csv": ("table", 1, range(5, 33), {}),
    "responses/insteval.csv.gz": ("table", 1, [6], {}),
}


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_give_the_totals_of_an_independent_count(reference_data, name):
    tool, count_headers, places, labels = REAL_FILES[name]
    path = reference_data / name
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        records = [record for record in csv.reader(file) if record]
    items = {f"i{place}": records[0][place] for place in places}
    source = Source(tool=tool, files=name, fields=ONE_CLASS, items=items, labels=labels)
    rows = read_source_file(path, name, source, CALENDAR).rows
    assert rows.height == len(records) - count_headers
    for place in places:
        expected = Counter(
            str(labels.get(row[place], row[place])) for row in records[count_headers:] if row[place]
        )
        assert Counter(rows[f"i{place}"].drop_nulls()) == expected
