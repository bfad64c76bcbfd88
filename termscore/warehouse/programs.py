"""Postgres's own programs: conda-forge's build, installed on first use."""

import asyncio
import os
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

from termscore.errors import TermscoreError

MAJOR_VERSION = 18


def program(name: str) -> Path:
    """The path of a program such as `pg_ctl`."""
    if named := os.environ.get("TERMSCORE_POSTGRES_BIN"):
        path = Path(named) / name
        if not path.exists():
            raise TermscoreError(f"TERMSCORE_POSTGRES_BIN is {named}, which holds no {name}.")
        return path
    # Under root the server runs as another user, who cannot enter root's home.
    cache = site_cache_path("termscore") if os.geteuid() == 0 else user_cache_path("termscore")
    prefix = cache / f"postgresql-{MAJOR_VERSION}"
    if not (prefix / "installed").exists():
        _install_once(prefix)
    return prefix / "bin" / name


def _install_once(prefix: Path) -> None:
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_suffix(".lock")):
            if not (prefix / "installed").exists():
                print(f"Installing PostgreSQL {MAJOR_VERSION} from conda-forge (once)", file=sys.stderr)
                asyncio.run(_install(prefix))
                (prefix / "installed").touch()
    except Exception as error:
        raise TermscoreError(
            f"PostgreSQL could not be installed in {prefix}: {error}\nOffline, set TERMSCORE_POSTGRES_BIN to "
            "a folder of Postgres programs, or TERMSCORE_DATABASE_URL to a server."
        ) from error
    finally:
        os.umask(umask)


async def _install(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    packages = await solve(
        ["conda-forge"], [f"postgresql {MAJOR_VERSION}.*"], virtual_packages=VirtualPackage.detect()
    )
    await install(packages, prefix, cache_dir=prefix.parent / "packages", show_progress=False)
