"""What the DAGs share, and how another Airflow takes them in."""

import json
import os
import pkgutil
import runpy
from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, BaseNotifier, Param

from termscore.workspace import resource

TASK_DEFAULTS = {"retries": 2, "retry_exponential_backoff": 2, "execution_timeout": timedelta(hours=24)}


def campus_param() -> Param:
    return Param(os.environ.get("TERMSCORE_CAMPUS", ""), type="string", description="The campus folder.")


def optional_text(description: str) -> Param:
    return Param(None, type=["null", "string"], description=description)


def notifiers() -> list[BaseNotifier]:
    """TERMSCORE_NOTIFIERS is JSON: each notifier's class, with its arguments."""
    given: dict[str, Any] = json.loads(os.environ.get("TERMSCORE_NOTIFIERS") or "{}")
    return [pkgutil.resolve_name(name)(**arguments) for name, arguments in given.items()]


def all_dags() -> dict[str, DAG]:
    return {
        file.stem: runpy.run_path(str(file))["dag"]
        for file in sorted(resource("dags").glob("termscore_*.py"))
    }
