"""A real `twisted-games dev`, used as its page uses it."""

import json
import re
import signal
import time
from contextlib import closing
from http.client import HTTPConnection

from tests.processes import BIN, PATIENCE, Process


def fetch(port, method, path, body=None, headers=None):
    with closing(HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
    return response


class Workbench(Process):
    """`now` is the latest snapshot that it has given."""

    def __init__(self, folder, *args, **options):
        command = [BIN / "twisted-games", "dev", *args, "--port", "0"]
        super().__init__(command, cwd=folder, **options)
        self.port = int(self.wait_for(r"http://127\.0\.0\.1:(\d+)/")[1])
        self.now = json.loads(self.request("GET", "/snapshot").body)

    def request(self, method, path, body=None, headers=None):
        return fetch(self.port, method, path, body, headers)

    def attempt(self, type, **fields):
        """Send an action, and return why it was refused, or None."""
        body = json.dumps({"type": type, **fields})
        headers = {"Content-Type": "application/json"}
        answer = json.loads(self.request("POST", "/action", body, headers).body)
        self.now = answer["snapshot"]
        return answer["refused"]

    def do(self, type, **fields):
        assert self.attempt(type, **fields) is None
        return self.now

    def play(self, *moves):
        for text in moves:
            self.do("move", seat=self.now["spectator"]["to_move"][0], text=text)
        return self.now

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds(self.now):
            assert time.monotonic() < deadline, self.now
            path = f"/snapshot?after={self.now['version']}"
            self.now = json.loads(self.request("GET", path).body)
        return self.now

    def save(self, file, text):
        """Save as many editors do, by a rename, and wait for what comes of it."""
        version = self.now["version"]
        draft = file.with_name(".draft")
        draft.write_text(text)
        draft.replace(file)
        return self.until(lambda now: now["version"] != version)

    def value(self, name):
        [value] = [
            one["value"] for one in self.now["attributes"] if one["name"] == name
        ]
        return value

    def close(self):
        if self.process.poll() is None:
            self.stop(signal.SIGINT)
        assert not re.search("Unhandled|Traceback", self.output), self.output
