"""
The player's end of a client: where they type, and where they read.

At a real terminal it is a line editor, with history and completion, above which the
server's news is printed. Anywhere else, as in a pipe, it reads and prints plain lines.
Wherever the client itself shows what was typed, it shows a password as stars.
"""

import asyncio
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Thread

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.layout.processors import (
    Processor,
    Transformation,
    TransformationInput,
)
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.shortcuts import CompleteStyle

from twisted_games.client.dialogue import Dialogue
from twisted_games.text import clean, holds_secret, masked
from twisted_games.transports.framing import LINE_LIMIT, decode


def wants_colour() -> bool:
    """Return whether the output is a terminal whose user has not turned colour off."""
    return _has_capable_screen() and not os.environ.get("NO_COLOR")


def _has_capable_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def open_terminal() -> "Terminal":
    """Return a line editor if input and output allow one, and otherwise plain lines."""
    if os.isatty(0) and _has_capable_screen():
        return _Editor()
    return _Plain()


def read_unbuffered_line() -> bytes:
    """Read one line of standard input, and leave the rest for whoever reads next."""
    with open(0, "rb", buffering=0, closefd=False) as pipe:
        return pipe.readline(LINE_LIMIT)


class Terminal:
    """What a `Conversation` needs of the place where the player types and reads."""

    #: Whether a person is typing, so that each line counts at once. Otherwise a line
    #: waits until the dialogue has a prompt for it.
    is_live = False

    def update(self, lines: Sequence[str], dialogue: Dialogue) -> None:
        """Show `lines`, and below them what `dialogue` now asks."""

    async def read(self) -> str | None:
        """Return the next line, or None at the end of input."""
        raise NotImplementedError

    def taken(self, text: str | None) -> None:
        """Note that the line which `read` returned is now given to the dialogue."""


class _Plain(Terminal):
    """Plain lines, for a pipe or for a terminal that cannot move its cursor."""

    def __init__(self) -> None:
        self.is_live = os.isatty(0)
        #: The prompt that the output ends with, if it ends with one.
        self._open_prompt: str | None = None

    def update(self, lines: Sequence[str], dialogue: Dialogue) -> None:
        prompt = None if dialogue.quitting or dialogue.done else dialogue.prompt
        if not lines and prompt == self._open_prompt:
            return
        text = "".join(f"{line}\n" for line in lines)
        if self._open_prompt:
            text = "\n" + text
        print(text + (prompt or ""), end="", flush=True)
        self._open_prompt = prompt

    async def read(self) -> str | None:
        loop = asyncio.get_running_loop()
        result: asyncio.Future[bytes] = loop.create_future()

        def wait_for_line() -> None:
            line = b""
            with suppress(OSError):
                line = read_unbuffered_line()
            with suppress(RuntimeError):  # The client has ended meanwhile.
                loop.call_soon_threadsafe(result.set_result, line)

        # It is a daemon thread, since Python would wait at exit for one of asyncio's.
        Thread(target=wait_for_line, daemon=True).start()
        line = await asyncio.shield(result)
        return clean(decode(line)) if line else None

    def taken(self, text: str | None) -> None:
        # A terminal echoes a typed line. Nothing echoes a pipe, or the end of input.
        was_echoed = self.is_live and text is not None
        if not was_echoed and (text or self._open_prompt):
            print(masked(text or ""), flush=True)
        self._open_prompt = None


def _secret_line(text: str) -> str | None:
    """Return the first line of `text` that holds a secret. A paste may have several."""
    for line in [*text.split("\n"), clean(text)]:
        if holds_secret(line):
            return line
    return None


class _HidesPasswords(InMemoryHistory, Processor):
    """Keeps passwords off the screen, and out of the history that the arrows recall."""

    def append_string(self, string: str) -> None:
        if _secret_line(string) is None:
            super().append_string(string)

    def apply_transformation(self, line: TransformationInput) -> Transformation:
        text = line.document.lines[line.lineno]
        return Transformation([("", masked(text))])


class _Editor(Terminal, Completer):
    """A line editor, with the server's news printed above the line being typed."""

    is_live = True

    def __init__(self) -> None:
        self._prompt = ""
        self._completions: Sequence[str] = ()
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # Not needed, and some terminals never answer.
        hider = _HidesPasswords()
        self._session = PromptSession[str](
            lambda: self._prompt,
            history=hider,
            input_processors=[hider],
            completer=self,
            complete_while_typing=False,
            complete_style=CompleteStyle.READLINE_LIKE,
            interrupt_exception=EOFError,
            output=output,
        )

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        typed = document.text_before_cursor
        for word in self._completions:
            if word.casefold().startswith(typed.casefold()):
                yield Completion(clean(word), -len(typed))

    def update(self, lines: Sequence[str], dialogue: Dialogue) -> None:
        app = self._session.app
        if dialogue.quitting or dialogue.done:
            self._prompt = ""
        else:
            self._prompt = dialogue.prompt or dialogue.idle_prompt
        self._completions = dialogue.completions
        if lines:
            if app.is_running:
                app.renderer.erase()
            print(*lines, sep="\n", flush=True)
        app.invalidate()

    async def read(self) -> str | None:
        app = self._session.app
        reading = asyncio.ensure_future(self._session.prompt_async(handle_sigint=False))
        try:
            text = await asyncio.shield(reading)
            # Joined to the line before it, a secret would no longer be known as one.
            return clean(_secret_line(text) or text)
        except EOFError:
            return None
        except asyncio.CancelledError:
            # The client is ending. The editor must first give the terminal back.
            app.erase_when_done = True
            reading.cancel()
            with suppress(asyncio.CancelledError, EOFError):
                await reading
            raise
