"""Workspaces on one real Postgres, each with a database of its own."""

import itertools
import shutil
from types import SimpleNamespace

import psycopg
import pytest

from termscore.demo.simulator import simulate
from termscore.warehouse import server
from tests.support.workspace import Workspace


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
