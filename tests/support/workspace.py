"""A workspace driven as a user drives one: through the command line and SQL."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pandas as pd
import psycopg

from termscore.ledger.runs import Request, begin_run
from termscore.steps import STEPS
from termscore.steps.execute import execute
from termscore.warehouse.connection import connect

COMMAND = Path(sys.executable).with_name("termscore")
RECORD_STEPS = list(STEPS)[: list(STEPS).index("publish_record") + 1]


class Workspace:
    def __init__(self, home, url=None):
        self.home = home
        self.variables = {"TERMSCORE_HOME": str(home), "TERMSCORE_DATABASE_URL": url or ""}
        self.environment = {**os.environ, **self.variables}

    def call(self, *arguments, succeeds=True, cwd=None):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)], env=self.environment, capture_output=True, text=True, cwd=cwd
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done

    @contextmanager
    def active(self):
        """Makes this the workspace of code called in this process."""
        with mock.patch.dict(os.environ, self.variables):
            yield

    def publish(self, campus, restate=None, reason=None, steps=RECORD_STEPS, **request):
        """The steps up to the record, in this process: seconds quicker than `call("run", ...)`."""
        with self.active(), connect() as db:
            run_id = begin_run(db, campus, Request(restated_term=restate, reason=reason, **request)).run_id
            for step in steps:
                execute(step, run_id)
        return run_id

    def query(self, query, parameters=None):
        with self.active(), connect() as db:
            cursor = db.execute(query, parameters)
            if cursor.description is None:
                return None
            return pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description])

    def view(self, name, *index):
        rows = self.query(psycopg.sql.SQL("select * from {}").format(psycopg.sql.Identifier("scores", name)))
        return rows.set_index(list(index)).sort_index() if index else rows

    def notices(self, run_id):
        return "\n".join(self.query("select message from ledger.notices where run_id = %s", [run_id]).message)
