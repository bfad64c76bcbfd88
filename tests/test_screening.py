import re
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

from termscore.campus.settings import read_settings
from termscore.cli.screening import commands
from termscore.errors import InputError
from termscore.screening import screen_file
from termscore.templates import TEMPLATE_NAMES, write_template


@pytest.fixture
def ratings(tmp_path):
    def write(*rows, header="group,indicator,rating"):
        path = tmp_path / "importance.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return path

    return write


def decisions(path, **options):
    return dict(screen_file(path, **options).decisions.select("indicator", "decision").iter_rows())


def test_the_documented_example(ratings):
    page = (Path(__file__).parents[1] / "docs/screening.md").read_text()
    path = ratings(header=re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    assert decisions(path) == {"Skills": "keep", "Skills > Humour": "keep"}
    assert decisions(path, strict=True) == {"Skills": "keep", "Skills > Humour": "drop"}


def test_spellings_merge_and_blanks_count_in_no_mean(ratings):
    path = ratings(
        "Students,A > b,4", "student,a>B,3", "student,A > b,N/A", "student,A > b,", "expert,A > c,5"
    )
    assert screen_file(path).means.select("group", "indicator", "mean", "n", "band").rows() == [
        ("student", "A > b", 3.5, 2, "general"),
        ("student", "A > c", None, 0, "unknown"),
        ("expert", "A > b", None, 0, "unknown"),
        ("expert", "A > c", 5, 1, "high"),
    ]


def test_each_round_has_its_own_ratings(ratings):
    first = ["student,A,3.6,1", "student,B,5,1", "student,B > x,5,1", "student,A > x,3,1"]
    second = ["student,A,4,2", "expert,A,5,2", "student,B,5,2", "expert,B,3.9,2"]
    header = "group,indicator,rating,round"
    assert decisions(ratings(*first, header=header)) == {
        "A": "review",
        "B": "review",
        "B > x": "review",
        "A > x": "drop",
    }
    assert decisions(ratings(*second, header=header)) == {"A": "keep", "B": "drop"}
    found = screen_file(ratings(*first, *second, header=header)).decisions
    assert found["decision"].to_list() == ["keep", "drop", "review", "drop"]
    assert found["reason"][2] == "its parent is dropped"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("student,A,6", "row 2, column rating"),
        ("student,A,high", "row 2, column rating"),
        ("dean,A,4", "row 2, column group"),
        ("student,,4", "row 2, column indicator"),
        (f"student,{'A' * 201},4", "longer than 200"),
        ("student,A,", "no ratings"),
        ("", "no ratings"),
        ("\n".join(f"student,{n},4" for n in range(301)), "more than 300"),
    ],
    ids=range(8),
)
def test_bad_input_is_refused_by_name(ratings, row, cause):
    with pytest.raises(InputError, match=cause):
        screen_file(ratings(row))


def test_the_command_keeps_names_as_text(ratings, tmp_path):
    name = "=1+$x^$ [/b] <i 教学"
    path = ratings(f"student,{name},3.4999", f"teacher,{name},2")
    app = typer.Typer()
    app.add_typer(commands)
    arguments = ["screen", str(path), "--output", str(tmp_path / "out")]
    printed = CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False).output
    assert re.search(rf"{re.escape(name)} +3\.49 \(1\) +2\.00 \(1\) +dropped +drop", printed)
    table = pl.read_csv(tmp_path / "out/importance-screening.csv")
    assert table.select("indicator", "mean").rows() == [(f"'{name}", 3.4999), (f"'{name}", 2)]
    assert (
        f"{name} (drop)" in ElementTree.parse(tmp_path / "out/importance-screening.svg").getroot().itertext()
    )


@pytest.mark.parametrize(
    ("name", "primary", "secondary", "over"),
    [
        ("dimensions", 4, 9, "dimensions"),
        ("six-aspects", 6, 14, "indicators"),
        ("three-abilities", 3, 17, "indicators"),
    ],
)
def test_templates_hold_their_indicator_systems(tmp_path, name, primary, secondary, over):
    write_template(name, tmp_path)
    items = pl.read_csv(tmp_path / "items.csv")
    levels = items.filter(pl.col("dimension") != "overall")["indicator"].str.split(" > ")
    assert items["item"].is_unique().all()
    assert set(items["dimension"]) == {"TE", "SS", "CF", "CR", "overall"}
    assert set(levels.list.len()) <= {2, 3}
    assert [levels.list.head(depth).n_unique() for depth in (1, 2)] == [primary, secondary]
    assert read_settings(tmp_path / "campus.yml").weights.over == over


def test_a_template_never_overwrites(tmp_path):
    (tmp_path / "terms.csv").write_text("mine")
    with pytest.raises(InputError, match=r"overwrite .*terms\.csv"):
        write_template(TEMPLATE_NAMES[0], tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="choose from dimensions"):
        write_template("other", tmp_path)
