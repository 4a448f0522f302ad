"""Runs a dialogue between a terminal and a server."""

import asyncio
import random
import signal
from contextlib import suppress
from typing import Any

from twisted_games.client.dialogue import Dialogue, Failed
from twisted_games.client.link import Dial, read_line
from twisted_games.client.terminal import Terminal

#: How long to try to come back: a server's default grace.
RECONNECT_SECONDS = 60.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
_GOODBYE_SECONDS = 2.0


class Conversation:
    def __init__(
        self,
        dialogue: Dialogue,
        terminal: Terminal,
        dial: Dial,
        patience: float = RECONNECT_SECONDS,
    ) -> None:
        self._dialogue = dialogue
        self._terminal = terminal
        self._dial = dial
        self._patience = patience
        self._writer: asyncio.StreamWriter | None = None
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()
        #: When to stop trying to come back, while that is being tried.
        self._deadline: float | None = None
        self._pause = _FIRST_PAUSE

    async def run(self) -> None:
        """Talk until the dialogue is done, or raise Failed."""
        try:
            reader = await self._connect()
        except ConnectionError as error:
            raise Failed(str(error)) from None
        work = (self._listen(reader), self._type(), self._ended.wait())
        tasks: list[asyncio.Task[Any]] = [*map(asyncio.create_task, work)]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
            if not self._dialogue.done:
                self._dialogue.closed()
        finally:
            self._dialogue.done = True
            self._update()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._hang_up()

    def quit_on_interrupt(self) -> None:
        """Make SIGINT a polite goodbye, once there is a server to say it to."""
        loop = asyncio.get_running_loop()

        def interrupted(*_: object) -> None:
            if self._writer is None and self._deadline is None:
                raise KeyboardInterrupt
            loop.call_soon_threadsafe(self._quit)

        signal.signal(signal.SIGINT, interrupted)

    def _quit(self) -> None:
        if not self._dialogue.quitting:
            self._dialogue.quitting = True
            self._dialogue.quit()
            self._update()

    def _update(self) -> None:
        dialogue = self._dialogue
        if dialogue.successor is not None:
            dialogue = self._dialogue = dialogue.successor
            dialogue.opened()
        if self._writer is not None and dialogue.sent:
            self._writer.write("".join(f"{s}\r\n" for s in dialogue.sent).encode())
        self._terminal.update(dialogue.shown, dialogue)
        dialogue.sent, dialogue.shown = [], []
        self._changed.set()
        if dialogue.done or dialogue.quitting:
            wait = 0 if dialogue.done or self._writer is None else _GOODBYE_SECONDS
            asyncio.get_running_loop().call_later(wait, self._ended.set)

    async def _type(self) -> None:
        while not (self._dialogue.quitting or self._dialogue.done):
            text = await self._terminal.read()
            while not (self._terminal.live or self._is_wanted(text)):
                self._changed.clear()
                await self._changed.wait()
            self._terminal.taken(text)
            if text is None:
                self._quit()
            elif self._deadline is not None:
                self._dialogue.shown.append("Not connected: that line was dropped.")
            else:
                self._dialogue.typed(text)
            self._update()
        await self._ended.wait()

    def _is_wanted(self, text: str | None) -> bool:
        dialogue = self._dialogue
        if self._deadline is not None or dialogue.done or dialogue.quitting:
            return False
        return dialogue.prompt is not None or bool(
            text and dialogue.takes_unasked(text)
        )

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        answered = False
        while True:
            with suppress(ConnectionError):  # The dialogue asks to try again later.
                while (line := await read_line(reader)) is not None:
                    self._dialogue.heard(line)
                    answered = True
                    if self._deadline is not None and self._dialogue.settled:
                        self._deadline, self._pause = None, _FIRST_PAUSE
                        self._dialogue.shown.insert(0, "Reconnected.")
                    self._update()
                    if self._dialogue.done:
                        return
            await self._hang_up()
            if self._dialogue.quitting:
                return
            if not (answered and self._dialogue.resumes and self._patience):
                raise Failed("The connection to the server was lost.")
            reader = await self._reconnect()

    async def _connect(self) -> asyncio.StreamReader:
        reader, self._writer = await self._dial()
        self._dialogue.opened()
        self._update()
        return reader

    async def _reconnect(self) -> asyncio.StreamReader:
        now = asyncio.get_running_loop().time
        if self._deadline is None:
            self._deadline = now() + self._patience
            self._dialogue.shown.append("The connection was lost. Reconnecting...")
            self._update()
        while (left := self._deadline - now()) > 0:
            # Uneven, so that a whole class does not come back in the same instant.
            await asyncio.sleep(min(left, self._pause * random.uniform(0.5, 1)))
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
            with suppress(ConnectionError):
                return await self._connect()
        raise Failed("The connection was lost, and the server has not come back.")

    async def _hang_up(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()
            with suppress(OSError, asyncio.TimeoutError):
                await asyncio.wait_for(writer.wait_closed(), _GOODBYE_SECONDS)
