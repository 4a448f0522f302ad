"""The examples end as their players expect."""

from random import Random

import pytest

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.test_examples import rules
from twisted_games import Illegal
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search, easy_move
from twisted_games.test.harness import World
from twisted_games.testing import ScriptedMatch

LONE_BLACK_KING = "7k/8/8/8/8/8/8/KQ6 w - - 0 1"
KNIGHTS_OUT_AND_BACK = ["Nf3", "Nf6", "Ng1", "Ng8"]
#: Black has column E and White column F. White's A9 is dead, and both have passed.
WALLS = [column + row for row in "123456789" for column in "EF"]
ONE_DEAD_STONE = [*WALLS, "C3", "A9", "A8", "pass", "pass"]


def chess_from(position):
    class FromPosition(rules("chess")):
        def setup(self):
            super().setup()
            self.board.set_fen(position)

    return ScriptedMatch(FromPosition)


@pytest.mark.parametrize(
    "position, winners",
    [
        (LONE_BLACK_KING, []),
        ("6nk/8/8/8/8/8/8/KQ6 w - - 0 1", []),
        ("7k/7p/8/8/8/8/8/KQ6 w - - 0 1", [1]),
    ],
)
def test_only_a_side_that_could_mate_wins_on_time(position, winners):
    match = chess_from(position)
    match.run_out_of_time(0)
    assert match.winners == winners


def test_a_lone_king_wins_if_the_opponent_leaves():
    match = chess_from(LONE_BLACK_KING)
    match.leave(0)
    assert match.winners == [1]


@pytest.mark.parametrize("moves", [7, 8], ids=["about to stand", "standing"])
def test_the_third_repetition_can_be_claimed(moves):
    match, script = ScriptedMatch(rules("chess")), KNIGHTS_OUT_AND_BACK * 2
    match.play(*script[:6])
    with pytest.raises(Illegal, match="no draw to claim"):
        match.play("draw")
    match.play(*script[6:moves])
    assert "draw" in match.moves(moves % 2)
    match.play("draw")
    assert match.winners == []


def test_fifty_moves_can_be_claimed():
    match = chess_from("7k/8/8/8/8/8/8/KQ6 w - - 98 80")
    assert "draw" not in match.moves(0)
    match.play("Qb2", "draw")
    assert match.notes(0) == ["player 2 claims a draw by the fifty-move rule."]


PAWN_AND_BISHOP = "4k3/8/8/8/8/2p5/1P1B4/1N2K2R w K - 0 1"
BISHOP_ALONE = "4k3/8/8/8/8/2p5/3B4/4K3 w - - 0 1"
PAWN_ALONE = "4k3/8/8/8/8/2p5/1P6/4K3 w - - 0 1"


@pytest.mark.parametrize(
    "position, text, move",
    [
        *((PAWN_AND_BISHOP, text, "e1g1") for text in ("o-o", "0-0", "O-O")),
        *((PAWN_AND_BISHOP, text, "b1c3") for text in ("nc3", "NXC3")),
        *((PAWN_AND_BISHOP, text, "b2c3") for text in ("bc3", "bxc3")),
        *((PAWN_AND_BISHOP, text, "d2c3") for text in ("Bc3", "BXC3")),
        (PAWN_AND_BISHOP, "B4", "b2b4"),
        (PAWN_AND_BISHOP, "be3", "d2e3"),
        (BISHOP_ALONE, "bc3", "d2c3"),
    ],
)
def test_chess_reads_either_case(position, text, move):
    assert chess_from(position).rules.parse(0, text) == move


@pytest.mark.parametrize(
    "position, text", [(BISHOP_ALONE, "b2c3"), (PAWN_ALONE, "Bxc3"), (PAWN_ALONE, "--")]
)
def test_chess_does_not_guess_at_another_piece(position, text):
    with pytest.raises(Illegal, match="not a legal move"):
        chess_from(position).play(text)


def go_after(*moves):
    match = ScriptedMatch(rules("go"))
    match.play(*moves)
    return match


def test_at_go_a_dead_stone_comes_off_when_both_agree():
    match = go_after(*ONE_DEAD_STONE, "a9", "agree")
    assert match.winners is None
    assert "Black: 11 + 34 territory = 45" in str(match.view(0))
    assert "White: 9 + 27 + 7.5 komi = 43.5" in str(match.view(0))
    match.play("agree")
    assert (match.winners, match.scores) == ([0], [45, 43.5])


def test_changed_marks_need_the_other_players_agreement_again():
    match = go_after(*ONE_DEAD_STONE, "agree", "A9", "agree")
    assert match.to_move == [1]


def test_players_who_cannot_agree_play_on_and_capture():
    match = go_after(*ONE_DEAD_STONE, *["A9", "agree"] * 5)
    match.play("pass", "B9", "pass", "pass", "agree", "agree")
    assert match.scores == [45, 43.5]


def test_passing_again_after_a_dispute_leaves_every_stone_alive():
    match = go_after(*ONE_DEAD_STONE, "A9", "dispute", "pass", "pass")
    assert match.scores == [11, 44.5]


def hard_move(match, seat, luck):
    search = Search(match, seat, luck)
    for _ in search.run(20):
        pass
    return search.best()


def against_a_bot(choose, seat, moves, persons_moves):
    """The scores, once the person has made those moves and the bot its own."""
    match, luck = Match(rules("go"), ("A", "B"), {}, None), Random(0)
    match.begin()
    for move in moves:
        match.move(match.to_move[0], move)
    persons_moves = list(persons_moves)
    while not match.end:
        [mover] = match.to_move
        move = choose(match, seat, luck) if mover == seat else persons_moves.pop(0)
        match.move(mover, move)
    assert not persons_moves
    return match.end.scores


@pytest.mark.parametrize("choose", [easy_move, hard_move])
def test_a_bot_passes_back_and_marks_the_dead_stone(choose):
    scores = against_a_bot(choose, 0, ONE_DEAD_STONE[:-1], ["agree", "agree"])
    assert scores == (45, 43.5)


def test_a_bot_unmarks_its_living_stones_and_gives_up_its_dead_one():
    persons_moves = ["F5", "agree", "agree"]
    assert against_a_bot(easy_move, 1, [*ONE_DEAD_STONE, "agree"], persons_moves) == (
        45,
        43.5,
    )


def test_a_bot_captures_what_the_person_will_not_give_up():
    persons_moves = ["dispute", "pass", "pass", "agree"]
    assert against_a_bot(easy_move, 0, ONE_DEAD_STONE, persons_moves) == (45, 43.5)


GO_FROM_THE_WALLS = f"""
import sys
sys.path.append({str(EXAMPLES)!r})
import go

class Started(go.Go):
    def setup(self):
        super().setup()
        for number, move in enumerate({[*ONE_DEAD_STONE[:-2], "J9"]}):
            self.play(number % 2, move)
        self.to_move = {{0}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("level", ["easy", "hard"])
def test_the_servers_bot_loses_a_finished_game_of_go(serve, tmp_path, level):
    (tmp_path / "started.py").write_text(GO_FROM_THE_WALLS)
    ann = Native(serve("game", "started.py").port)
    ann.send("CREATE", f"BOT {level}", "START")
    end = ann.play_out(lambda state: "pass" if "pass" in state["moves"] else "agree")
    assert (end["winners"], end["scores"]) == ([0], [45, 43.5])


def test_the_servers_easy_bot_keeps_to_the_shortlist():
    class Choosy(rules("connect4")):
        def on_shortlist(self, seat):
            return ["7"]

    world = World([Choosy])
    ann = world.program("Ann")
    for line in "CREATE", "BOT easy", "START":
        ann.send(line)
    for column in "121":
        ann.write(f"MOVE {column}\n".encode())
        world.turn()
        world.wait(5)
    assert ann.raw().count(b'"move":"7"') == 3


def village():
    """A match of seven, its two wolves, its seer and a villager."""
    match = ScriptedMatch(rules("werewolf"), players=7)
    roles = match.rules.roles
    return match, *sorted(match.rules.wolves), *map(roles.index, ("seer", "villager"))


def test_a_wolf_is_offered_the_other_only_by_day():
    match, wolf, other, _, _ = village()
    name = match.rules.names[other]
    assert len(match.moves(wolf)) == 5
    assert name not in match.moves(wolf)
    match.time_out()
    assert name in match.moves(wolf)


def test_a_dead_wolf_does_not_see_the_nights_target():
    match, wolf, other, _, villager = village()
    match.time_out()
    match.move(villager, match.rules.names[other])
    match.time_out()
    assert other not in match.rules.active
    before = match.view(other)
    match.move(wolf, match.rules.names[villager])
    assert match.view(other) == before


def test_the_seer_alone_is_told_in_words():
    match, wolf, _, seer, villager = village()
    name = match.rules.names[wolf]
    match.move(seer, name)
    match.time_out()
    assert f"You see that {name} is a werewolf." in match.notes(seer)
    assert not any(name in note for note in match.notes(villager))
