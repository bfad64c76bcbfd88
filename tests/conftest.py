import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real campuses, exports and worked examples, which is not part of the project."""
    folder = os.environ.get("TERMSCORE_REFERENCE_DATA")
    if not folder:
        pytest.skip("TERMSCORE_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def oracles(reference_data):
    return {case["id"]: case for case in json.loads((reference_data / "oracles.json").read_text())["oracles"]}


pytest_plugins = ["tests.support.fixtures"]
