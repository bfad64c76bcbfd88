"""Each login, tried on every relation in the database."""

import psycopg
import pytest

RELATIONS = """
    select nspname::text as schema, relname::text as name, pg_class.oid::regclass::text as path,
        array(select attname::text from pg_attribute where attrelid = pg_class.oid and attnum > 0) as names
    from pg_class inner join pg_namespace on relnamespace = pg_namespace.oid
    where relkind in ('r', 'v') and nspname not in ('pg_catalog', 'information_schema')
"""
READS = {
    "bi": {"scores"},
    "auditor": {"scores", "audit"},
    "reviewer": {"review"},
    "teacher": {"one_teacher"},
    "department": {"one_department"},
}


@pytest.fixture(scope="module")
def workspace(university, new_workspace):
    return new_workspace(university.workspace)


@pytest.fixture(scope="module")
def someone(workspace):
    return workspace.view("teacher_scores").iloc[-1]


@pytest.fixture(scope="module")
def login(workspace, someone):
    def connect(role):
        asked = (f"--{role}", someone[role]) if role in ("teacher", "department") else ("--role", role)
        return psycopg.connect(workspace.call("dsn", *asked).stdout.strip(), autocommit=True)

    return connect


def succeeds(db, statement):
    try:
        db.execute(statement)
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ObjectNotInPrerequisiteState):
        return False
    return True


@pytest.mark.parametrize("role", READS)
def test_it_reads_its_own_schemas_and_writes_nothing(workspace, login, role):
    with login(role) as db:
        db.execute("set default_transaction_read_only = off")
        for relation in workspace.query(RELATIONS).itertuples():
            is_read = succeeds(db, f"select * from {relation.path} limit 1")
            assert is_read == (relation.schema in READS[role]), relation.path
            assert not succeeds(db, f"delete from {relation.path}"), relation.path
        for statement in (
            "create table public.mine ()",
            "create temporary table mine ()",
            "create schema mine",
            "create view scores.mine as select 1",
            "select ledger.hold_lease(1)",
            "set role termscore",
            "select pg_read_file('postgresql.conf')",
        ):
            assert not succeeds(db, statement), statement


@pytest.mark.parametrize("role", ["teacher", "department"])
def test_a_limited_login_sees_all_its_own_rows_and_no_others(workspace, login, someone, role):
    views = [view for view in workspace.query(RELATIONS).itertuples() if view.schema in READS[role]]
    assert {view.name for view in views if role not in view.names} <= {"terms", "items", "item_results"}
    with login(role) as db:
        for view in (view for view in views if role in view.names):
            own = workspace.query(f"select 1 from scores.{view.name} where {role} = %s", [someone[role]])
            assert db.execute(f"select {role} from {view.name}").fetchall() == [(someone[role],)] * len(own)
        classes = "select distinct term, section, teacher from "
        assert db.execute(f"{classes} item_results").rowcount > 0
        others = f"{classes} item_results where stage = 'final' except {classes} class_scores"
        assert db.execute(others).fetchall() == []


def test_a_failing_filter_shows_nobody_elses_row(login, someone):
    with (
        login("teacher") as db,
        pytest.raises(psycopg.errors.InvalidTextRepresentation, match=someone.teacher),
    ):
        db.execute("select from class_scores where teacher::integer = 1")


def test_a_revoked_login_is_shut_out(workspace, someone):
    url = workspace.call("dsn", "--teacher", someone.teacher).stdout.strip()
    workspace.call("dsn", "--teacher", someone.teacher, "--revoke")
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)


@pytest.mark.parametrize("key", ["term", "teacher", "course", "department"])
def test_every_fact_finds_one_row_in_its_dimension(workspace, key):
    dimension = workspace.view(f"{key}s")[key]
    assert dimension.is_unique
    for fact in ("class_scores", "forecasts", "response_rates"):
        assert set(workspace.view(fact)[key]) <= set(dimension)
