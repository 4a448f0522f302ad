"""The command `twisted-games admin`: one command to a server's admin socket."""

from argparse import Namespace

from twisted.internet.endpoints import UNIXClientEndpoint
from twisted.internet.error import ConnectError
from twisted.internet.interfaces import IReactorTime

from twisted_games.client import loop
from twisted_games.client.link import Failed
from twisted_games.client.session import connect
from twisted_games.commands import Command, Help
from twisted_games.events import Event
from twisted_games.protocols import grammar
from twisted_games.protocols.narrator import Narrator


def admin(args: Namespace) -> None:
    """Send the command, or HELP if none is given, and print the server's answer."""
    command = grammar.read(" ".join(args.command), (), admin=True) or Help()
    path = args.path.removeprefix("unix:")

    async def main(reactor: IReactorTime) -> list[Event]:
        return await loop.wait(_send(reactor, path, command))

    narrator = Narrator()
    for event in loop.run(main):
        for line in narrator.tell(event):
            print(line)


async def _send(reactor: IReactorTime, path: str, command: Command) -> list[Event]:
    """Return the events that answer `command`. Raises Refused if it is refused."""
    heard: list[Event] = []
    endpoint = UNIXClientEndpoint(reactor, path)
    try:
        session = await connect(endpoint, heard.append, reactor=reactor, patience=0)
    except (ConnectError, OSError) as error:
        cause = error.args[-1] if error.args else error
        raise Failed(
            f"No server's --admin can be reached at {path}: {cause}."
        ) from None
    try:
        await session.do(command)
    finally:
        await session.close()
    return heard[1:]  # The first event is the session's Hello.
