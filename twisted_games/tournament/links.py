"""The addresses at which the browser page shows a tournament's matches."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

#: Only the teacher's own machine is served, because the replays carry students' names.
INTERFACE = "127.0.0.1"
PORT = 8000
PAGE = f"http://{INTERFACE}:{PORT}/"


@dataclass(frozen=True)
class Links:
    """Links into the page of a server that has the tournament's store."""

    #: The command that starts that server.
    command: str
    #: Each entrant's name as a player, by its label.
    names: Mapping[str, str]

    def all_matches(self) -> str:
        """The list of every match."""
        return f"{PAGE}#history"

    def matches_of(self, label: str) -> str:
        """The list of one entrant's matches."""
        return f"{PAGE}#history/{_encoded(self.names[label])}"

    def replay(self, match: str) -> str:
        """The replay of the match that has this id."""
        return f"{PAGE}#replay/{_encoded(match)}"


def _encoded(text: str) -> str:
    """Escape a part of an address. A terminal would leave a last dot out of a link."""
    encoded = quote(text, safe="")
    return f"{encoded[:-1]}%2E" if encoded.endswith(".") else encoded
