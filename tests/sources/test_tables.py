import csv
import gzip
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from termscore.campus import limits
from termscore.campus.tables import ROW, read_table, read_text, table_files
from termscore.errors import InputError

REQUIRED = ("section", "teacher_name")
CLEAN = "section,teacher_name,note\n007,Éva Gößl,\n010,Zoë,NA\n"
ROWS = [("007", "Éva Gößl", None), ("010", "Zoë", "NA")]


def read(tmp_path, content, name="file.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, REQUIRED)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "header case": CLEAN.replace("section,teacher_name", " SECTION ,Teacher  Name"),
    "title": "Sections, autumn\nby section\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n0", "\n\n,,\n  \n0") + ",,\n\n",
    "padding": CLEAN.replace(",", " , ").replace("007", "\u00a0007"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing separator": CLEAN.replace("NA\n", "NA,\n"),
    "quoted": CLEAN.replace("007", '"007"').replace("l,", 'l,""'),
    "decomposed accents": CLEAN.replace("É", "E\u0301"),
    "joined files": CLEAN.replace("010", "section,teacher_name,note\n010"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    rows = read(tmp_path, SAVED_AS[way]).rows
    assert rows.columns == [*REQUIRED, "note", ROW]
    assert rows.drop(ROW).rows() == ROWS


def test_other_containers(tmp_path):
    assert read(tmp_path, gzip.compress(CLEAN.encode()), "FILE.CSV.GZ").rows.drop(ROW).rows() == ROWS
    book = workbook(Data=[["Title"], [], ["Section", "Teacher name", "note"], *ROWS], Empty=[])
    assert read(tmp_path, saved(book), "file.XLSX").rows.rows() == [(*ROWS[0], 4), (*ROWS[1], 5)]


def test_chinese_windows_encoding(tmp_path):
    text = "section,teacher_name\n高等数学一班,张老师\n大学英语二班,王老师\n"
    assert read(tmp_path, text.encode("gb18030")).rows["section"].to_list() == [
        "高等数学一班",
        "大学英语二班",
    ]


def test_an_accent_far_down_a_file_is_read(tmp_path):
    for encoding in ("utf-8", "cp1252"):
        text = "section,teacher_name\n" + "1,Ann\n" * 60_000 + "2,José\n"
        assert read(tmp_path, text.encode(encoding)).rows["teacher_name"][-1] == "José"


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    assert read(tmp_path, 'Title\nsection,teacher_name\n1,"a\nb"\n\n2,c\n').rows[ROW].to_list() == [3, 5]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "section,note\n1,2\n", "missing column teacher_name"),
        ("a.csv", "section,Section,teacher_name\n1,2,3\n", "duplicate column section"),
        ("a.csv", CLEAN + "011,Ann\n", "row 4: 2 cells under a header of 3"),
        ("a.csv", CLEAN + "011,Lee, Ann,x\n", "row 4: 4 cells"),
        ("a.csv", CLEAN + '011,Ann,"never closed\n012,Bo,x\n', "row 4: a quotation mark"),
        ("a.csv", CLEAN + '011,Ann,"open\n012,Bo,"x"\n', "row 4: a quotation mark"),
        ("a.csv", "", "empty"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01" * 9, "not text"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cannot be read"),
        ("a.xlsx", CLEAN, "cannot be read"),
        ("a.xls", CLEAN, "save it as .csv or .xlsx"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read(tmp_path, content, name)


def test_a_file_without_a_header_is_not_quoted(tmp_path):
    with pytest.raises(InputError) as error:
        read(tmp_path, "s123,ann@example.edu\n")
    assert "ann" not in str(error.value)


def test_no_sheet_is_lost_in_silence(tmp_path):
    header = list(REQUIRED)
    book = workbook(
        Notes=[["Read me"]], Maths=[header, [1.0, "a"]], Arts=[header[::-1], ["b", datetime(2024, 1, 2)]]
    )
    table = read(tmp_path, saved(book), "a.xlsx")
    assert table.rows["section"].to_list() == ["1", "2024-01-02"]
    assert table.rows[ROW].is_unique().all()
    assert "'Notes' is not read" in table.notices[0]
    with pytest.raises(InputError, match="sheet 'More': missing columns"):
        read(tmp_path, saved(workbook(First=[header, [1, "a"]], More=[[2, "b"]])), "a.xlsx")


def test_errors_and_formulas_without_a_result_are_not_read_as_empty(tmp_path):
    book = workbook(Data=[REQUIRED, ["#REF!", "a"], ["S1", "=1+1"]])
    rows = read(tmp_path, saved(book), "a.xlsx").rows
    assert rows.drop(ROW).rows() == [("#REF!", "a"), ("S1", "#NOT CALCULATED")]


def test_a_merged_cell_fills_its_rows(tmp_path):
    book = workbook(Data=[REQUIRED, ["S1", "a"], [None, "b"]])
    book["Data"].merge_cells("A2:A3")
    assert read(tmp_path, saved(book), "a.xlsx").rows["section"].to_list() == ["S1", "S1"]


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("FILE_BYTES", 20, "bytes"),
        ("UNPACKED_BYTES", 20, "bytes when unpacked"),
        ("ROWS", 1, "rows"),
        ("COLUMNS", 2, "columns"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx"])
def test_limits(tmp_path, monkeypatch, limit, value, unit, name):
    monkeypatch.setattr(limits, limit, value)
    packed = (
        saved(workbook(Data=[[*REQUIRED, "note"], *ROWS]))
        if "xlsx" in name
        else gzip.compress(CLEAN.encode())
    )
    with pytest.raises(InputError, match=f"past the limit of {value} {unit};"):
        read(tmp_path, packed, name)


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_grid_is_built(tmp_path):
    book = workbook(Data=[REQUIRED])
    book["Data"]["XFD20000"] = "x"
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path, saved(book), "a.xlsx")


def test_clutter_is_passed_over(tmp_path):
    clutter = [
        "~$a.xlsx",
        ".~lock.a.csv#",
        ".DS_Store",
        "Thumbs.db",
        "._a.csv",
        "__MACOSX/a.csv",
        "README.txt",
    ]
    for name in [*clutter, "b.csv", "2024/a.xlsx", "c.xls"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in table_files(tmp_path)] == ["a.xlsx", "b.csv", "c.xls"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_text_in_any_of_the_encodings(tmp_path, encoding):
    (tmp_path / "campus.yml").write_text("name: Université\n", encoding=encoding)
    assert read_text(tmp_path / "campus.yml") == "name: Université\n"


@given(
    rows=st.lists(st.tuples(*[st.text('ab1,;"\t\n é', max_size=6)] * 3), max_size=8),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "A title\n"]),
)
def test_both_parsers_read_what_was_written(tmp_path_factory, rows, separator, end, title):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows([(*REQUIRED, "note"), *rows])
    expected = [tuple(cell.strip() or None for cell in row) for row in rows if "".join(row).strip()]
    assert read(tmp_path_factory.mktemp("csv"), title + text.getvalue()).rows.drop(ROW).rows() == expected
