"""Logins for readers, made on first request with a generated password."""

import secrets
from urllib.parse import quote, urlencode

from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict

from termscore.errors import TermscoreError
from termscore.warehouse.connection import Connection, connect, database_url, scalar


def url_for(role: str) -> str:
    if role == "owner":
        return database_url()
    if role != "bi":
        raise TermscoreError(f"There is no role '{role}'. Choose owner or bi.")
    with connect() as db:
        # Roles belong to the whole server, which may hold several workspaces.
        login = f"{db.info.dbname}_{role}"
        return url_like_owners(db, login, _password(db, login), db.info.dbname)


def url_like_owners(db: Connection, user: str, password: str, database: str) -> str:
    """A URL for another login or database on the same server, with the same options."""
    given = conninfo_to_dict(database_url())
    options = {
        key: value
        for key, value in given.items()
        if key not in ("user", "password", "dbname", "host", "port")
    }
    host = db.info.host
    if host.startswith("/"):
        options, place = {**options, "host": host, "port": db.info.port}, ""
    else:
        place = f"{f'[{host}]' if ':' in host else host}:{db.info.port}"
    user, password, database = (quote(part, safe="") for part in (user, password, database))
    return f"postgresql://{user}:{password}@{place}/{database}" + (
        f"?{urlencode(options)}" if options else ""
    )


def _password(db: Connection, login: str) -> str:
    if known := scalar(db, "select password from ledger.logins where login = %s", [login]):
        return known
    password = secrets.token_hex(24)
    exists = scalar(db, "select true from pg_roles where rolname = %s", [login])
    statements = sql.SQL(
        """
        {verb} role {login} login password {verifier};
        grant usage on schema scores to {login};
        grant select on all tables in schema scores to {login};
        alter default privileges in schema scores grant select on tables to {login}
        """
    ).format(
        verb=sql.SQL("alter" if exists else "create"),
        login=sql.Identifier(login),
        verifier=db.pgconn.encrypt_password(password.encode(), login.encode(), b"scram-sha-256").decode(),
    )
    try:
        with db.transaction():
            db.execute(statements)
            db.execute("insert into ledger.logins values (%s, %s)", [login, password])
    except errors.InsufficientPrivilege as error:
        raise TermscoreError(f"{db.info.user} needs CREATEROLE to make the login {login}.") from error
    return password
