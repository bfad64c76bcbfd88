"""Carries a trained network to another campus. The file holds weights and column statistics, and no one's score."""

from termscore.errors import TermscoreError
from termscore.modelling.plan import checked, sha256
from termscore.warehouse.connection import connect
from termscore_ml.settings import ModelSettings

NETWORKS = ("gru", "paper")
MOST_BYTES = 50_000_000


def exported() -> bytes:
    with connect() as db:
        row = db.execute(
            """
            select weights, sha256 from ledger.models
            where task = 'forecast' and model = any(%s) and weights is not null order by model_id desc limit 1
            """,
            [list(NETWORKS)],
        ).fetchone()
    if row is None:
        raise TermscoreError("No network has been trained in this workspace.")
    return checked(row.weights, row.sha256)


def add(name: str, weights: bytes) -> str:
    """Returns which kind of network it is."""
    network = _kind(weights)
    with connect() as db:
        added = db.execute(
            "insert into ledger.imported_models (name, network, sha256, weights) values (%s, %s, %s, %s) "
            "on conflict do nothing",
            [name, network, sha256(weights), weights],
        )
    if not added.rowcount:
        raise TermscoreError(f"A model named '{name}' was imported before. Choose another name.")
    return network


def _kind(weights: bytes) -> str:
    from safetensors import SafetensorError

    from termscore_ml.network.model import NetworkModel

    for network in NETWORKS:
        try:
            NetworkModel(ModelSettings.model_validate({"network": network, "device": "cpu"})).load(weights)
        except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError):
            continue
        return network
    raise TermscoreError("That is not a file from this version's `termscore export-model`.")
