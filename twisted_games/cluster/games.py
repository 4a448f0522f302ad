"""
Noticing that a server's games differ from its leader's.

That does no harm, since only the leader's games are played, and it is usual during an
upgrade. But a host should know of it, because a takeover would change the games.
"""

import inspect
import sys
from contextlib import suppress
from zlib import crc32

from msgspec.json import decode

from twisted_games.codec import encode
from twisted_games.engine.catalogue import entry
from twisted_games.engine.rules import Rules


def describe_games(games: list[type[Rules]]) -> str:
    """Return each game's name with a checksum of its offer and module, as JSON."""
    return encode({game.name: _checksum_of_game(game) for game in games}).decode()


def _checksum_of_game(game: type[Rules]) -> int:
    source = ""
    with suppress(OSError, TypeError, KeyError):  # Not every class has a file.
        source = inspect.getsource(sys.modules[game.__module__])
    return crc32(encode([entry(game), source]))


def differences_of_games(own_games: str, leaders_games: str) -> list[str]:
    """Say how the leader's games differ. Both arguments are from `describe_games`."""
    ours = decode(own_games, type=dict[str, int])
    theirs = decode(leaders_games, type=dict[str, int])
    differences = [f"it has no {name}" for name in ours if name not in theirs]
    differences += [f"it also has {name}" for name in theirs if name not in ours]
    for name, checksum in ours.items():
        if name in theirs and theirs[name] != checksum:
            differences.append(f"it has another version of {name}")
    return differences
