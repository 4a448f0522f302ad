"""twisted-games play --login: a key from the file, or for the password."""

import os
from contextlib import suppress
from dataclasses import replace
from getpass import getpass
from typing import Any

from twisted.internet.interfaces import IStreamClientEndpoint

from twisted_games import commands, events
from twisted_games.client.advice import how_to_register, reminded_room
from twisted_games.client.dialogue import Wish
from twisted_games.client.keys import Keys
from twisted_games.client.link import Failed
from twisted_games.client.outbox import INSECURE
from twisted_games.client.session import connect, say_goodbye
from twisted_games.events import Refused
from twisted_games.interfaces import ISession
from twisted_games.transports.framing import LINE_LIMIT, decode

_NOT_ENDED = (
    "This connection is not encrypted, so the key was not sent to be ended. "
    "To end it, change your password by HTTPS, by SSH or with --tls."
)


async def log_in(
    wish: Wish, endpoint: IStreamClientEndpoint, keys: Keys, reactor: Any
) -> Wish:
    """
    Return `wish` with a key that the server has just taken for its name.

    A wish for the queue also gains the room of a match that the account dropped out of.
    """
    heard: list[events.Event] = []
    session = await connect(endpoint, heard.append, reactor=reactor)
    try:
        key = await _key_for(session, heard, wish.name, keys)
        room = ""
        if isinstance(wish.command, commands.Play):
            room = await _dropped_room(session, heard, wish.command.game)
        return replace(wish, key=key, dropped_room=room)
    finally:
        await say_goodbye(session, reactor)


async def _key_for(
    session: ISession, heard: list[events.Event], name: str, keys: Keys
) -> str:
    """Log in by the stored key, or else by the password, and return the key."""
    key = keys.get(name)
    if key and await _log_in_by_key(session, name, key):
        return key
    await session.do(commands.Ping())  # By its answer, the hello has been heard.
    if any(isinstance(event, events.Hello) and event.insecure for event in heard):
        raise Failed(INSECURE.message)
    await _require_account(session, name)
    await session.do(commands.Login(name, _ask(f"Password for {name}: ")))
    key = next(event.key for event in heard if isinstance(event, events.Account))
    keys.put(name, key)
    return key


async def _dropped_room(session: ISession, heard: list[events.Event], game: str) -> str:
    """The room of a match of `game` whose seat will soon be given up, or ""."""
    # /MINE also lists slow games, and seats that another device is playing in.
    # The reminders, which PACE brings, leave those out.
    await session.do(commands.Pace())
    await session.do(commands.Mine())
    dropped = {reminded_room(event) for event in heard}
    mine = next(event for event in heard if isinstance(event, events.Mine))
    for entry in mine.rooms:
        if entry.room in dropped and entry.game.lower() == game.lower():
            return entry.room
    return ""


async def log_out(
    name: str, endpoint: IStreamClientEndpoint, keys: Keys, reactor: Any
) -> None:
    """The key is forgotten even if the server cannot be told to end it."""
    if not (key := keys.get(name)):
        raise Failed(f"{name} is not logged in to that server here.")
    keys.put(name, "")
    print(f"{name} is logged out here.")
    session = await connect(endpoint, lambda event: None, reactor=reactor)
    try:
        if await _log_in_by_key(session, name, key):
            await session.do(commands.Logout())
    except Refused as refusal:
        if refusal.code == "insecure":
            raise Failed(_NOT_ENDED) from None
        raise Failed(f"The server has not ended the key: {refusal.message}") from None
    finally:
        await say_goodbye(session, reactor)


async def _log_in_by_key(session: ISession, name: str, key: str) -> bool:
    """False if the key has been ended. Any other refusal may pass, and is raised."""
    try:
        await session.do(commands.Login(name, key))
    except Refused as refusal:
        if refusal.code != "bad_login":
            raise
        return False
    return True


async def _require_account(session: ISession, name: str) -> None:
    """Spare the player a password for an account that does not exist."""
    try:
        await session.do(commands.Profile(name))
    except Refused as refusal:
        if refusal.code == "banned":
            return  # A guest at a barred address may not ask, but may log in.
        if refusal.code == "unknown_command":
            raise Failed("That server has no accounts.") from None
        if refusal.code == "unknown_player":
            raise Failed(f"{refusal.message} {how_to_register(name)}") from None
        raise Failed(refusal.message) from None


def _ask(prompt: str) -> str:
    password = ""
    if os.isatty(0):
        with suppress(EOFError):
            password = getpass(prompt)
    else:  # Unbuffered, so that the moves are left in the pipe.
        with open(0, "rb", 0, closefd=False) as pipe:
            password = decode(pipe.readline(LINE_LIMIT))
    if not password.strip():
        raise Failed("No password was given.")
    return password
