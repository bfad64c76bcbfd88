"""`termscore up`: a real scheduler follows the calendar, pulls a source, asks for approval and notifies."""

import json
import secrets
import subprocess
from types import SimpleNamespace

import psutil
import pytest
import requests
import yaml

from termscore.orchestration.installation import FIRST_SETTINGS
from tests.sources.stand_ins import SECRET, Qualtrics
from tests.support.airflow import Api
from tests.support.campus import write
from tests.support.school import ratings, term
from tests.support.waiting import is_alive, wait_for

NOTIFIER = """
from pathlib import Path
from airflow.sdk import BaseNotifier
class ToFile(BaseNotifier):
    def __init__(self, path):
        super().__init__()
        self.path = path
    def notify(self, context):
        with Path(self.path).open("a") as file:
            file.write(context["ti"].task_id + " ")
"""


def settings(source=None, **operations):
    sources = {"survey": source} if source else {}
    return {
        "campus.yml": yaml.dump(
            {"operations": {"approvers": ["registrar"], **operations}, "sources": sources}
        )
    }


@pytest.fixture(scope="module")
def up(school, after, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("plugins"), {"notifying.py": NOTIFIER})
    with Qualtrics() as server:
        source = server.mapping() | {"items": {"clear": "QID1"}, "comments": []}
        source["fields"] |= {
            "term": {"value": "2021-spring"},
            "rater": {"value": "peer"},
            "submitted_at": None,
        }
        source["api"]["retries"] = 0
        server.faults = {0: (503, {})}
        state = after(school, term("2021-spring") | settings(source))
        workspace = state.workspace
        workspace.environment |= {
            "PYTHONPATH": str(folder),
            "TERMSCORE_SECRET_SURVEY": SECRET,
            "TERMSCORE_NOTIFIERS": json.dumps({"notifying.ToFile": {"path": str(folder / "told")}}),
        }
        quick = FIRST_SETTINGS.replace("retry_delay = 60", "retry_delay = 1")
        keys = {"fernet_key": "", "secret_key": secrets.token_hex(32), "jwt_secret": secrets.token_hex(32)}
        write(workspace.home, {"airflow/airflow.cfg": quick.format(**keys)})
        try:
            said = dict(
                line.partition(": ")[::2] for line in workspace.call("up", state.campus).stdout.splitlines()
            )
            passwords = json.loads((workspace.home / "airflow" / "passwords.json").read_text())
            supervisor = psutil.Process(int((workspace.home / "airflow" / "supervisor.pid").read_text()))
            yield SimpleNamespace(
                **vars(state),
                url=said["Airflow"],
                admin=Api(said["Airflow"], said["User"], said["Password"]),
                registrar=Api(said["Airflow"], "registrar", passwords["registrar"]),
                supervisor=supervisor,
                told=folder / "told",
            )
            family = supervisor.children(recursive=True)
        finally:
            workspace.call("down")
    wait_for(lambda: not any(map(is_alive, family)))


def test_the_calendar_starts_a_run_that_only_a_named_approver_can_publish(up):
    run = up.admin.first_run()
    up.admin.wait_for_question(run)
    assert up.admin.tasks(run)["pull"]["try_number"] == 2
    assert "waiting for approval" in up.workspace.call("status").stdout
    assert up.admin.answer(run, "Approve") == 403
    assert up.workspace.view("terms", "term").state["2021-spring"] == "open"
    assert up.registrar.answer(run, "Approve") == 200
    assert up.admin.wait_for_end(run)["finish"] == "success"
    assert up.workspace.view("class_scores", "term", "section").peer_score["2021-spring", "S1"] == 4.5
    assert (
        up.workspace.query("select approver from audit.runs order by run_id").approver.iloc[-1] == "registrar"
    )
    logs = [path for path in up.workspace.home.rglob("*.log") if path.is_file()]
    assert len(logs) > 10 and not any(SECRET in path.read_text() for path in logs)


def test_it_listens_on_loopback_alone_and_asks_for_a_password(up):
    family = [f"pid={process.pid}," for process in up.supervisor.children(recursive=True)]
    listeners = subprocess.check_output(["ss", "-ltnpH"], text=True).splitlines()
    ours = [line.split()[3] for line in listeners if any(pid in line for pid in family)]
    assert ours == [up.url.removeprefix("http://")] and ours[0].startswith("127.0.0.1:")
    with pytest.raises(requests.HTTPError):
        Api(up.url, "admin", "admin")


def test_a_timeout_never_approves_a_restatement_and_the_failure_is_told_once(up):
    before = up.workspace.view("class_scores", "term", "section")
    up.told.write_text("")
    write(up.campus, ratings("2020-fall", S1="5,0,1,3,6") | settings(approval_hours=0.0003))
    run = up.admin.trigger(restate="2020-fall", reason="Late answers")
    states = up.admin.wait_for_end(run)
    assert (states["score"], states["approve"], states["finish"]) == ("success", "failed", "failed")
    assert up.admin.tasks(run)["finish"]["try_number"] == 1
    assert up.workspace.view("class_scores", "term", "section").equals(before)
    wait_for(lambda: up.told.read_text().split() == ["approve", "finish"])
