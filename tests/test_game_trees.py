"""Every game of tic-tac-toe, and how well the bots play."""

from collections import Counter
from random import Random

import pytest

from tests.processes import EXAMPLES
from twisted_games.engine import bots
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.loading import load_file


def after(game, moves):
    match = Match(game, ("Ann", "Bob"), {}, Random(0))
    match.begin()
    for move in moves:
        match.move(match.to_move[0], move)
    return match


def results(choices):
    """
    The winners of every game in which each seat makes any of its `choices`.

    Many orders of moves lead to one board, so the games from a board are counted once.
    Every move from every board is still played.
    """
    from_board = {}

    def results_after(moves):
        match = after(TicTacToe, moves)
        if match.end:
            return Counter([match.end.winners])
        seat = match.to_move[0]
        position = match.rules.board, seat
        if position not in from_board:
            found = Counter()
            for move in choices[seat](seat, match.state(seat)):
                found += results_after([*moves, move])
            from_board[position] = found
        return from_board[position]

    return results_after([])


def any_move(seat, state):
    return state.moves


class EveryChoice:
    """In place of a Random, it makes the bot return all that it might choose."""

    def choice(self, moves):
        return moves


def any_of_the_bots_moves(seat, state):
    return TicTacToe.bot(bots.BotState.of(seat, state), EveryChoice())


def test_the_rules_reach_all_255168_games():
    found = results([any_move, any_move])
    assert found == {(0,): 131_184, (1,): 77_904, (): 46_080}


def test_the_bot_loses_none_of_all_possible_games():
    assert set(results([any_of_the_bots_moves, any_move])) == {(0,), ()}
    assert set(results([any_move, any_of_the_bots_moves])) == {(1,), ()}


@pytest.mark.slow
def test_the_search_beats_random_play_at_connect_four():
    [game] = load_file(str(EXAMPLES / "connect_four.py"))
    for seed in range(6):
        luck = Random(seed)
        hard = seed % 2
        match = after(game, [])
        while not match.end:
            seat = match.to_move[0]
            move = bots.random_move(match.state(seat), luck)
            if seat == hard:
                search = Search(match, seat, luck)
                for _ in search.run(300):
                    pass
                move = search.best()
            match.move(seat, move)
        assert match.end.winners == (hard,)
