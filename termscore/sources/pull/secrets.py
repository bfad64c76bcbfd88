"""Finds a source's secret. Names have a fixed prefix, so campus.yml cannot reach another program's."""

import os
import re
import sys
from urllib.parse import quote, quote_plus, unquote

from termscore.errors import InputError


def find_secret(connection: str, is_url: bool = False) -> str:
    name = re.sub(r"\W", "_", connection)
    variable, connection_id = f"TERMSCORE_SECRET_{name.upper()}", f"termscore_{name.lower()}"
    secret = os.environ.get(variable, "").strip() or _from_airflow(connection_id, is_url)
    if not secret:
        raise InputError(
            f"no secret for {connection}: set {variable}, or add the Airflow connection {connection_id}"
        )
    if not secret.isprintable():
        raise InputError(f"the secret for {connection} holds a line break or control character")
    return secret


def _from_airflow(connection_id: str, is_url: bool) -> str | None:
    # Importing Airflow takes a second, and outside a task it has only the environment to look in.
    if "airflow.sdk" not in sys.modules and f"AIRFLOW_CONN_{connection_id.upper()}" not in os.environ:
        return None
    from airflow.sdk import Connection
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        found = Connection.get(connection_id)
    except AirflowNotFoundException:
        return None
    return found.get_uri() if is_url else found.password


def scrub(message: str, secret: str) -> str:
    passwords = re.findall(r"://[^:/@]*:(.+)@|(?i:password|pwd)=([^&;]+)", secret)
    for hidden in [secret, *(part for parts in passwords for part in parts if part)]:
        for spelling in (hidden, quote(hidden, safe=""), quote_plus(hidden), unquote(hidden)):
            message = message.replace(spelling, "***")
    return message
