"""Exports and the data dictionary."""

import io
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from termscore.warehouse.export import export

READERS = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="calamine")}


@pytest.mark.parametrize("file_format", READERS)
def test_every_view_exports_whole(school, file_format):
    views = school.workspace.query("select viewname from pg_views where schemaname = 'scores'").viewname
    for name in views:
        with school.workspace.active():
            export(name, file_format, None, output := io.BytesIO())
        found, stored = READERS[file_format](io.BytesIO(output.getvalue())), school.workspace.view(name)
        assert (list(found), len(found)) == (list(stored), len(stored)), name


@pytest.mark.parametrize("file_format", READERS)
def test_the_files_ending_chooses_the_format(university, tmp_path, file_format):
    stored, file = university.workspace.view("class_scores"), tmp_path / f"scores.{file_format}"
    term = stored.term.max()
    university.workspace.call("export", "class_scores", "--term", term.upper(), "--output", file)
    found = READERS[file_format](file).set_index(["section", "teacher"]).sort_index()
    wanted = stored[stored.term == term].set_index(["section", "teacher"]).sort_index()
    pd.testing.assert_series_equal(found.tae, wanted.tae)


def test_text_that_looks_like_a_formula_stays_text(school, tmp_path):
    assert "T0,'=1+1," in school.workspace.call("export", "teachers").stdout
    school.workspace.call("export", "teachers", "--output", tmp_path / "teachers.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "teachers.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_an_unknown_view_is_refused_with_the_choices(school):
    said = school.workspace.call("export", "class_scores; drop schema scores", succeeds=False).stderr
    assert "Choose from: assessments" in said


def test_the_data_dictionary_is_the_databases_own_and_is_complete(school):
    printed = school.workspace.call("dictionary").stdout
    assert "\nNone\n" not in printed and "| None |" not in printed
    assert printed == (Path(__file__).parents[2] / "docs" / "data-dictionary.md").read_text()
