"""Waiting for other processes, and holding a run still in the middle of a write."""

import time
from contextlib import contextmanager

import psutil
import psycopg

# Only so that a broken test ends: it says nothing of how long anything should take.
PATIENCE_SECONDS = 400
BARRIER = 4242


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def barrier(url, table, when="true"):
    """Stops whoever has just written such a row, until the block ends. Gives a test of whether anyone has."""
    with psycopg.connect(url, autocommit=True) as db:
        db.execute(
            f"""
            create or replace function public.stop_here() returns trigger language plpgsql
            as 'begin perform pg_advisory_xact_lock_shared({BARRIER}); return null; end';
            create trigger stop_here after insert or update on {table}
            for each row when ({when}) execute function public.stop_here();
            select pg_advisory_lock({BARRIER})
            """
        )
        waiting = f"select from pg_locks where locktype = 'advisory' and objid = {BARRIER} and not granted"
        yield lambda: db.execute(waiting).rowcount
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("drop function public.stop_here cascade")
