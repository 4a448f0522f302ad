"""The player's end: a line editor at a terminal, and plain lines anywhere else."""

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
    dumb = os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not (dumb or os.environ.get("NO_COLOR"))


def open_terminal() -> "Terminal":
    if os.isatty(0) and sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        return _Editor()
    return _Plain()


class Terminal:
    """Where the player types and reads."""

    #: Whether a line counts when it is typed, and does not wait for a prompt.
    live = False

    def update(self, lines: Sequence[str], dialogue: Dialogue) -> None:
        """Show `lines`, and below them what `dialogue` now asks."""

    async def read(self) -> str | None:
        """The next line, or None at the end of input."""
        raise NotImplementedError

    def taken(self, text: str | None) -> None:
        """The line that `read` returned is being used."""


class _Plain(Terminal):
    def __init__(self) -> None:
        self.live = os.isatty(0)
        self._asked: str | None = None

    def update(self, lines: Sequence[str], dialogue: Dialogue) -> None:
        prompt = None if dialogue.quitting or dialogue.done else dialogue.prompt
        if lines or prompt != self._asked:
            text = "".join(f"{line}\n" for line in lines) + (prompt or "")
            print("\n" * bool(self._asked) + text, end="", flush=True)
            self._asked = prompt

    async def read(self) -> str | None:
        loop = asyncio.get_running_loop()
        result = loop.create_future()

        def wait_for_line() -> None:
            line = b""
            # Unbuffered, so the rest is left for whoever reads the pipe next.
            with suppress(OSError), open(0, "rb", 0, closefd=False) as pipe:
                line = pipe.readline(LINE_LIMIT)
            with suppress(RuntimeError):  # The client has ended meanwhile.
                loop.call_soon_threadsafe(result.set_result, line)

        # A daemon, since asyncio's own threads would be waited for at exit.
        Thread(target=wait_for_line, daemon=True).start()
        line = await asyncio.shield(result)
        return clean(decode(line)) if line else None

    def taken(self, text: str | None) -> None:
        if not self.live or text is None:
            print(
                masked(text or ""), end="\n" if text or self._asked else "", flush=True
            )
        self._asked = None


def _secret_line(text: str) -> str | None:
    """The first line that is starred out. What is pasted may have several lines."""
    return next(filter(holds_secret, [*text.split("\n"), clean(text)]), None)


class _HidesPasswords(InMemoryHistory, Processor):
    """From the screen, and from the arrow keys."""

    def append_string(self, string: str) -> None:
        if _secret_line(string) is None:
            super().append_string(string)

    def apply_transformation(self, line: TransformationInput) -> Transformation:
        text = line.document.lines[line.lineno]
        return Transformation([("", masked(text))])


class _Editor(Terminal, Completer):
    live = True

    def __init__(self) -> None:
        self._prompt = ""
        self._completions: Sequence[str] = ()
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # Not needed, and some terminals never answer.
        self._session = PromptSession[str](
            lambda: self._prompt,
            history=(hider := _HidesPasswords()),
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
        ending = dialogue.quitting or dialogue.done
        self._prompt = "" if ending else dialogue.prompt or dialogue.idle_prompt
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
            app.erase_when_done = True
            reading.cancel()
            with suppress(asyncio.CancelledError, EOFError):
                await reading
            raise
