"""
The program that runs an entrant's Python file.

It says READY, and then answers each line, a seat and a state, with MOVE and the move.
In place of either it may say FAULT and why. On SIGURG it says AT and where it is.
"""

import os
import signal
import sys
import traceback
from types import FrameType

from msgspec.json import decode

from twisted_games.engine.bots import BotState
from twisted_games.engine.catalogue import BadGame
from twisted_games.events import State
from twisted_games.loading import explain, import_file
from twisted_games.text import clean

#: It goes to a whole process group, so it is one that a sandbox's processes ignore.
WHERE = signal.SIGURG
_LONGEST = 1000


def main(path: str = "") -> None:
    if not path:  # A trial, of whether Python and this package can be loaded.
        return
    questions, answers = open(os.dup(0), "rb"), os.dup(1)  # noqa: SIM115
    # So that neither `print` nor `input` can reach the conversation.
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in 0, 1, 2:
        os.dup2(nothing, standard)

    def say(word: str, text: object = "") -> None:
        line = clean(" ".join(str(text).splitlines()))[:_LONGEST]
        os.write(answers, f"{word} {line}\n".encode())

    def say_where(number: int, frame: FrameType | None) -> None:
        own = [f for f in traceback.extract_stack(frame) if f.filename == path]
        say("AT", f"{path}:{own[-1].lineno}: {own[-1].line}" if own else "")

    signal.signal(WHERE, say_where)
    sys.argv = [path]
    try:
        choose = getattr(import_file(path), "choose", None)
    except BadGame as error:
        return say("FAULT", error)
    if not callable(choose):
        return say("FAULT", f"{path} has no function choose(state)")
    say("READY")
    for line in questions:
        state = BotState.of(*decode(line, type=tuple[int, State]))
        try:
            say("MOVE", choose(state))
        except BaseException as error:
            say("FAULT", explain(error, path))
