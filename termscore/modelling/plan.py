"""What a run asks of the models. Light to import, so that a step with nothing to do ends at once."""

import hashlib
from dataclasses import dataclass
from typing import Any

from termscore.errors import TermscoreError
from termscore.ledger.hashing import digest
from termscore.ledger.runs import Run
from termscore.warehouse.connection import Connection, scalar
from termscore_ml.schedule import TASKS, Task
from termscore_ml.settings import ModelSettings

FOREST = "grey_forest"


@dataclass(frozen=True)
class Plan:
    run: Run
    settings: ModelSettings
    published: list[Any]
    upcoming: list[Any]

    @classmethod
    def of(cls, run: Run) -> "Plan":
        settings = ModelSettings.model_validate(run.field("settings").get("models", {}))
        return cls(run, settings, run.terms("published"), run.terms("upcoming"))

    @property
    def models(self) -> list[str]:
        return [self.settings.network, FOREST]

    def tasks(self) -> list[Task]:
        """Assessment needs an overall item, or its label would be a formula of its inputs."""
        can_assess = bool(self.published) and self.has_overall_item(self.published[-1])
        return [task for task in TASKS if task == "forecast" or can_assess]

    def has_overall_item(self, term: Any) -> bool:
        query = "select true from raw.items where delivery_id = %s and dimension = 'overall' limit 1"
        return bool(scalar(self.run.db, query, [term.delivery_id]))

    def inputs_hash(self, task: Task) -> str:
        terms = self.published + self.upcoming if task == "forecast" else self.published
        editions = [(term.term, term.edition_id, term.starts_on, term.state) for term in terms]
        comments = (
            "select array(select release_id from ledger.current_releases where kind = 'comments' order by 1)"
        )
        return digest(
            editions,
            scalar(self.run.db, comments),
            self.settings.model_dump(),
            self.run.field("code_version"),
        )

    def imported_weights(self, name: str | None = None) -> bytes | None:
        """The network of that name, by default the one that `start_from` names."""
        name, network = name or self.settings.start_from, self.settings.network
        if name is None:
            return None
        found = self.run.db.execute("select * from ledger.imported_models where name = %s", [name]).fetchone()
        if found is None:
            raise TermscoreError(f"`termscore import-model` has added no model named '{name}'.")
        if found.network != network:
            raise TermscoreError(f"'{name}' is a {found.network} network, but models.network is {network}.")
        return checked(found.weights, found.sha256)


def latest_plan(db: Connection) -> Plan:
    """Of the last run that built its features, which are the ones that the database holds."""
    run_id = scalar(db, "select max(run_id) from ledger.steps where step = 'build' and status = 'succeeded'")
    if (
        not run_id
        or not scalar(db, "select to_regclass('build.feature_te')")
        or not Run(db, run_id).terms("published")
    ):
        raise TermscoreError(
            "This workspace has no features of a published term. Run termscore run CAMPUS first."
        )
    return Plan.of(Run(db, run_id))


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checked(weights: bytes, expected: str) -> bytes:
    if sha256(weights) != expected:
        raise TermscoreError(f"The stored model {expected[:12]} no longer matches its hash.")
    return weights
