"""
Answers to questions, which must not fill the database's disk.

A question is a request that changes nothing and is answered to its asker alone, such
as LOOK or ROOMS. Anyone can ask without end, and an answer may be large. So an answer
is left out of its letter, and travels as a notification of the same commit.
The letter keeps its place, so that all events stay in their order.

A notification is lost if its server is not listening just then. That server finds
the place empty, and asks the question again. Since the question changed nothing, its
asker still gets exactly one answer.
"""

from psycopg.pq import PGnotify

from twisted_games.cluster import outbox as mail
from twisted_games.cluster.messages import Answers, read_answers
from twisted_games.lobby.batch import Message


class Answer(Message, frozen=True):
    """One of a batch's messages, which is known to answer a question."""


class Arrived:
    """A member's side: the answers that have come on one connection."""

    def __init__(self, server: int) -> None:
        self._server = server
        self._parts = mail.Parts()
        self._by_letter: dict[int, Answers] = {}

    def add(self, notes: list[PGnotify]) -> None:
        for note in notes:
            if mail.is_bell(note.relname, self._server):
                continue
            if message := self._parts.add(note.be_pid, note.extra):
                answers = read_answers(message)
                self._by_letter[answers.letter] = answers

    def take(self, letter: int) -> Answers | None:
        """Those of this letter. Any that came too late for an earlier one go too."""
        answers = self._by_letter.get(letter)
        for number in [number for number in self._by_letter if number <= letter]:
            del self._by_letter[number]
        return answers
