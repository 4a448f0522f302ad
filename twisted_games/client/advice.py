"""
Advice that `twisted-games play` gives, in terms of its flags.

The server advises people to type commands, such as JOIN. The bundled games' own screens
take no such commands, so the client names the flags that do the same on every screen.
"""

import shlex

from twisted_games.events import Event, Notice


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
    return event.room if isinstance(event, Notice) else ""


def reword_reminder(reminder: Notice, name: str) -> Notice:
    """Return the reminder with the flags that take the seat up, in place of JOIN."""
    flags = f"--login {shlex.quote(name)} --join {reminder.room}"
    how_long = reminder.message.removesuffix(f"To play on, type: JOIN {reminder.room}")
    return Notice(reminder.code, f"{how_long}To take it up, play with {flags}")
