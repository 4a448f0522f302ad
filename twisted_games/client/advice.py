"""
Advice that `twisted-games play` gives, in terms of its flags.

The server advises people to type commands, such as JOIN. The bundled games' own screens
take no such commands, so the client names the flags that do the same on every screen.
"""

import re
import shlex

from twisted_games.events import Event, Notice

#: How the server's reminder of a seat ends. The room's code is only in this text.
_TYPE_JOIN = re.compile(r"To play on, type: JOIN (\w+)$")


def how_to_register(name: str = "NAME") -> str:
    """Return advice to use --create, since only the general screen takes /REGISTER."""
    flags = f"--name {shlex.quote(name)} --create"
    return f"To register, play with {flags}, then type /REGISTER and a password."


def reminded_room(event: Event) -> str:
    """
    Return the room's code if `event` is a reminder of a seat, or an empty string.

    The server sends a reminder for each running match that the account has dropped out
    of, except for slow games.
    """
    if not (isinstance(event, Notice) and event.code == "seat"):
        return ""
    found = _TYPE_JOIN.search(event.message)
    return found[1] if found else ""


def reword_reminder(reminder: Notice, name: str) -> Notice:
    """Return the reminder with the flags that take the seat up, in place of JOIN."""
    flags = f"--login {shlex.quote(name)} --join {reminded_room(reminder)}"
    advice = f"To take it up, play with {flags}"
    # With a function as the replacement, nothing in the name is read as an escape.
    message = _TYPE_JOIN.sub(lambda _: advice, reminder.message)
    return Notice(reminder.code, message)
