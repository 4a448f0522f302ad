"""A terminal client's keys, in a file that only its user can read."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from msgspec import DecodeError, json

from twisted_games.client.link import Failed
from twisted_games.names import name_key


class Keys:
    """One server's, by name. A key is never offered to another server."""

    def __init__(self, server: str) -> None:
        folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        self.path = Path(folder, "twisted-games", "keys.json")
        self._server = server

    def get(self, name: str) -> str:
        return self._read().get(self._server, {}).get(name_key(name), "")

    def put(self, name: str, key: str) -> None:
        """An empty key is none."""
        keys = self._read()
        keys.setdefault(self._server, {})[name_key(name)] = key
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self.path.parent, delete=False) as file:
            file.write(json.format(json.encode(keys)) + b"\n")
        os.replace(file.name, self.path)

    def _read(self) -> dict[str, dict[str, str]]:
        try:
            return json.decode(self.path.read_bytes(), type=dict[str, dict[str, str]])
        except FileNotFoundError:
            return {}
        except DecodeError as error:
            raise Failed(
                f"{self.path} is damaged, and may be removed: {error}"
            ) from None
