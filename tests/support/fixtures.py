"""Workspaces on one real Postgres, each with a database of its own."""

import itertools
import shutil
from types import SimpleNamespace

import psycopg
import pytest

from termscore.demo.simulator import simulate
from termscore.warehouse import server
from tests.support.campus import small_campus, write
from tests.support.school import roster, term
from tests.support.workspace import Workspace

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory):
    """Makes an empty workspace, or with `copy_of`, one that starts as another stands."""
    host = Workspace(tmp_path_factory.mktemp("server"))
    with host.active():
        url = server.start()
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("alter system set fsync = off")
        db.execute("select pg_reload_conf()")
    numbers = itertools.count()

    def make(copy_of=None):
        name = f"campus_{next(numbers)}"
        template = copy_of.variables["TERMSCORE_DATABASE_URL"].rpartition("/")[2] if copy_of else "template0"
        with psycopg.connect(url, autocommit=True) as db:
            db.execute(f"create database {name} template {template}")
        return Workspace(tmp_path_factory.mktemp(name), f"{url.rpartition('/')[0]}/{name}")

    yield make
    with host.active():
        server.stop()


@pytest.fixture
def workspace(new_workspace):
    return new_workspace()


@pytest.fixture(scope="session")
def university(new_workspace, tmp_path_factory):
    """The simulated university after one whole `termscore run`. Read it; to change it, take `university_copy`."""
    campus = tmp_path_factory.mktemp("university")
    truth, workspace = simulate(campus), new_workspace()
    run = workspace.call("run", campus)
    return SimpleNamespace(campus=campus, truth=truth, workspace=workspace, run=run)


@pytest.fixture
def university_copy(university, new_workspace, tmp_path):
    campus = shutil.copytree(university.campus, tmp_path / "campus")
    return SimpleNamespace(
        campus=campus, truth=university.truth, workspace=new_workspace(university.workspace)
    )


@pytest.fixture(scope="session")
def school(new_workspace, tmp_path_factory):
    """Two published terms and an upcoming one, too small for the models. To change it, take `after`."""
    files = {
        "sections/all.csv": None,
        "teachers.csv": f"teacher,name\nT0,=1+1\nT1,{MARKUP}",
        **term("2020-spring", "0,0,2,4,4"),
        **term("2020-fall"),
        **roster("2099-fall"),
    }
    campus, workspace = small_campus(tmp_path_factory.mktemp("school"), files), new_workspace()
    workspace.call("run", campus)
    return SimpleNamespace(campus=campus, workspace=workspace)


@pytest.fixture(scope="session")
def after(new_workspace, tmp_path_factory):
    """Copies a campus with its workspace, and changes some of its files."""

    def copy_and_change(earlier, files):
        campus = shutil.copytree(earlier.campus, tmp_path_factory.mktemp("campus"), dirs_exist_ok=True)
        return SimpleNamespace(campus=write(campus, files), workspace=new_workspace(earlier.workspace))

    return copy_and_change
