"""
Keeps a host from starting an empty club by mistake.

The default store is named after the first port. So a host who changes that port, say
to add TLS, would get a new store, in which anyone could register a member's name.
"""

import os
import re
from pathlib import Path

from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite.lock import is_locked
from twisted_games.store.sqlite.reading import reading


def require_no_forsaken_store(command: str, default_store: str) -> None:
    """Raise StoreError if the default store is new, and an idle one has accounts."""
    path = Path(default_store)
    if path.exists() and path.stat().st_size:
        return
    is_default = re.compile(rf"{re.escape(command)}(-[0-9]+)?\.db").fullmatch
    for other in sorted(path.parent.glob("*.db")):
        if is_default(other.name) and _is_idle(other) and _has_accounts(other):
            raise StoreError(
                f"{other.name} has accounts, and this port's default store would be "
                f"a new one: give --store {other.name} to keep them, or "
                f"--store {path.name} to start afresh"
            )


def _is_idle(store: Path) -> bool:
    return not is_locked(f"{os.path.realpath(store)}-lock")


def _has_accounts(store: Path) -> bool:
    try:
        with reading(str(store)) as archive:
            return archive.has_accounts()
    except StoreError:  # It is no store that this server could have been given.
        return False
