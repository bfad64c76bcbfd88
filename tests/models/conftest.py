import pytest

from termscore.ledger.runs import Run
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import Plan
from termscore.warehouse.connection import connect
from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem


@pytest.fixture(scope="session")
def panel(university):
    with university.workspace.active(), connect() as db:
        return read_panel(Plan.of(Run(db, 1)))


@pytest.fixture(scope="session")
def examples(panel):
    baseline = Baseline(panel)
    return {task: Problem(task, baseline).examples() for task in ("forecast", "assessment")}
