"""``twisted-games copy``, which backs a store up, or moves it to or from PostgreSQL."""

import os
import sys
from argparse import Namespace
from time import monotonic

from twisted_games.store.address import is_address
from twisted_games.store.interface import StoreError
from twisted_games.store.places import store_at
from twisted_games.store.sqlite import backup
from twisted_games.text import series

_SECONDS_BETWEEN_REPORTS = 0.5


def copy(args: Namespace) -> None:
    """Copy a store. If damage has cost any rows, copy the rest and raise StoreError."""
    reported_at = monotonic()

    def report(fraction_done: float) -> None:
        nonlocal reported_at
        if monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
            reported_at = monotonic()
            end = "\r" if sys.stderr.isatty() else "\n"
            print(f"Copying: {fraction_done:.0%}", end=end, file=sys.stderr, flush=True)

    # A location is safe to print, unlike a URL that may hold a password.
    source = store_at(args.store).location
    target = store_at(args.to).location
    if is_address(args.store) or is_address(args.to):
        # Not at the top, since it needs the postgres extra.
        from twisted_games.store.postgres import copying

        copied = copying.copy(args.store, args.to, report)
    else:
        copied = backup.copy(args.store, args.to, report)

    if not is_address(args.to):
        target += f": {os.path.getsize(args.to) / 2**20:,.1f} MiB"
    if copied.incomplete:
        raise StoreError(
            f"{source} is damaged, and rows of {series(copied.incomplete)} may be "
            f"lost. All that could be read was copied to {target}."
        )
    print(f"Copied {source} to {target}.")
    if copied.damage:
        print(f"{source} is damaged ({copied.damage}), but the copy has all its rows.")
