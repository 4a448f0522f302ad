"""Runs a dialogue between a terminal and a server. prompt_toolkit makes it asyncio."""

import asyncio
import signal

from twisted_games.client.dialogue import Dialogue, Server
from twisted_games.client.link import GOODBYE_SECONDS, Link
from twisted_games.client.loop import wait
from twisted_games.client.terminal import Terminal


class Conversation:
    def __init__(self, dialogue: Dialogue, terminal: Terminal) -> None:
        self._dialogue = dialogue
        self._terminal = terminal
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()

    async def run(self, server: Server) -> None:
        """Talk until the dialogue is done, or raise what it failed with."""
        self._dialogue.changed = self._update
        if isinstance(server, Link):
            self._dialogue.begin(server)
            await wait(server.open())
        else:
            self._dialogue.call(self._dialogue.begin, server)
        # From now on there is a server to say goodbye to.
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._quit))
        tasks = [*map(asyncio.create_task, (self._type(), self._wait_for_the_end()))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            self._dialogue.done = True
            self._update()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if isinstance(server, Link):
                await wait(server.close())

    async def _wait_for_the_end(self) -> None:
        await self._ended.wait()
        if self._dialogue.failure is not None:
            raise self._dialogue.failure
        self._dialogue.closed()

    def _quit(self) -> None:
        if not self._dialogue.quitting:
            self._dialogue.quitting = True
            self._dialogue.call(self._dialogue.quit)

    def _update(self) -> None:
        dialogue = self._dialogue = self._dialogue.successor or self._dialogue
        self._terminal.update(dialogue.shown, dialogue)
        dialogue.shown = []
        self._changed.set()
        if dialogue.done or dialogue.quitting:
            seconds = 0 if dialogue.done or dialogue.away else GOODBYE_SECONDS
            asyncio.get_running_loop().call_later(seconds, self._ended.set)

    async def _type(self) -> None:
        while not (self._dialogue.quitting or self._dialogue.done):
            text = await self._terminal.read()
            while not (self._terminal.live or self._is_wanted(text)):
                self._changed.clear()
                await self._changed.wait()
            self._terminal.taken(text)
            dialogue = self._dialogue
            if text is None:
                self._quit()
            elif dialogue.away:
                dialogue.shown.append("Not connected: that line was dropped.")
                self._update()
            else:
                dialogue.call(dialogue.entered, text)
        await asyncio.Future()

    def _is_wanted(self, text: str | None) -> bool:
        dialogue = self._dialogue
        if dialogue.away or dialogue.done or dialogue.quitting:
            return False
        return dialogue.prompt is not None or bool(
            text and dialogue.takes_unasked(text)
        )
