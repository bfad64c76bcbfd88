"""Runs the named benchmarks, or all of them, one after another."""

import argparse
import importlib
import os
from pathlib import Path

NAMES = ("load", "runs", "validation", "gru", "forest", "boosting", "comments", "scale")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument(
    "--data",
    type=Path,
    default=os.environ.get("TERMSCORE_REFERENCE_DATA"),
    help="The folder with campuses/usf and comments/sentiment.csv. By default, TERMSCORE_REFERENCE_DATA.",
)
arguments = parser.parse_args()
if not arguments.data or not set(arguments.names) <= set(NAMES):
    parser.error(f"give --data, and names from: {', '.join(NAMES)}")
for name in arguments.names or NAMES:
    print(f"\n== {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main(arguments.data.absolute())
