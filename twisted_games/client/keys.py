"""The keys that `twisted-games play --login` keeps, in a file only its user reads."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from msgspec import DecodeError, json

from twisted_games.client.link import Failed
from twisted_games.names import name_key


class Keys:
    """
    The stored keys for one server, by the name of the account.

    `server` is its host and port. A key is never offered to any other server.
    """

    def __init__(self, server: str) -> None:
        folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        self.path = Path(folder, "twisted-games", "keys.json")
        self._server = server

    def get(self, name: str) -> str:
        """Return the account's key, or an empty string if none is stored."""
        by_name = self._read().get(self._server, {})
        return by_name.get(name_key(name), "")

    def put(self, name: str, key: str) -> None:
        """Store the account's key. An empty one removes the key that was there."""
        keys = self._read()
        by_name = keys.setdefault(self._server, {})
        by_name[name_key(name)] = key
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # Only its owner can read a temporary file, and it replaces the old one whole.
        with NamedTemporaryFile(dir=self.path.parent, delete=False) as file:
            file.write(json.format(json.encode(keys)) + b"\n")
        os.replace(file.name, self.path)

    def _read(self) -> dict[str, dict[str, str]]:
        """Return all the keys in the file, by server and then by name."""
        try:
            return json.decode(self.path.read_bytes(), type=dict[str, dict[str, str]])
        except FileNotFoundError:
            return {}
        except DecodeError as error:
            raise Failed(
                f"{self.path} is damaged, and may be removed: {error}"
            ) from None
