"""twisted-games copy"""

import os
import sys
from argparse import Namespace
from time import monotonic

from twisted_games.store.sqlite import backup

_INTERVAL = 0.5


def copy(args: Namespace) -> None:
    told = monotonic()

    def report(done: float) -> None:
        nonlocal told
        if monotonic() - told > _INTERVAL:
            told, end = monotonic(), "\r" if sys.stderr.isatty() else "\n"
            print(f"Copying: {done:.0%}", end=end, file=sys.stderr, flush=True)

    backup.copy(args.store, args.to, report)
    size = os.path.getsize(args.to) / 2**20
    print(f"Copied {args.store} to {args.to}: {size:,.1f} MiB.")
