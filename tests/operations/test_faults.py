"""Whatever befalls a run, readers keep the last good release, and the next run ends as an undisturbed one does."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg
import pytest

from termscore.steps import STEPS
from termscore.warehouse.server import PID_FILE
from tests.support.school import term
from tests.support.waiting import barrier, is_alive, wait_for
from tests.support.workspace import COMMAND, RECORD_STEPS, Workspace

NEW_TERM = term("2021-spring", "0,1,1,4,4")
# A row that each step writes before it is done.
MID_WRITE = {
    "load": ("raw.counts",),
    "build": ("build.int_class_dimensions",),
    "gate": ("ledger.validation_results", "new.term is not null"),
    "score": ("release.teacher_scores",),
    "publish_record": ("ledger.events", "new.kind = 'record'"),
    "comments": ("ledger.steps", "new.step = 'comments' and new.status = 'succeeded'"),
    "train_gru": ("ledger.models", "new.model = 'gru'"),
    "train_forest": ("ledger.steps", "new.step = 'train_forest' and new.status = 'succeeded'"),
    "publish_models": ("ledger.events", "new.kind = 'steady'"),
}


def record(workspace):
    """The hash of each table of each record that was ever released."""
    return workspace.query(
        "select term, contents from ledger.releases inner join ledger.events using (release_id, term, kind) "
        "where kind = 'record' order by term"
    ).to_dict("records")


def assert_finishes_as(undisturbed, workspace, campus):
    workspace.call("run", campus)
    assert record(workspace) == record(undisturbed)
    for query in (
        "select term, section, steady from scores.class_scores order by 1, 2",
        "select term, section, predicted from scores.forecasts order by 1, 2",
        "select (select count(*) from raw.counts) as counts, (select count(*) from release.class_scores)",
    ):
        assert workspace.query(query).equals(undisturbed.query(query)), query
    workspace.call("verify")


@contextmanager
def running(workspace, campus):
    with subprocess.Popen(
        [COMMAND, "run", campus],
        env=workspace.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def stopped_in(step, workspace, campus):
    url = workspace.call("dsn").stdout.strip()
    with barrier(url, *MID_WRITE[step]) as is_reached, running(workspace, campus) as process:
        wait_for(lambda: is_reached() or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        yield process


def end(process, how):
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    process.wait()
    wait_for(lambda: not any(map(is_alive, family)))
    return family


@pytest.fixture(scope="module")
def undisturbed(school, after):
    state = after(school, NEW_TERM)
    state.workspace.call("run", state.campus)
    return state.workspace


@pytest.fixture
def state(school, after):
    return after(school, NEW_TERM)


def test_a_run_is_killed_in_each_step(school, state, undisturbed):
    for step in STEPS:
        shown = school.workspace if step in RECORD_STEPS else undisturbed
        with stopped_in(step, state.workspace, state.campus) as process:
            end(process, signal.SIGKILL)
        assert record(state.workspace) == record(shown), step
        assert len(state.workspace.view("class_scores")) == len(shown.view("class_scores")), step
    assert_finishes_as(undisturbed, state.workspace, state.campus)
    assert len(state.workspace.query("select distinct run_id from audit.reports")) == len(STEPS) + 2


def test_ctrl_c_leaves_no_stray_process(state):
    with stopped_in("build", state.workspace, state.campus) as process:
        assert end(process, signal.SIGINT), "dbt was at work"
        assert process.returncode == 130 and "Interrupted" in process.stderr.read()
    assert "stopped before it finished" in state.workspace.call("status").stdout


def test_a_second_run_waits_for_the_first(state, undisturbed):
    url = state.workspace.call("dsn").stdout.strip()
    with ExitStack() as runs:
        with barrier(url, *MID_WRITE["score"]) as is_reached:
            first = runs.enter_context(running(state.workspace, state.campus))
            wait_for(is_reached)
            second = runs.enter_context(running(state.workspace, state.campus))
            assert "Another run is at work" in second.stderr.readline()
        assert "Published the record" in first.communicate()[0]
        assert "Nothing new" in second.communicate()[0]
        assert first.returncode == second.returncode == 0
    assert record(state.workspace) == record(undisturbed)


@pytest.fixture
def with_own_server(school, tmp_path):
    """Gives the school a workspace with an embedded server, in a folder of the test's choosing."""
    school.workspace.call("backup", tmp_path / "school.dump")

    @contextmanager
    def restored(home):
        workspace = Workspace(home)
        try:
            workspace.call("restore", tmp_path / "school.dump")
            yield workspace
        finally:
            workspace.call("down")

    return restored


def test_postgres_dies_in_mid_write(school, state, undisturbed, with_own_server, tmp_path):
    with with_own_server(tmp_path / "home") as workspace:
        server = int((workspace.home / "postgres" / PID_FILE).read_text().split()[0])
        # The barrier's own connection dies too.
        with suppress(psycopg.OperationalError), stopped_in("score", workspace, state.campus) as process:
            os.kill(server, signal.SIGKILL)
            said = process.communicate()[1]
        assert process.returncode == 1 and "Traceback" not in said
        assert record(workspace) == record(school.workspace)
        assert_finishes_as(undisturbed, workspace, state.campus)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("this account may not mount a disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_the_disk_fills(school, state, undisturbed, with_own_server, small_disk):
    with with_own_server(small_disk / "home") as workspace:
        url, filler = workspace.call("dsn").stdout.strip(), small_disk / "filler"
        with ExitStack() as runs:
            with suppress(psycopg.Error), barrier(url, *MID_WRITE["gate"]) as is_reached:
                process = runs.enter_context(running(workspace, state.campus))
                wait_for(is_reached)
                with pytest.raises(OSError, match="No space"):
                    filler.write_bytes(bytes(160 * 2**20))
            said = process.communicate()[1]
        assert process.returncode == 1 and "space" in said and "Traceback" not in said, said
        filler.unlink()
        assert record(workspace) == record(school.workspace)
        assert_finishes_as(undisturbed, workspace, state.campus)


def test_a_failure_of_the_models_does_not_hold_back_the_record(state, undisturbed):
    state.workspace.query("alter table ledger.models add constraint broken check (false) not valid")
    assert "Step train_gru failed" in state.workspace.call("run", state.campus, succeeds=False).stderr
    assert record(state.workspace) == record(undisturbed)
    state.workspace.query("alter table ledger.models drop constraint broken")
    assert_finishes_as(undisturbed, state.workspace, state.campus)


def test_a_corrupt_model_is_never_loaded_and_is_trained_afresh(university_copy):
    workspace, before = university_copy.workspace, record(university_copy.workspace)
    workspace.query("update ledger.models set weights = 'corrupt', predictions = 'corrupt'")
    roster = max((university_copy.campus / "sections").iterdir(), key=lambda path: path.stat().st_mtime_ns)
    header, *rows = roster.read_text().splitlines()
    roster.write_text("\n".join([header, *rows, rows[-1].replace(rows[-1].split(",")[1], "ADDED")]))
    assert (
        "no longer matches its hash, so gru was trained afresh"
        in workspace.call("run", university_copy.campus).stdout
    )
    assert "ADDED" in set(workspace.view("forecasts").query("model == 'gru'").section)
    assert record(workspace) == before
