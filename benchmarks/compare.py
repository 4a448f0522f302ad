"""A move's CPU and a player's memory in the working tree, against another commit."""

import subprocess
from functools import partial
from pathlib import Path

from benchmarks import moves, rig, scale
from tests.processes import ROOT
from twisted_games.engine.plain_text import align


def measure(args):
    with rig.scratch() as folder:
        tar = subprocess.check_output(["git", "archive", args.against], cwd=ROOT)
        subprocess.run(["tar", "x"], input=tar, cwd=folder, check=True)
        other = Path(folder)
        yield from _moves(other, args)
        yield from _memory(other, args)


def _moves(other, args):
    rows = [("µs a move", "now", args.against, "ratio")]
    for name, case in moves.OUR_SERVERS.items():
        if name == moves.PICTURE and not (other / moves.PICTURE_GAME).exists():
            continue
        now, before = rig.costs([case, partial(case, tree=other)], args)
        ratio = rig.spread(rig.ratios(now, before))
        rows.append((name, rig.spread(now, 1), rig.spread(before, 1), ratio))
    return align(rows)


def _memory(other, args):
    rows = [("KiB for a player", "now", args.against, "ratio")]
    for name, way in ("WebSocket", "web"), ("TCP", "port"):
        figures = []
        for tree in ROOT, other:
            with scale.seated(way, tree) as (_, each):
                figures.append(each)
        now, before = figures
        rows.append((name, f"{now:.2f}", f"{before:.2f}", f"{now / before:.2f}"))
    return align(rows)
