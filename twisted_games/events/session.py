"""What all events have in common, and those of the session itself."""

from msgspec import Struct

#: The version of the native protocol, which `Hello` gives.
PROTOCOL = 1
#: Goes up when commands are added to it. The first release sends none.
REVISION = 2


class Refused(Exception):
    """A command was not carried out. People read `message`; programs read `code`."""

    def __init__(self, code: str, message: str, *, told: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        #: Whether a session has already delivered it, as an Error.
        self.told = told


class Event(
    Struct, frozen=True, tag_field="event", tag=str.lower, omit_defaults=True, gc=False
):
    """Something that a session is told."""


class Hello(Event, frozen=True):
    """Who this session is. `token` is the secret that `Resume` takes."""

    protocol: int
    name: str
    token: str
    games: tuple[str, ...]
    revision: int = 1
    #: Whether the session is logged in.
    account: bool = False
    #: Whether others could read this connection, so that it must carry no password.
    insecure: bool = False


class Named(Event, frozen=True):
    name: str


class Error(Event, frozen=True):
    """The session's latest command was refused, and has changed nothing."""

    code: str
    message: str

    def refused(self) -> Refused:
        """What `do` fails with."""
        return Refused(self.code, self.message, told=True)


class Notice(Event, frozen=True):
    code: str
    message: str


class Help(Event, frozen=True):
    text: str


class Pong(Event, frozen=True):
    pass


class Bye(Event, frozen=True):
    pass


def insecure() -> Refused:
    return Refused(
        "insecure",
        "This connection is not encrypted, so it cannot carry a password or a key. "
        "Play as a guest, or connect by HTTPS, TLS or SSH.",
    )


def closed() -> Refused:
    return Refused("closed", "The session is closed.", told=True)


SHUTDOWN = Notice("shutdown", "The server is shutting down.")
#: For a new session, when one of several servers cannot reach the lobby.
UNAVAILABLE = Notice("shutdown", "The server cannot reach its store. Try again soon.")
#: For a session that the lobby cannot take on again as it was.
RECONNECT = Notice("shutdown", "This connection ends here. Please connect again.")
RECOVERED = Notice("recovered", "The server is answering again.")
DELAYED = Notice("delayed", "The server is taking long to answer. Please wait.")
#: It comes before the events that bring a slow reader up to date.
BEHIND = Notice("behind", "Your connection fell behind, so some news was skipped.")
