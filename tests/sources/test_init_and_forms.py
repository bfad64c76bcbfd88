import shutil

import polars as pl
import pytest
import yaml
from openpyxl import load_workbook
from typer.testing import CliRunner

from termscore.campus.folder import Folder
from termscore.campus.validator import validate
from termscore.cli import app
from termscore.errors import InputError
from termscore.sources.scales import guess_scale
from tests.sources.samples import QUALTRICS, WENJUANXING


def termscore(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def drafted(tmp_path, text):
    (tmp_path / "export.csv").write_text(text, encoding="utf-8")
    termscore("init", tmp_path / "campus", "--from", tmp_path / "export.csv")
    return yaml.safe_load((tmp_path / "campus/campus.yml").read_text(encoding="utf-8"))["sources"][
        "evaluations"
    ]


def test_a_draft_maps_the_answers_and_nothing_personal(tmp_path):
    source = drafted(tmp_path, QUALTRICS)
    assert source == {
        "tool": "qualtrics",
        "files": "exports/export.csv",
        "fields": {"section": "Course", "term": {"value": "term-1"}},
        "items": {"teacher_clear": "QID1", "pace": "QID2"},
        "comments": ["Q3"],
    }
    assert pl.read_csv(tmp_path / "campus/items.csv").row(0) == (
        "teacher_clear",
        "TE",
        1,
        5,
        "The teacher was clear",
    )


def test_a_draft_in_chinese(tmp_path):
    source = drafted(tmp_path, WENJUANXING)
    assert source["items"] == {"讲解清楚": {"column": "讲解清楚", "labels": "满意度"}}
    assert source["scales"]["满意度"] == {"很不满意": 1, "不满意": 2, "一般": 3, "满意": 4, "很满意": 5}
    assert source["comments"] == ["您的建议"]


def test_a_draft_overwrites_nothing(tmp_path):
    termscore("init", tmp_path / "campus", "--template", "six-aspects")
    before = {path: path.read_bytes() for path in (tmp_path / "campus").rglob("*.*")}
    (tmp_path / "export.csv").write_text(QUALTRICS)
    assert "draft-items.csv: merge it" in termscore(
        "init", tmp_path / "campus", "--from", tmp_path / "export.csv"
    )
    assert {path: path.read_bytes() for path in before} == before
    assert len(Folder.at(tmp_path / "campus").files["items"]) == 1


@pytest.mark.parametrize(
    ("answers", "span", "labels"),
    [
        (["2", "5", "N/A"], (1, 5), {}),
        (["0", "9"], (0, 10), {}),
        (["Agree", "Somewhat agree"], (1, 7), {"Agree": 6, "Somewhat agree": 5}),
        (["1 - Strongly Agree", "2 - Agree"], (1, 5), {"1 - Strongly Agree": 5, "2 - Agree": 4}),
    ],
)
def test_guessing_scales(answers, span, labels):
    scale = guess_scale(answers)
    assert (scale.low, scale.high) == span
    assert labels.items() <= dict(scale.labels).items()


@pytest.fixture
def campus(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "responses").mkdir()
    (tmp_path / "terms.csv").write_text("term,starts_on,ends_on\nfall,2024-09-01,2024-12-13\n")
    (tmp_path / "items.csv").write_text(
        "item,dimension,low,high,text\nclarity,TE,1,5,=1+1\nshare,CR,0,100,\n"
    )
    (tmp_path / "sections/fall.csv").write_text(
        "term,section,teacher,course,department\nfall,007,T/1,=A1,Maths\nfall,008,T 1,101,Maths\n"
    )
    return tmp_path


def test_forms_load_back_as_they_are(campus):
    assert "Wrote 4 workbooks" in termscore("forms", "FALL", "--campus", campus)
    for form in (campus / "forms").iterdir():
        shutil.copy(form, campus / "responses")
    book = load_workbook(campus / "forms/fall-peer-maths.xlsx")
    sheet = book.active
    assert {cell.data_type for row in sheet.rows for cell in row} <= {"s", "n", "inlineStr"}
    assert sheet.data_validations.dataValidation[0].formula1 == '"1,2,3,4,5,N/A"'
    assert sheet["B4"].value == "007"
    sheet["G4"], sheet["H4"], sheet["I4"] = 4, "N/A", "Well paced"
    book.save(campus / "responses/fall-peer-maths.xlsx")

    fall = validate(Folder.at(campus)).terms["fall"]
    assert fall.responses.join(fall.classes, on="class_no").select("section", "rater", "options").rows() == [
        ("007", "peer", [4, 0])
    ]
    assert fall.comments["comment"].to_list() == ["Well paced"]


def test_forms_never_replace_a_workbook(campus):
    termscore("forms", "fall", "--campus", campus, "--rater", "peer")
    with pytest.raises(InputError, match="may be filled in"):
        termscore("forms", "fall", "--campus", campus)
    with pytest.raises(InputError, match="no sections are listed for the term spring"):
        termscore("forms", "spring", "--campus", campus)
