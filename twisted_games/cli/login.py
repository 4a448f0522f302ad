"""
The flags --login and --logout of `twisted-games play`.

Logging in takes a short session of its own, before the client's screen opens. That
session tries the stored key, or else asks for the password and stores the key that it
earns. The client then logs in with the key, so it never holds the password.
"""

import os
from contextlib import suppress
from dataclasses import replace
from getpass import getpass

from twisted.internet.interfaces import IReactorTime, IStreamClientEndpoint

from twisted_games import commands, events
from twisted_games.client.advice import how_to_register, reminded_room
from twisted_games.client.dialogue import Intent
from twisted_games.client.keys import Keys
from twisted_games.client.link import Failed, OtherWireFormat
from twisted_games.client.outbox import INSECURE
from twisted_games.client.session import connect, say_goodbye
from twisted_games.client.terminal import read_unbuffered_line
from twisted_games.events import Event, Refused
from twisted_games.interfaces import ISession, Receiver
from twisted_games.transports.framing import decode

_KEY_NOT_ENDED = (
    "This connection is not encrypted, so the key was not sent to be ended. "
    "To end it, change your password by HTTPS, by SSH or with --tls."
)


async def log_in(
    intent: Intent, endpoint: IStreamClientEndpoint, keys: Keys, reactor: IReactorTime
) -> Intent:
    """
    Return `intent` with a key that the server has just accepted for its name.

    If the intent is for a quick match, and the account has dropped out of a running
    match of that game, the intent also gains that match's room.
    """
    heard: list[Event] = []
    session = await _connect(endpoint, heard.append, reactor)
    try:
        key = keys.get(intent.name)
        if not (key and await _log_in_by_key(session, intent.name, key)):
            key = await _log_in_by_password(session, heard, intent.name)
            keys.put(intent.name, key)
        room = ""
        if isinstance(intent.command, commands.Play):
            room = await _dropped_room(session, heard, intent.command.game)
        return replace(intent, key=key, dropped_room=room)
    finally:
        await say_goodbye(session, reactor)


async def log_out(
    name: str, endpoint: IStreamClientEndpoint, keys: Keys, reactor: IReactorTime
) -> None:
    """Remove the stored key and then, if the server can be reached, end it there."""
    key = keys.get(name)
    if not key:
        raise Failed(f"{name} is not logged in to that server here.")
    keys.put(name, "")
    print(f"{name} is logged out here.")

    session = await _connect(endpoint, lambda event: None, reactor)
    try:
        if await _log_in_by_key(session, name, key):
            await session.do(commands.Logout())
    except Refused as refusal:
        if refusal.code == "insecure":
            raise Failed(_KEY_NOT_ENDED) from None
        raise Failed(f"The server has not ended the key: {refusal.message}") from None
    finally:
        await say_goodbye(session, reactor)


async def _connect(
    endpoint: IStreamClientEndpoint, receive: Receiver, reactor: IReactorTime
) -> ISession:
    try:
        return await connect(endpoint, receive, reactor=reactor)
    except Refused as refusal:
        if refusal.code in ("not_native", "no_answer"):
            raise OtherWireFormat(refusal.message) from None
        raise


async def _log_in_by_key(session: ISession, name: str, key: str) -> bool:
    """
    Return whether the key is still valid.

    Any other refusal is raised, since it may be temporary, and says nothing of the key.
    """
    try:
        await session.do(commands.Login(name, key))
    except Refused as refusal:
        if refusal.code != "bad_login":
            raise
        return False
    return True


async def _log_in_by_password(session: ISession, heard: list[Event], name: str) -> str:
    """Ask the player for the password, log in with it, and return the new key."""
    # A session's Hello is delivered just after `connect` fires. This waits for it.
    await session.do(commands.Ping())
    if any(isinstance(event, events.Hello) and event.insecure for event in heard):
        raise Failed(INSECURE.message)
    await _require_account(session, name)
    password = _ask_for_password(name)
    await session.do(commands.Login(name, password))
    return next(event.key for event in heard if isinstance(event, events.Account))


async def _require_account(session: ISession, name: str) -> None:
    """Spare the player from typing a password for an account that does not exist."""
    try:
        await session.do(commands.Profile(name))
    except Refused as refusal:
        if refusal.code == "banned":
            return  # A guest at a barred address may not ask, but may log in.
        if refusal.code == "unknown_player":
            raise Failed(f"{refusal.message} {how_to_register(name)}") from None
        raise Failed(refusal.message) from None


def _ask_for_password(name: str) -> str:
    password = ""
    if os.isatty(0):
        with suppress(EOFError):
            password = getpass(f"Password for {name}: ")
    else:
        password = decode(read_unbuffered_line())
    if not password.strip():
        raise Failed("No password was given.")
    return password


async def _dropped_room(session: ISession, heard: list[Event], game: str) -> str:
    """Return the room of the account's dropped match of `game`, or an empty string."""
    # Pace brings a reminder of each such match, but with no field for its game. Mine
    # has the games, but also lists slow games, and seats that another device is in.
    await session.do(commands.Pace())
    await session.do(commands.Mine())
    dropped = {reminded_room(event) for event in heard}
    mine = next(event for event in heard if isinstance(event, events.Mine))
    for entry in mine.rooms:
        if entry.room in dropped and entry.game.lower() == game.lower():
            return entry.room
    return ""
