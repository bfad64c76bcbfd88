"""Loading a campus's counts: termscore, with every check, beside dlt's fastest paths and bare COPY.

Each contender gets a new process and an empty database, and is timed after its imports. Only termscore also
loads the sections.
"""

import gzip
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

REPEATS = 5


def termscore(campus: Path, url: str) -> Callable[[], object]:
    os.environ["TERMSCORE_DATABASE_URL"] = url
    from termscore import calm_collector
    from termscore.ledger.runs import begin_run
    from termscore.steps.load import load
    from termscore.warehouse.connection import connect

    calm_collector()
    run = begin_run(connect(), campus)
    return lambda: load(run)


def bare_copy(campus: Path, url: str) -> Callable[[], object]:
    import psycopg

    def copy() -> None:
        with psycopg.connect(url) as db:
            for file in sorted((campus / "counts").iterdir()):
                rows = gzip.decompress(file.read_bytes())
                names = rows.partition(b"\n")[0].decode().strip().split(",")
                columns = ", ".join(f"{name} {'integer' if name[1:].isdigit() else 'text'}" for name in names)
                db.execute(f"create table if not exists counts ({columns})")
                with db.cursor().copy("copy counts from stdin (format csv, header)") as stream:
                    stream.write(rows)

    return copy


def dlt_from_arrow(file_format: str) -> Callable[[Path, str], Callable[[], object]]:
    def prepare(campus: Path, url: str) -> Callable[[], object]:
        os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
        import dlt
        from pyarrow import csv

        pipeline = dlt.pipeline(
            "counts",
            os.environ["TERMSCORE_HOME"] + f"/{time.time_ns()}",
            destination=dlt.destinations.postgres(url),
            dataset_name="loaded",
        )
        tables = (csv.read_csv(file) for file in sorted((campus / "counts").iterdir()))
        return lambda: pipeline.run(tables, table_name="counts", loader_file_format=file_format)

    return prepare


CONTENDERS = {
    "termscore": termscore,
    "dlt, Arrow to CSV": dlt_from_arrow("csv"),
    "dlt, Arrow to Parquet": dlt_from_arrow("parquet"),
    "bare COPY": bare_copy,
}


def main(data: Path) -> None:
    import psycopg

    from benchmarks.harness import Workspace
    from termscore.warehouse import server

    seconds: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    workspace = Workspace()
    workspace.activate()
    url = server.start()
    with psycopg.connect(url, autocommit=True) as db:
        for name in [*CONTENDERS] * REPEATS:
            db.execute("drop database if exists contender with (force)")
            db.execute("create database contender")
            said = subprocess.check_output(
                [sys.executable, "-m", __name__, name, data / "campuses" / "usf"],
                env=os.environ | {"CONTENDER_URL": f"{url.rpartition('/')[0]}/contender"},
            )
            seconds[name].append(float(said.split()[-1]))
    workspace.remove()
    for name, times in seconds.items():
        print(f"{name:<34}{median(times):7.2f} s (median of {REPEATS}; {min(times):.2f} to {max(times):.2f})")


if __name__ == "__main__":
    work = CONTENDERS[sys.argv[1]](Path(sys.argv[2]), os.environ["CONTENDER_URL"])
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
