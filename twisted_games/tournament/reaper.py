"""
A program that cleans up after a tournament, however the tournament ends.

Each line of its input is one of these, in JSON:

- `["kill", 123]`: kill that process group at the end.
- `["forget", 123]`: that group has already ended.
- `["remove", "/tmp/folder"]`: remove that folder at the end.

The end is when the input closes. The kernel sees to that even if the tournament is
killed. The program runs with no site packages, so it imports only the standard library.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress


def main() -> None:
    """Read to the end of the input, and then clean up."""
    groups: set[int] = set()
    folders: list[str] = []
    for line in sys.stdin:
        action, target = json.loads(line)
        if action == "kill":
            groups.add(target)
        elif action == "forget":
            groups.discard(target)
        else:
            folders.append(target)

    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
