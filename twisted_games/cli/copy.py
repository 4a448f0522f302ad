"""twisted-games copy"""

import os
import sys
from argparse import Namespace
from time import monotonic

from twisted_games.store.address import is_address
from twisted_games.store.places import store_at
from twisted_games.store.sqlite import backup

_INTERVAL = 0.5


def copy(args: Namespace) -> None:
    told = monotonic()

    def report(done: float) -> None:
        nonlocal told
        if monotonic() - told > _INTERVAL:
            told, end = monotonic(), "\r" if sys.stderr.isatty() else "\n"
            print(f"Copying: {done:.0%}", end=end, file=sys.stderr, flush=True)

    source, target = store_at(args.store).location, store_at(args.to).location
    if is_address(args.store) or is_address(args.to):
        from twisted_games.store.postgres import copying

        copying.copy(args.store, args.to, report)
    else:
        backup.copy(args.store, args.to, report)
    if not is_address(args.to):
        target += f": {os.path.getsize(args.to) / 2**20:,.1f} MiB"
    print(f"Copied {source} to {target}.")
