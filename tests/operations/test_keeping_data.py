"""The embedded server, backups and migrations."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from termscore.warehouse import migrate
from termscore.warehouse.connection import connect
from termscore.warehouse.programs import program
from tests.support.workspace import Workspace

FORMATS = Path(__file__).with_name("formats")
AS_ORDINARY_USER = """
import os, sys, yaml, stringprep, encodings.idna, concurrent.futures.thread
from termscore.warehouse import connection, server
if os.geteuid() == 0:
    os.setgid(int(sys.argv[1]))
    os.setuid(int(sys.argv[1]))
try:
    print(connection.scalar(connection.connect(), "select count(*) from scores.class_scores"))
finally:
    server.stop()
"""


def test_the_embedded_server_is_private_and_comes_back_at_the_same_address(tmp_path):
    workspace = Workspace(tmp_path / "a home with spaces")
    try:
        url = workspace.call("dsn").stdout.strip()
        with psycopg.connect(url) as db:
            assert db.execute("show listen_addresses").fetchone() == ("127.0.0.1",)
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(url, password="termscore")
        assert workspace.home.stat().st_mode & 0o077 == 0
        assert "Stopped Postgres" in workspace.call("down").stdout
        assert workspace.call("dsn").stdout.strip() == url
    finally:
        workspace.call("down")


def test_it_runs_for_an_ordinary_user():
    user = pwd.getpwnam("daemon").pw_uid if os.geteuid() == 0 else os.geteuid()
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, user, -1)
        environment = Workspace(home).environment | {
            "TERMSCORE_POSTGRES_BIN": str(program("postgres").parent)
        }
        done = subprocess.run(
            [sys.executable, "-c", AS_ORDINARY_USER, str(user)],
            env=environment,
            capture_output=True,
            text=True,
        )
    assert done.stdout == "0\n", done.stderr


def test_a_backup_restores_every_view_and_never_replaces_anything(university, workspace, tmp_path):
    source, file = university.workspace, tmp_path / "university.dump"
    source.call("backup", file)
    assert "never replaces" in source.call("backup", file, succeeds=False).stderr
    assert "Restored and verified" in workspace.call("restore", file).stdout
    assert workspace.call("verify").stdout == source.call("verify").stdout
    for name in source.query("select viewname from pg_views where schemaname = 'scores'").viewname:
        rows = f"select line::text from scores.{name} as line order by 1"
        assert workspace.query(rows).equals(source.query(rows)), name
    assert "holds data" in workspace.call("restore", file, succeeds=False).stderr


def test_half_a_backup_leaves_the_workspace_empty(workspace, tmp_path):
    whole, half = min(FORMATS.glob("*.dump")), tmp_path / "half.dump"
    half.write_bytes(whole.read_bytes()[:-5000])
    workspace.call("restore", half, succeeds=False)
    workspace.call("restore", whole)


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.dump")), ids=lambda path: path.stem)
def test_each_released_format_opens_whole(workspace, dump):
    """Each is a backup of docs/example. Add one with every migration, and never remake one."""
    workspace.call("restore", dump)
    assert workspace.view("class_scores", "section").tae["S1"] == pytest.approx(4.4536, abs=1e-4)
    assert "reproduces exactly" in workspace.call("reproduce", "2025-fall").stdout


def test_an_older_program_refuses_a_newer_database(school, after):
    workspace = after(school, {}).workspace
    workspace.query("insert into ledger.migrations values (9999)")
    assert "Upgrade termscore" in workspace.call("status", succeeds=False).stderr


def test_migrations_are_all_or_nothing_and_spare_an_analysts_view(school, after, tmp_path, monkeypatch):
    workspace = after(school, {}).workspace
    workspace.query("create view public.analysts_own as select * from scores.class_scores")
    monkeypatch.setattr(migrate, "MIGRATIONS", shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations"))
    (migrate.MIGRATIONS / "9000_good.sql").write_text(
        "alter table release.class_scores add column added text"
    )
    (broken := migrate.MIGRATIONS / "9001_broken.sql").write_text("select 1 / 0")
    with workspace.active(), connect() as db:
        with pytest.raises(psycopg.errors.DivisionByZero):
            migrate.migrate(db)
        broken.unlink()
        migrate.migrate(db)
        assert db.execute("select count(*) from public.analysts_own").fetchone() == (64,)
        db.execute("delete from ledger.migrations where version = 9000")
    workspace.call("verify")
