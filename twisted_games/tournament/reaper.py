"""
A program that cleans up after a tournament, however the tournament ends.

Each line of its input is JSON. A number is the id of a process group, which is sent
when it begins and again when it ends. A string is a temporary folder. When the input
closes, the groups that are left are killed, and the folders removed.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress


def main() -> None:
    groups: set[int] = set()
    folders: list[str] = []
    for item in map(json.loads, sys.stdin):
        if isinstance(item, str):
            folders.append(item)
        else:
            groups ^= {item}
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
