"""twisted-games copy"""

import os
import sys
from argparse import Namespace
from time import monotonic

from twisted_games.store.address import is_address
from twisted_games.store.interface import StoreError
from twisted_games.store.places import store_at
from twisted_games.store.sqlite import backup
from twisted_games.text import series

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

        copied = copying.copy(args.store, args.to, report)
    else:
        copied = backup.copy(args.store, args.to, report)
    if not is_address(args.to):
        target += f": {os.path.getsize(args.to) / 2**20:,.1f} MiB"
    if tables := series(copied.incomplete):
        raise StoreError(
            f"{source} is damaged, and rows of {tables} may be lost. "
            f"All that could be read was copied to {target}."
        )
    print(f"Copied {source} to {target}.")
    if copied.damage:
        print(f"{source} is damaged ({copied.damage}), but the copy has all its rows.")
