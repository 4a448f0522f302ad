"""Runs the named benchmarks, or all but the long ones."""

import argparse
import os
import platform
import re
from pathlib import Path

from benchmarks import (
    bots,
    club,
    compare,
    endurance,
    moves,
    positions,
    rig,
    scale,
    several,
    stalls,
    strength,
)
from twisted_games.tap.listeners import raise_file_limit

USUAL = {
    "moves": moves.measure,
    "stalls": stalls.measure,
    "idle": scale.idle,
    "growth": scale.growth,
    "lobby": scale.lobby,
    "paced": scale.paced,
    "recovery": scale.recovery,
    "thinking": bots.thinking,
    "positions": positions.measure,
    "strength": strength.connect_four,
    "accounts": club.accounts,
    "logins": club.logins,
    "pupils": club.pupils,
    "cluster": several.cluster,
    "history": scale.history,  # Last, since it leaves the disk busy.
}
ALL = {
    **USUAL,
    "picture": moves.picture,
    "compare": compare.measure,
    "soak": endurance.soak,
    "crashes": endurance.crashes,
    "failovers": several.failovers,
    "hearts": strength.hearts,
    "go": strength.go,
}

parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
parser.add_argument("names", metavar="NAME", nargs="*", help=", ".join(ALL))
parser.add_argument("--rounds", type=int, default=7, help="default: %(default)s")
parser.add_argument(
    "--seconds", type=float, default=4, help="for each server in a round"
)
parser.add_argument("--chart", type=Path, metavar="FILE", help="draw moves as SVG")
parser.add_argument(
    "--against", default="HEAD", metavar="COMMIT", help="for compare; default: HEAD"
)
args = parser.parse_args()
for name in set(args.names) - set(ALL):
    parser.error(f"there is no benchmark called {name}")

raise_file_limit()
processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
print(
    f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, "
    f"Python {platform.python_version()}. Medians, with the least and the most."
)
rig.on_the_loads_core()
for name in args.names or USUAL:
    print(f"\n{name}", flush=True)
    for line in ALL[name](args):
        print(f"  {line}", flush=True)
