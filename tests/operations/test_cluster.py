"""The Compose stack: its file, and a run under Celery on workers that share no disk."""

import shutil
import subprocess
import sys

import pytest
import requests

from tests.support.airflow import Api
from tests.support.stack import Stack, compose_config, services
from tests.support.waiting import barrier, wait_for


def test_the_stack_has_no_default_secret(tmp_path):
    (tmp_path / "env").write_text(f"CAMPUS={tmp_path}")
    assert "required variable" in compose_config(tmp_path / "env").stderr


def test_each_service_is_unprivileged_checked_and_on_loopback(tmp_path):
    stack = services(tmp_path, tmp_path)
    assert (tmp_path / "env").stat().st_mode & 0o077 == 0
    for name, service in stack.items():
        assert service["user"] not in ("0", "root")
        assert "healthcheck" in service or name == "prepare"
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
    assert stack["gpu-worker"]["profiles"] == ["gpu"] and "volumes" not in stack["gpu-worker"]


def test_training_runs_on_the_gpu_worker_outlives_its_death_and_falls_back_to_the_cpu(
    university_copy, tmp_path
):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    workspace, settings = university_copy.workspace, university_copy.campus / "campus.yml"
    record = workspace.view("teacher_scores", "term", "teacher")
    settings.write_text("models: {seed: 1}")
    with Stack(workspace, university_copy.campus, tmp_path) as stack:
        stack.start("broker")
        assert stack.start("prepare").wait() == 0
        with barrier(workspace.variables["TERMSCORE_DATABASE_URL"], "ledger.models") as is_reached:
            for name in ("api-server", "dag-processor", "scheduler", "worker", "gpu-worker"):
                stack.start(name)
            api = stack.log_in()
            with pytest.raises(requests.HTTPError):
                Api(api.url, "admin", "admin")
            run = api.first_run()
            wait_for(lambda: is_reached() or api.has_ended(run))
            stack.kill("gpu-worker")
        stack.start("gpu-worker")
        states = api.wait_for_end(run)
        assert (states["finish"], states["without_gpu_worker"]) == ("success", "skipped")
        assert max(api.tasks(run)[name]["try_number"] for name in ("train_gru", "train_forest")) == 2
        trained_on = {path.parts[-4] for path in tmp_path.glob("*/workspace/logs/train_*.log")}
        assert trained_on == {"gpu-worker"}

        stack.kill("gpu-worker")
        states = api.wait_for_end(api.trigger())
        assert (states["finish"], states["without_gpu_worker"], states["train_gru"]) == (
            "success",
            "success",
            "skipped",
        )
    assert "No worker serves the gpu queue" in workspace.notices(3)
    assert set(workspace.view("model_runs").query("run_id == 2").seed.dropna()) == {1}
    assert workspace.view("teacher_scores", "term", "teacher").equals(record)
    workspace.call("verify")


def test_without_a_gpu_worker_a_run_can_be_told_to_fail(school, after, monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    state = after(school, {"campus.yml": "operations: {without_gpu_worker: fail}"})
    run_id = state.workspace.publish(state.campus, steps=["load"])
    check = (
        "from termscore.orchestration import workers; workers._served_queues = lambda: {'default'}; "
        f"workers.can_use_gpu_queue({run_id})"
    )
    with state.workspace.active():
        done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode and "the models were not trained" in state.workspace.notices(run_id)
