"""Whole runs and every command, from outside: on the demo's university and on South Florida."""

from pathlib import Path

from benchmarks.harness import Workspace, south_florida
from termscore.warehouse.connection import connect, scalar


def time_commands(workspace: Workspace, campus: Path) -> None:
    workspace.activate()
    with connect() as db:
        term = scalar(db, "select term from scores.terms where state = 'published' order by term_index desc")
        department = scalar(
            db, "select min(department) from scores.department_scores where term = %s", [term]
        )
    folder = workspace.folder
    commands = {
        "--help": [],
        "status": [],
        "check": [campus],
        "dsn": ["--role", "bi"],
        "export": ["class_scores"],
        "export as Parquet": ["class_scores", "--format", "parquet"],
        "export one term as xlsx": ["class_scores", "--format", "xlsx", "--term", term],
        "report": [],
        "report for one department": ["--department", department],
        "audit": [],
        "verify": [],
        "reproduce": [term],
        "diff": [term],
        "forms": [term, "--campus", campus, "--rater", "peer", "--output", folder / "forms"],
        "backup": [folder / "backup.dump"],
    }
    for label, arguments in commands.items():
        print(f"  {label:<32}{workspace.call(label.split()[0], *arguments).seconds:7.2f} s", flush=True)
    empty = Workspace()
    print(f"  {'restore':<32}{empty.call('restore', folder / 'backup.dump').seconds:7.2f} s")
    empty.remove()


def main(data: Path) -> None:
    demo = Workspace()
    print(f"{'demo, through Airflow':<34}{demo.call('demo')}  {demo.step_times()}")
    time_commands(demo, demo.folder / "home" / "demo-campus")
    demo.remove()
    usf = south_florida(data)
    time_commands(usf, usf.campus)
    print("Three terms in a row; the third trains the GRU afresh")
    south_florida(data, later_terms=3).remove()
