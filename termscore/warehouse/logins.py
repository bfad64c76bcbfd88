"""Logins for readers, made on first request with a generated password."""

import secrets
from urllib.parse import quote, urlencode

from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict

from termscore.campus.names import fold
from termscore.errors import TermscoreError
from termscore.ledger.hashing import digest
from termscore.warehouse.connection import Connection, connect, database_url, scalar

# The schemas that each role may read. Each holds only views.
SCHEMAS = {
    "bi": ["scores"],
    "auditor": ["scores", "audit"],
    "reviewer": ["review"],
    "teacher": ["one_teacher"],
    "department": ["one_department"],
}
LONGEST_PREFIX = 30  # Postgres would cut a name past 63 bytes, and so merge two logins


def url_for(role: str, scope: str | None = None) -> str:
    """`scope` is the id of the teacher or department, for those two roles."""
    if role == "owner":
        return database_url()
    with connect() as db:
        login, scope = _login(db, role, scope)
        try:
            with db.transaction():
                password = _password(db, login, scope)
                _grant(db, login, SCHEMAS[role])
        except errors.InsufficientPrivilege as error:
            raise TermscoreError(f"{db.info.user} needs CREATEROLE to make the login {login}.") from error
        return url_like_owners(db, login, password, db.info.dbname)


def revoke(role: str, scope: str | None = None) -> bool:
    """Shuts a login out, and says whether there was one. Asking for its URL again gives a new password."""
    with connect() as db:
        login, _ = _login(db, role, scope)
        with db.transaction():
            existed = db.execute("delete from ledger.logins where login = %s", [login]).rowcount
            if existed:
                statement = "alter role {0} nologin password null; revoke usage on schema {1} from {0}"
                schemas = sql.SQL(", ").join(map(sql.Identifier, SCHEMAS[role]))
                db.execute(sql.SQL(statement).format(sql.Identifier(login), schemas))
    return bool(existed)


def _login(db: Connection, role: str, scope: str | None) -> tuple[str, str | None]:
    if role not in SCHEMAS or (role in ("teacher", "department")) != (scope is not None):
        raise TermscoreError(
            "Choose --role owner, bi, auditor or reviewer; or --teacher ID; or --department ID."
        )
    # Roles belong to the whole server, which may hold several workspaces.
    database = db.info.dbname
    prefix = database if len(database.encode()) <= LONGEST_PREFIX else f"termscore_{digest(database)[:12]}"
    if scope is None:
        return f"{prefix}_{role}", None
    known = db.execute(
        sql.SQL("select {} from scores.{}").format(sql.Identifier(role), sql.Identifier(f"{role}s"))
    )
    spelled = next((name for (name,) in known if fold(name) == fold(scope)), None)
    if spelled is None:
        raise TermscoreError(f"scores.{role}s has no {role} {scope}.")
    return f"{prefix}_{role}_{digest(spelled)[:16]}", spelled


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


def _password(db: Connection, login: str, scope: str | None) -> str:
    db.execute("lock ledger.logins in share row exclusive mode")
    if known := scalar(db, "select password from ledger.logins where login = %s", [login]):
        return known
    password = secrets.token_hex(24)
    exists = scalar(db, "select true from pg_roles where rolname = %s", [login])
    verifier = db.pgconn.encrypt_password(password.encode(), login.encode(), b"scram-sha-256").decode()
    verb = sql.SQL("alter" if exists else "create")
    db.execute(sql.SQL("{} role {} login password {}").format(verb, sql.Identifier(login), verifier))
    db.execute("insert into ledger.logins values (%s, %s, %s)", [login, password, scope])
    return password


def _grant(db: Connection, login: str, schemas: list[str]) -> None:
    statements = """
        revoke temporary on database {database} from public;
        grant connect on database {database} to {login};
        grant usage on schema {schemas} to {login};
        grant select on all tables in schema {schemas} to {login};
        alter default privileges in schema {schemas} grant select on tables to {login};
        alter role {login} set search_path = {schemas};
        alter role {login} set default_transaction_read_only = on;
        alter role {login} set jit = off
    """
    db.execute(
        sql.SQL(statements).format(
            database=sql.Identifier(db.info.dbname),
            login=sql.Identifier(login),
            schemas=sql.SQL(", ").join(map(sql.Identifier, schemas)),
        )
    )
