"""Child processes that cannot outlive their parent, however it ends."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Waits for its input to close, as it does even when the parent is killed, and then ends its process group.
KEEPER = ["/bin/sh", "-c", "trap '' INT TERM HUP; read _; kill -s KILL 0"]


@contextmanager
def tethered(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """Starts the command. It ends, with all that it started, when this block or this process does."""
    with subprocess.Popen(KEEPER, stdin=subprocess.PIPE, process_group=0) as keeper:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=keeper.pid, **options)
        try:
            yield child
        finally:
            keeper.communicate()
            child.kill()
            child.wait()


def run_tethered(command: Sequence[str], **options: Any) -> subprocess.CompletedProcess[str]:
    """As `subprocess.run`, with the output captured as text."""
    with tethered(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as child:
        output, errors = child.communicate()
    return subprocess.CompletedProcess(command, child.returncode, output, errors)
