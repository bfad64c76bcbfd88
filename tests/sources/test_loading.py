"""Mapped files and pulls, through the validator and into Postgres."""

import polars as pl
import pytest
import yaml

from termscore.campus.folder import Folder
from termscore.campus.validator import validate
from termscore.errors import InputError
from termscore.ledger.runs import Run
from termscore.orchestration.installation import call_airflow, log_file, prepared_environment
from termscore.sources.mapping import Calendar
from termscore.sources.pull import pull
from termscore.sources.pull.http import PullError
from termscore.sources.settings import Source
from termscore.sources.starter import start_from_export
from termscore.sources.store import stored_pulls
from termscore.steps.pull import pull_source
from termscore.warehouse.connection import connect
from tests.sources.samples import ONEROSTER, QUALTRICS
from tests.sources.stand_ins import SECRET, Qualtrics
from tests.support.campus import write

FILES = {
    "terms.csv": "term,starts_on,ends_on\nfall,2024-09-01,2024-12-13\nspring,2025-01-10,2025-05-01",
    "items.csv": "item,dimension,low,high\nclarity,TE,1,5",
    "sections/all.csv": "term,section,teacher,course,department\nfall,S1,T1,C,D\nspring,S1,T1,C,D",
}
EXPORT = {
    "tool": "qualtrics",
    "files": "exports/*.csv",
    "fields": {"term": {"by_date": True}, "section": "Course"},
    "items": {"clarity": "QID1"},
}


def campus_with(folder, files=(), **sources):
    settings = yaml.safe_dump({"time_zone": "America/New_York", "sources": sources})
    return write(folder, {**FILES, "campus.yml": settings, **dict(files)})


def answers(campus, term="fall"):
    return sorted(validate(Folder.at(campus)).terms[term].responses["options"].explode().drop_nulls())


def test_an_export_downloaded_twice_counts_once(tmp_path):
    earlier = "".join(QUALTRICS.splitlines(True)[:4])
    campus = campus_with(tmp_path, {"exports/a.csv": earlier, "exports/b.csv": QUALTRICS}, survey=EXPORT)
    assert answers(campus) == [4, 5]


def test_overlapping_downloads_without_ids_count_once(tmp_path):
    rows = ["Timestamp,Course,Clear", "2024/12/01 9:00:00 AM EST,S1,5", "2024/12/02 9:00:00 AM EST,S1,5"]
    files = {"exports/a.csv": "\n".join(rows[:2]), "exports/b.csv": "\n".join(rows)}
    source = EXPORT | {"tool": "google_forms", "items": {"clarity": "Clear"}}
    assert answers(campus_with(tmp_path, files, survey=source)) == [5, 5]


def test_a_survey_copied_with_an_old_term_tag_is_caught(tmp_path):
    source = EXPORT | {"fields": {"term": {"value": "fall"}, "section": "Course"}}
    campus = campus_with(tmp_path, {"exports/a.csv": QUALTRICS.replace("2024-", "2025-")}, survey=source)
    with pytest.raises(InputError, match=r"exports/a\.csv, row 4.*outside fall"):
        answers(campus)


def test_co_teachers_rated_side_by_side_with_a_oneroster_roster(tmp_path):
    def source(teacher, column):
        fields = EXPORT["fields"] | {"teacher": {"value": teacher}}
        return EXPORT | {"files": "responses/a.csv", "fields": fields, "items": {"clarity": column}}

    files = {f"sis/{name}": text for name, text in ONEROSTER.items()}
    files |= {"sections/all.csv": None, "responses/a.csv": QUALTRICS}
    roster = {"tool": "oneroster", "files": "sis"}
    campus = campus_with(tmp_path, files, roster=roster, one=source("T1", "QID1"), two=source("T2", "QID2"))
    checked = validate(Folder.at(campus))
    fall = checked.terms["fall"]
    rated = fall.responses.join(fall.classes, on="class_no").select("teacher", "options", "enrolled")
    assert sorted(rated.rows()) == [("T1", [4], 2), ("T1", [5], 2), ("T2", [3], 2)]
    assert set(checked.files["path"]) == set(Folder.at(campus).hashes()) - {"campus.yml"}


def test_every_problem_is_listed_at_once_and_no_file_is_passed_over(tmp_path):
    files = {
        "exports/a.csv": QUALTRICS.replace(",S1,5,", ",S1,Agree,"),
        "exports/b.csv": QUALTRICS.replace("S1", "S9"),
    }
    campus = campus_with(tmp_path, files, survey=EXPORT, other=EXPORT | {"files": "gone.csv"})
    with pytest.raises(InputError) as error:
        answers(campus)
    assert all(
        cause in str(error.value) for cause in ("no gone.csv", "'Agree' is not a number", "no section S9")
    )
    campus = campus_with(
        tmp_path, {"exports/a.csv": None, "exports/b.csv": None, "exports/c.tsv": "x"}, survey=EXPORT
    )
    assert validate(Folder.at(campus)).notices == [
        "source survey: no file matches",
        "exports/c.tsv: not read, as it is no campus table and no source names it",
    ]


@pytest.mark.parametrize(
    ("name", "count_responses"),
    [
        ("exports/qualtrics.csv", 1),
        ("exports/qualtrics-legacy.csv", 1),
        ("exports/google-forms.csv", 96),
        ("exports/moodle-questionnaire.csv", 102),
        ("exports/limesurvey.csv", 39),
        ("responses/turkiye.csv", 5820),
        ("responses/insteval.csv.gz", 73421),
    ],
)
def test_a_real_export_is_accepted_as_drafted(reference_data, tmp_path, name, count_responses):
    start_from_export(reference_data / name, tmp_path)
    assert validate(Folder.at(tmp_path)).terms["term-1"].responses.height == count_responses


@pytest.fixture
def pulled(tmp_path, workspace, monkeypatch):
    monkeypatch.setenv("TERMSCORE_SECRET_SURVEY", SECRET)
    with Qualtrics() as server, workspace.active():
        source = server.mapping() | {"fields": EXPORT["fields"]}
        source["api"] |= {"wait_seconds": 0.001, "retries": 0}
        yield server, campus_with(tmp_path / "campus", survey=source)


def test_a_pull_is_kept_without_anything_that_names_a_student(pulled, workspace):
    server, campus = pulled
    server.text += QUALTRICS.splitlines(True)[-1]
    assert pull_source(campus, "survey") == ["Pulled survey: 3 rows"]
    (kept,) = stored_pulls(Folder.at(campus).settings().sources)
    first, written = map(pl.read_parquet, kept.parts)
    assert set(first.columns) == {"term", "section", "clarity", "teacher", "rater", "submitted_at"}
    assert first["submitted_at"].to_list() == ["2024-12-01", "2024-12-13"]
    assert written["comment"].to_list() == ["Good, says [name] ([number])"]

    run_id = workspace.publish(campus, steps=["load"])
    assert workspace.query("select options from raw.responses").options.to_list() == [[4], [5]]
    assert SECRET not in workspace.query("select settings::text from ledger.runs").settings[0]
    with connect() as db:
        assert Run(db, run_id).settings() == Folder.at(campus).settings()

    lines = server.text.splitlines(True)
    server.text = "".join(lines[:3] + lines[:2:-1])
    pull_source(campus, "survey")
    workspace.publish(campus, steps=["load"])
    assert len(workspace.query("select * from ledger.loads")) == 1


def test_an_empty_or_failed_pull_or_a_new_term_wipes_nothing(pulled, workspace):
    server, campus = pulled
    pull_source(campus, "survey")
    server.is_empty = True
    assert "rows of fall that did not come back are kept" in pull_source(campus, "survey")[1]
    server.is_empty, server.text = False, QUALTRICS.replace("2024-12", "2025-04").replace(",S1,5", ",S1,2")
    pull_source(campus, "survey")
    server.faults = {"all": "cut"}
    workspace.environment["TERMSCORE_SECRET_SURVEY"] = SECRET
    assert "no complete reply" in workspace.call("run", campus, succeeds=False).stderr
    assert workspace.query("select * from ledger.runs").empty
    assert (answers(campus), answers(campus, "spring")) == ([4, 5], [2, 4])
    workspace.call("pull", campus, "--source", "survey", "--forget", "Spring")
    assert (answers(campus), answers(campus, "spring")) == ([4, 5], [])


def test_one_response_id_with_two_answers_is_refused(pulled):
    server, campus = pulled
    server.text = QUALTRICS.replace("R_4", "R_1")
    with pytest.raises(InputError, match="survey/SV_1, row 7: an earlier row has this response id"):
        pull_source(campus, "survey")


def test_the_dag_pulls_each_source_and_stops_if_one_fails(pulled, workspace):
    _, campus = pulled
    settings = yaml.safe_load((campus / "campus.yml").read_text())
    settings["sources"]["unset"] = settings["sources"]["survey"]
    (campus / "campus.yml").write_text(yaml.safe_dump(settings))
    with call_airflow(prepared_environment(campus), "dags", "test", "termscore_semester") as airflow:
        assert airflow.wait(300) != 0
    assert workspace.query("select source from sources.pulls").source.to_list() == ["survey"]
    assert workspace.query("select * from ledger.runs").empty
    log = log_file().read_text()
    assert "set TERMSCORE_SECRET_UNSET" in log
    assert SECRET not in log


def test_a_query_against_postgres_can_only_read(workspace, monkeypatch):
    monkeypatch.setenv("TERMSCORE_SECRET_SIS", workspace.variables["TERMSCORE_DATABASE_URL"])

    def query(text, **api):
        return pull("sis", Source(tool="sql", api={"query": text, **api}), Calendar())

    (table,) = query(
        "select 'fall' term, '007' section, 12::numeric teacher, '5%' course, 'D' department, 30.0 enrolled"
    )
    assert table.rows.row(0) == ("fall", "007", "12", "5%", "D", "30", 1)
    with pytest.raises(PullError, match="read-only"):
        query("create table taken (n integer)")
    with pytest.raises(PullError, match="statement timeout"):
        query("select pg_sleep(5)", deadline_seconds=0.1)
