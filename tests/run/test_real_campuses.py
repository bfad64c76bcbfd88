import shutil

from tests.support.independent import assert_published_as_computed


def failures(workspace):
    return workspace.view("validation_results").query("not success")


def test_texas_state_is_published_as_pandas_computes_it_and_read_by_index(workspace, reference_data):
    campus = reference_data / "campuses" / "txst"
    workspace.publish(campus)
    assert set(workspace.view("terms").state) == {"published"}
    assert set(failures(workspace).severity) == {"warn"}
    assert_published_as_computed(workspace, campus)
    workspace.query("analyze")
    one = workspace.query("select teacher, department from scores.class_scores limit 1").iloc[0]
    for view, key in (
        ("class_scores", "teacher"),
        ("class_scores", "department"),
        ("item_results", "teacher"),
    ):
        plan = workspace.query(f"explain select * from scores.{view} where {key} = '{one[key]}'")
        assert f"{view}_release_id_{key}_idx" in "".join(plan["QUERY PLAN"])


def test_south_floridas_fall_in_response_rate_warns_and_publishes(workspace, reference_data, tmp_path):
    source = reference_data / "campuses" / "usf"
    terms = ["2005-fall", "2012-summer", "2012-fall", "2013-spring"]
    names = [
        "terms.csv",
        "items.csv",
        *(f"{kind}/{term}.csv.gz" for kind in ("sections", "counts") for term in terms),
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(source / name, tmp_path / name)
    workspace.publish(tmp_path)
    assert workspace.view("terms", "term").state.to_dict() == dict.fromkeys(terms, "published")
    falls = failures(workspace).query("expectation.str.contains('response_rate_fall')")
    assert "2013-spring" in set(falls.term) and "2012-fall" not in set(falls.term)
    assert_published_as_computed(workspace, tmp_path)
