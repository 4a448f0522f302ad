"""Running tournaments, and reading their results."""

import json
from pathlib import Path

from tests.processes import run

FIRST = "def choose(state):\n    return state.moves[0]\n"


def write(folder, files):
    """Write files, of which the scripts are executable, and return their names."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755 if "#!" in text[:3] else 0o644)
    return [*files]


def play(folder, *words, **options):
    return run("twisted-games", "tournament", *words, cwd=folder, **options)


def results(done):
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    document = json.loads(done.stdout)
    return {one["entrant"]: one for one in document["standings"]}, document["matches"]


def faults(matches, entrant):
    return {
        m["faults"][m["entrants"].index(entrant)]
        for m in matches
        if entrant in m["entrants"]
    } - {""}
