"""What `twisted-games play` advises, in terms that hold on each of its screens."""

import re
import shlex

from twisted_games.events import Event, Notice

#: How the server ends its reminder of a seat. No field of the notice has the code.
_TYPE_JOIN = re.compile(r"To play on, type: JOIN (\w+)$")


def how_to_register(name: str = "NAME") -> str:
    """The bundled games' own screens drop /REGISTER, and --create avoids them."""
    flags = f"--name {shlex.quote(name)} --create"
    return f"To register, play with {flags}, then type /REGISTER and a password."


def reminded_room(event: Event) -> str:
    """
    The room's code if `event` is a reminder of a seat, and otherwise "".

    The server sends one for each running match that the account has dropped out of,
    except for slow games.
    """
    if not (isinstance(event, Notice) and event.code == "seat"):
        return ""
    found = _TYPE_JOIN.search(event.message)
    return found[1] if found else ""


def reword_reminder(reminder: Notice, name: str) -> Notice:
    """Advise flags, since JOIN cannot be typed in a match or on a game's own screen."""
    flags = f"--login {shlex.quote(name)} --join {reminded_room(reminder)}"
    advice = f"To take it up, play with {flags}"
    return Notice(reminder.code, _TYPE_JOIN.sub(lambda _: advice, reminder.message))
