"""The models' input is the same whether it was kept or read anew."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from termscore.ledger.runs import Run
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import Plan
from termscore.warehouse.connection import connect, scalar

COUNT_KEPT = "select count(*) from build.term_panels"


@pytest.fixture
def db(university_copy):
    with university_copy.workspace.active(), connect() as db:
        yield db


def read(db):
    return read_panel(Plan.of(Run(db, 1)))


def test_a_change_to_an_early_term_reaches_the_history_of_every_later_one(db, panel):
    db.execute("update ledger.run_terms set state = 'blocked' where term_index = 2")
    changed = read(db)
    assert scalar(db, COUNT_KEPT) == len(panel.term_names) - 1
    db.execute("truncate build.term_panels")
    anew = read(db)
    assert changed.classes.equals(anew.classes)
    np.testing.assert_array_equal(changed.counts, anew.counts)
    np.testing.assert_array_equal(changed.means, anew.means)
    before, after = (each.classes["known:te_history_level"][each.term_rows[-1]] for each in (panel, changed))
    assert not before.equals(after)


def test_a_run_that_was_overtaken_keeps_nothing(db, panel):
    db.execute("truncate build.term_panels; update ledger.lease set run_id = 2")
    assert read(db).classes.equals(panel.classes)
    assert scalar(db, COUNT_KEPT) == 0


def test_a_fingerprint_follows_its_own_terms_and_no_later_one(panel):
    is_last_learnt = np.arange(len(panel)) == np.flatnonzero(panel.is_scored & (panel.term == 5))[-1]
    changes = [
        replace(panel, means=panel.means - 0.01 * is_last_learnt[:, None]),
        replace(
            panel, classes=panel.classes.with_columns(pl.col("enrolled") + pl.Series(is_last_learnt * 1))
        ),
        replace(
            panel,
            classes=panel.classes.with_columns(
                pl.when(pl.Series(is_last_learnt)).then(1).alias("outcome:new")
            ),
        ),
    ]
    for changed in changes:
        assert changed.fingerprint(4) == panel.fingerprint(4)
        assert changed.fingerprint(5) != panel.fingerprint(5)
    assert panel.take(panel.term <= 5).fingerprint(5) == panel.fingerprint(5)
