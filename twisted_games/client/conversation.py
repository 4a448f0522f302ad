"""
Runs a dialogue between a terminal and a server.

This is asyncio code, because the line editor, prompt_toolkit, needs an asyncio loop.
Two tasks run side by side. One reads the player's lines and gives them to the dialogue.
The other waits until the dialogue is done. The server's events need no task: they reach
the dialogue from the reactor, and the dialogue then asks for the screen to be updated.
"""

import asyncio
import signal

from twisted_games.client.dialogue import Dialogue, Server
from twisted_games.client.link import GOODBYE_SECONDS, Link
from twisted_games.client.loop import wait
from twisted_games.client.terminal import Terminal


class Conversation:
    """One run of a terminal client, from connecting to the last line on the screen."""

    def __init__(self, dialogue: Dialogue, terminal: Terminal) -> None:
        self._dialogue = dialogue
        self._terminal = terminal
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()

    async def run(self, server: Server) -> None:
        """Talk until the dialogue is done, and raise its failure if it has one."""
        self._dialogue.changed = self._update
        if isinstance(server, Link):
            self._dialogue.begin(server)
            await wait(server.open())
        else:
            self._dialogue.call(self._dialogue.begin, server)

        # From now on, Ctrl-C has a server to say goodbye to.
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._quit))
        tasks = [
            asyncio.create_task(self._read_lines()),
            asyncio.create_task(self._wait_for_the_end()),
        ]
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
        """Show what the dialogue has to show, and see whether it is ending."""
        if self._dialogue.successor is not None:
            self._dialogue = self._dialogue.successor
        dialogue = self._dialogue
        self._terminal.update(dialogue.shown, dialogue)
        dialogue.shown = []
        self._changed.set()

        if dialogue.done or dialogue.quitting:
            may_get_an_answer = not (dialogue.done or dialogue.away)
            seconds = GOODBYE_SECONDS if may_get_an_answer else 0
            asyncio.get_running_loop().call_later(seconds, self._ended.set)

    async def _read_lines(self) -> None:
        while not (self._dialogue.quitting or self._dialogue.done):
            text = await self._terminal.read()
            while not (self._terminal.is_live or self._is_wanted(text)):
                self._changed.clear()
                await self._changed.wait()
            self._terminal.taken(text)
            self._enter(text)
        # It is for the other task to end the conversation, after the goodbye.
        await asyncio.Future()

    def _is_wanted(self, text: str | None) -> bool:
        """Return whether the dialogue is ready for a line from a pipe, or its end."""
        dialogue = self._dialogue
        if dialogue.away or dialogue.done or dialogue.quitting:
            return False
        if dialogue.prompt is not None:
            return True
        return text is not None and dialogue.takes_unasked(text)

    def _enter(self, text: str | None) -> None:
        dialogue = self._dialogue
        if text is None:
            self._quit()
        elif dialogue.away:
            dialogue.shown.append("Not connected: that line was dropped.")
            self._update()
        else:
            dialogue.call(dialogue.entered, text)
