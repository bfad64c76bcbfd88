import logging
import sqlite3
import traceback

import pytest

from termscore.campus import limits
from termscore.errors import InputError, TermscoreError
from termscore.sources.mapping import Calendar
from termscore.sources.pull import pull
from termscore.sources.pull.http import PullError, Session
from termscore.sources.settings import Source
from tests.sources.stand_ins import SECRET, Canvas, LimeSurvey, Moodle, Qualtrics, StandIn


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("TERMSCORE_SECRET_SURVEY", SECRET)


@pytest.fixture(params=[Qualtrics, Canvas, Moodle, LimeSurvey])
def server(request):
    with request.param() as server:
        yield server


def only(*kinds):
    return pytest.mark.parametrize("server", kinds, indirect=True)


def answers(server, **api):
    mapping = server.mapping()
    mapping["api"] |= {"wait_seconds": 0.001, "retries": 2} | api
    mapping["fields"]["term"] = {"value": "fall"}
    tables = pull("survey", Source(**mapping), Calendar())
    return [row for table in tables for row in table.rows.select("section", "clarity").drop_nulls().rows()]


EXPECTED = [("S1", "5"), ("S1", "4")]


def test_a_pull_gives_the_answers_and_logs_no_secret(server, caplog):
    caplog.set_level(logging.DEBUG)
    assert answers(server) == EXPECTED
    assert not any(private in caplog.text for private in (SECRET[-4:], "Priya", "Ann"))


@pytest.mark.parametrize(
    "fault", [(503, {}), (429, {}), (403, b"403 Forbidden (Rate Limit Exceeded)"), "cut"]
)
def test_a_passing_fault_at_every_step_is_retried(server, fault):
    server.faults = dict.fromkeys(range(0, 60, 2), fault)
    assert answers(server) == EXPECTED


def test_retries_are_bounded(server):
    server.faults = {"all": (500, {})}
    with pytest.raises(PullError, match="HTTP 500, after 3 tries"):
        answers(server)
    assert len(server.requests) == 3


def test_a_wrong_secret_is_not_retried_or_shown(server, monkeypatch):
    monkeypatch.setenv("TERMSCORE_SECRET_SURVEY", "hunter2")
    with pytest.raises(PullError, match=r"secret was refused|invalidtoken|Invalid user name") as error:
        answers(server)
    assert len(server.requests) == 1
    assert "hunter2" not in "".join(traceback.format_exception(error.value))
    assert error.value.__context__ is None


def test_a_reply_that_is_not_the_api_is_refused_unquoted(server):
    server.faults = {"all": (200, b"<html>Sign in, Priya</html>")}
    with pytest.raises(PullError) as error:
        answers(server)
    assert "Priya" not in str(error.value)


def test_an_empty_survey_gives_no_table(server):
    server.is_empty = True
    assert answers(server) == []


def test_a_redirect_does_not_carry_the_secret_away(server):
    with StandIn() as elsewhere:
        server.faults = {"all": (307, {}, {"Location": elsewhere.url})}
        with pytest.raises(PullError, match="a redirect"):
            answers(server)
    assert elsewhere.requests == []


@only(Qualtrics, Canvas, LimeSurvey)
def test_a_failed_export_is_an_error_not_an_empty_survey(server):
    server.job_fails = True
    with pytest.raises(PullError, match=r"could not|No permission"):
        answers(server)


@only(Qualtrics)
def test_a_second_survey_that_fails_takes_the_first_with_it(server):
    server.faults = {4: (404, {})}
    with pytest.raises(PullError, match=r"SV_2.*HTTP 404"):
        answers(server, surveys=["SV_1", "SV_2"])


@only(Qualtrics)
def test_retry_after_is_honoured(server, monkeypatch):
    waits = []
    monkeypatch.setattr(Session, "wait", lambda self, seconds: waits.append(seconds))
    server.faults = {0: (429, {}, {"Retry-After": "7"})}
    assert answers(server) == EXPECTED
    assert max(waits) == 7


@only(Qualtrics)
def test_timeouts_and_the_deadline(server):
    server.faults = {"all": "hang"}
    with pytest.raises(PullError, match="ReadTimeout"):
        answers(server, timeout_seconds=0.05)
    for server.faults, server.polls in (({"all": "drip"}, 0), ({}, -(10**9))):
        with pytest.raises(PullError, match="deadline"):
            answers(server, deadline_seconds=0.2)


@only(Qualtrics)
def test_a_damaged_or_oversized_download_is_refused(server, monkeypatch):
    server.faults = {3: (200, b"PK not a zip")}
    with pytest.raises(InputError, match="cannot be read"):
        answers(server)
    monkeypatch.setattr(limits, "FILE_BYTES", 200)
    with pytest.raises(InputError, match="past the limit"):
        answers(server)


@only(Canvas)
def test_canvas_file_store_is_not_shown_the_token(server):
    with StandIn() as store:
        server.file_url = f"{store.url}/report.csv?signature=1"
        assert answers(server) == [("S1", "5"), ("S1", "2")]
    assert [request.headers["Authorization"] for request in store.requests] == [None]


@only(Canvas, Moodle)
def test_a_title_that_matches_nothing_is_an_error(server):
    with pytest.raises(PullError, match="titled 'Evalution'"):
        answers(server, title="Evalution")


@only(Moodle)
def test_moodle_short_of_its_own_total_loads_nothing(server):
    server.missing = 1
    with pytest.raises(PullError, match="sent 3 of the 5"):
        answers(server)


@only(LimeSurvey)
def test_limesurvey_before_version_4(server):
    server.is_old = True
    assert answers(server) == EXPECTED


@only(Qualtrics)
def test_the_secret_comes_from_an_airflow_connection_or_is_asked_for(server, monkeypatch, tmp_path):
    monkeypatch.delenv("TERMSCORE_SECRET_SURVEY")
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    with pytest.raises(
        InputError, match="set TERMSCORE_SECRET_SURVEY, or add the Airflow connection termscore_survey"
    ):
        answers(server)
    monkeypatch.setenv("AIRFLOW_CONN_TERMSCORE_SURVEY", f'{{"conn_type": "http", "password": "{SECRET}"}}')
    assert answers(server) == EXPECTED


def query(text):
    return pull("survey", Source(tool="sql", api={"query": text, "retries": 0}), Calendar())


def test_sql(tmp_path, monkeypatch):
    with sqlite3.connect(tmp_path / "sis.db") as sis:
        sis.execute("create table classes (term, section, teacher, course, department, enrolled, ssn)")
        sis.execute("insert into classes values ('fall', '007', 'T1 ', 'C:1', 'Maths', 30.0, 'private')")
    monkeypatch.setenv("TERMSCORE_SECRET_SURVEY", f"sqlite:///{tmp_path}/sis.db")
    (table,) = query("select * from classes where course like '%:1'")
    assert table.rows.rows() == [("fall", "007", "T1", "C:1", "Maths", "30", 1)]
    assert query("select * from classes where 0") == []
    with pytest.raises(PullError, match="no such table"):
        query("select * from nowhere")
    with pytest.raises(PullError):
        query("delete from classes")
    assert len(query("select * from classes")) == 1


@pytest.mark.parametrize(
    "url", ["nonsense hunter2", "nodriver://me:hunter2@/db", "postgresql://me:hunter2@/db?host={}"]
)
def test_sql_errors_hold_no_password(monkeypatch, tmp_path, url):
    monkeypatch.setenv("TERMSCORE_SECRET_SURVEY", url.format(tmp_path))
    with pytest.raises(TermscoreError) as error:
        query("select 1")
    assert "hunter2" not in "".join(traceback.format_exception(error.value))
