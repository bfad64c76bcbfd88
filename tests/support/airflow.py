"""Airflow's REST API, as an operator uses it."""

import requests

from tests.support.waiting import wait_for

RUNS = "dags/termscore_semester/dagRuns"


class Api:
    def __init__(self, url, user, password):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False
        reply = self.session.post(f"{url}/auth/token", json={"username": user, "password": password})
        reply.raise_for_status()
        self.session.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"

    def send(self, method, path, **body):
        return self.session.request(method, f"{self.url}/api/v2/{path}", json=body or None)

    def get(self, path):
        return self.send("GET", path).json()

    def trigger(self, **conf):
        return self.send("POST", RUNS, logical_date=None, conf=conf).json()["dag_run_id"]

    def first_run(self):
        return wait_for(lambda: self.get(RUNS).get("dag_runs"))[0]["dag_run_id"]

    def tasks(self, run):
        return {task["task_id"]: task for task in self.get(f"{RUNS}/{run}/taskInstances")["task_instances"]}

    def has_ended(self, run):
        return self.get(f"{RUNS}/{run}")["state"] in ("success", "failed")

    def wait_for_end(self, run):
        wait_for(lambda: self.has_ended(run))
        return {name: task["state"] for name, task in self.tasks(run).items()}

    def wait_for_question(self, run):
        wait_for(lambda: self.tasks(run)["approve"]["state"] == "awaiting_input" or self.has_ended(run))

    def answer(self, run, option):
        path = f"{RUNS}/{run}/taskInstances/approve/-1/hitlDetails"
        return self.send("PATCH", path, chosen_options=[option]).status_code
