"""Writes a match as a test, which is to be saved beside the game's file."""

import json
import re
from collections.abc import Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from twisted_games.engine.steps import Step
from twisted_games.workbench.jobs import Choose, Seen, Settings
from twisted_games.workbench.messages import Problem

_INDENT = "    "
_WIDTH = 76


def file_name_for(file: Path) -> str:
    """Return a name for the test's file, which pytest will collect."""
    return f"test_{_identifier(file.stem)}_match.py"


def write_test(
    file: Path,
    settings: Settings,
    steps: Sequence[Step],
    outcome: Seen | Problem,
    bot: Choose | None = None,
) -> str:
    """
    Return a test that takes `steps`, and then asks `bot` for a move, if there is one.

    The `outcome` is the position that it asserts, or the problem of its last line.
    """
    body = [
        f"game = load_game(Path(__file__).with_name({_literal(file.name)}), "
        f"{_literal(settings.game)})",
        *_setup(settings, steps),
        *map(_call, steps[1:]),
    ]
    if bot is not None:
        move = f"match.ask_bot({bot.seat}, {_literal(bot.level)}, seed={bot.seed})"
        body.append(f"match.move({bot.seat}, {move})")
    if isinstance(outcome, Seen):
        body += _assertions(outcome)
    else:
        trouble = "does not return" if outcome.kind == "loop" else "fails"
        body.append(f"# That call {trouble} until the game is mended.")

    lines = [
        *_first_lines(file),
        "",
        "from twisted_games.testing import ScriptedMatch, load_game",
        "",
        "",
        f"def test_a_match_of_{_identifier(settings.game)}():",
        *[_INDENT + line for line in body],
    ]
    return "\n".join(lines) + "\n"


def _first_lines(file: Path) -> list[str]:
    """Keep a file such as secrets.py from being imported in place of its namesake."""
    namesake = PathFinder.find_spec(file.stem)
    if namesake is None or namesake.origin in (None, str(file)):
        return ["from pathlib import Path"]
    return [
        "import sys",
        "from pathlib import Path",
        "",
        "# The game's file has another module's name, so its folder must come last.",
        "HERE = Path(__file__).parent.resolve()",
        "sys.path.sort(key=lambda folder: Path(folder).resolve() == HERE)",
    ]


def _setup(settings: Settings, steps: Sequence[Step]) -> list[str]:
    arguments = ["game,"]
    if settings.names:
        arguments.append(f"names={_literal(settings.names)},")
    if settings.options:
        arguments.append(f"options={_literal(settings.options)},")
    arguments.append(f"seed={settings.seed},")
    draws = [draw for step in steps for draw in json.loads(step.draws or "[]")]
    if draws:
        rows = _in_rows([word for draw in draws for word in _words_of(draw)])
        arguments.append("# [6, 5] is the last of six choices, counted from 0.")
        arguments += ["draws=[", *[_INDENT + row for row in rows], "],"]
    return ["match = ScriptedMatch(", *[_INDENT + line for line in arguments], ")"]


def _words_of(value: object) -> list[str]:
    """Write a value and a comma, in pieces between which a line may break."""
    text = f"{_literal(value)},"
    if not isinstance(value, list) or len(text) < _WIDTH:
        return [text]
    words = [word for part in value for word in _words_of(part)]
    words[0] = f"[{words[0]}"
    words[-1] = f"{words[-1].removesuffix(',')}],"
    return words


def _in_rows(words: Sequence[str]) -> list[str]:
    rows = [words[0]]
    for word in words[1:]:
        if len(rows[-1]) + len(word) < _WIDTH:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows


def _call(step: Step) -> str:
    if step.kind == "move":
        return f"match.move({step.seat}, {_literal(step.text)})"
    if step.kind == "timer":
        return "match.time_out()"
    method = "run_out_of_time" if step.kind == "timeout" else "leave"
    seats = ", ".join([str(step.seat), *step.text.split()])
    return f"match.{method}({seats})"


def _assertions(seen: Seen) -> list[str]:
    if seen.end is None:
        return [f"assert match.to_move == {list(seen.to_move)}"]
    assertions = [f"assert match.winners == {list(seen.end.winners)}"]
    if seen.end.scores:
        assertions.append(f"assert match.scores == {list(seen.end.scores)}")
    return assertions


def _literal(value: object) -> str:
    """Write strings and numbers, and lists and dicts of them, as Python reads them."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else ascii(value)


def _identifier(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "game"
