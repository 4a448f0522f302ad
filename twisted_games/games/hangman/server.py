"""Hangman's port."""

from twisted_games.codec import encode
from twisted_games.events import Refusal
from twisted_games.games.hangman.documents import error
from twisted_games.games.hangman.qt import QtAwareProtocol
from twisted_games.protocols.connection import GameFactory


class HangmanFactory(GameFactory):
    protocol = QtAwareProtocol

    def turn_away(self, refusal: Refusal) -> bytes:
        return encode(error(refusal.code, refusal.message)) + b"\r\n"
