"""Go and chess end as their players expect, by taps on a phone."""

import pytest
from playwright.sync_api import expect

from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES
from tests.test_real_rules import KNIGHTS_OUT_AND_BACK, LONE_BLACK_KING, ONE_DEAD_STONE

pytestmark = pytest.mark.slow

STARTED = """
import sys
sys.path.append({folder!r})
import {module}

class Started({module}.{game}):
    def setup(self):
        super().setup()
        {setup}
"""


def on_a_phone(serve, visit, tmp_path, module, game, setup, options=""):
    source = STARTED.format(folder=str(EXAMPLES), module=module, game=game, setup=setup)
    (tmp_path / "started.py").write_text(source)
    ann, [bob] = table_of(serve, visit, "started.py", "Bob", options, touch=True)
    return ann.on_a_phone(), bob


def test_go_ends_with_a_marked_dead_stone(serve, visit, tmp_path):
    setup = f"for n, m in enumerate({ONE_DEAD_STONE[:-3]}): self.play(n % 2, m)"
    setup += "\n        self.to_move = {0}"
    ann, bob = on_a_phone(serve, visit, tmp_path, "go", "Go", setup)
    ann.cell("A8").tap()
    bob.expect("state", step=1)
    bob.send("MOVE pass")
    ann.step_is(2)
    ann.button("pass").tap()
    bob.expect("state", step=3)
    bob.send("MOVE agree")
    ann.status_is("Mark the dead stones, then agree or dispute.")
    ann.cell("A9", "O white").tap()
    expect(ann.cell("A9", "o white, marked")).to_be_visible()
    expect(ann.cell("B5", "b black")).to_be_visible()
    ann.is_usable("go-marking")
    ann.button("agree").tap()
    bob.expect("state", step=6)
    bob.send("MOVE agree")
    assert bob.expect("end")["winners"] == [0]
    ann.sees("Scores: Ann 45, Bob 43.5")
    ann.is_usable("go-end")


def test_chess_is_drawn_by_a_claim_of_repetition(serve, visit, tmp_path):
    moves = KNIGHTS_OUT_AND_BACK * 2
    setup = f"for m in {moves}: self.move_piece(self.parse(0, m))"
    ann, bob = on_a_phone(serve, visit, tmp_path, "chess_game", "Chess", setup)
    expect(ann.page.locator("#moves button")).to_have_text(["draw"])
    ann.is_usable("chess-claim")
    ann.page.locator("#moves button").tap()
    assert bob.expect("end")["tie"]
    ann.sees("Ann claims a draw by threefold repetition.")


def test_chess_is_drawn_on_time_against_a_lone_king(serve, visit, tmp_path):
    setup = f"self.board.set_fen({LONE_BLACK_KING!r})"
    ann, bob = on_a_phone(
        serve, visit, tmp_path, "chess_game", "Chess", setup, "clock=5"
    )
    end = bob.expect("end")
    assert (end["winners"], end["reason"], end["tie"]) == ([], "timeout", True)
    ann.sees("Bob cannot mate, so it is a draw.")
    ann.is_usable("chess-on-time")
