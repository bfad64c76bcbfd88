from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def example(new_workspace):
    workspace = new_workspace()
    return workspace, workspace.call("run", DOCS / "example")


def documented_rows():
    table = (DOCS / "worked-example.md").read_text().partition("## What is published")[2].strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("row", documented_rows(), ids=lambda row: row["key"])
def test_the_documented_numbers_are_published(example, row):
    view, key, *measures = row
    published = (
        example[0].view(row[view], "section" if row[view] == "class_scores" else "teacher").loc[row[key]]
    )
    expected = {name: float(row[name] or "nan") for name in measures}
    assert published[measures].astype(float).to_dict() == pytest.approx(expected, abs=5e-5, nan_ok=True)


def test_a_single_term_publishes_and_says_why_it_has_no_models(example):
    summary = example[1].stdout
    assert "2025-fall" in summary
    assert "skipped" in summary.lower()


def test_a_hidden_class_shows_its_size_and_no_answers(example):
    items = example[0].view("item_results")
    assert items.query("section == 'S3'").rater.tolist() == ["self"]
    assert "confusing" not in items.query("section == 'S2'").item.tolist()
    assert example[0].view("class_scores", "section").is_hidden.to_dict() == {
        "S1": False,
        "S2": False,
        "S3": True,
    }


def test_the_breakdown_shows_the_documented_weights(example):
    lines = example[0].view("score_breakdown").query("section == 'S1'").set_index(["criterion", "rater"])
    expected = {("TE", "student"): 0.9 * 5 / 7, ("TE", "peer"): 0.9 * 2 / 7, ("TE", "self"): 0.1}
    expected |= {("CR", "student"): 0.9, ("CR", "self"): 0.1}
    assert (2 * lines.weight).to_dict() == pytest.approx(expected)
    assert example[0].view("class_scores", "section").missing_groups["S1"] == "expert"
