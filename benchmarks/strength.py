"""How well the searching bot plays, against random play and against rules of thumb."""

import random
import statistics
from concurrent.futures import ThreadPoolExecutor

from benchmarks import rig
from tests.clients import Native
from tests.processes import EXAMPLES

_RANKS = [*"23456789", "10", *"JQKA"]
_COLUMNS, _ROWS = "ABCDEFGHJ", "987654321"


def at_random(seed):
    """As the easy bot plays, in a game that gives it no shortlist."""
    luck = random.Random(seed)
    return lambda state: luck.choice(state["moves"])


def _against_hard(file, options, choosers, matches):
    """Each match's end, and the seat of `hard` in it. A rematch moves all a seat on."""
    with rig.ours("game", EXAMPLES / file) as server, ThreadPoolExecutor() as pool:
        host, *guests = players = [Native(server.port) for _ in choosers]
        code = host.do(f"CREATE {options}", "room")["room"]
        for guest in guests:
            guest.do(f"JOIN {code}", "room")
        host.send("BOT hard", "START")
        for match in range(matches):
            for player in players if match else ():
                player.send("REMATCH")
            end, *_ = pool.map(_play_out, players, choosers)
            names = host.latest["start"]["players"]
            yield end, next(s for s, name in enumerate(names) if name.startswith("bot"))


def _play_out(player, choose):
    """Another's move does not ask a seat again, where several move at once."""
    asked = False
    while (state := player.expect("state", "end"))["event"] == "state":
        seat = player.latest["start"]["seat"]
        asked &= (state["last"] or {}).get("seat") != seat
        if seat in state["to_move"] and not asked:
            player.send(f"MOVE {choose({**state, 'seat': seat})}")
            asked = True
    return state


def _wins(file, choose, matches):
    ends = _against_hard(file, "", [choose], matches)
    return sum(end["winners"] == [seat] for end, seat in ends)


def connect_four(args):
    wins = _wins("connect_four.py", at_random(0), 100)
    yield f"hard won {wins} of 100 against easy, at least 95: {rig.verdict(wins >= 95)}"


def hearts(args):
    def points(choosers):
        """Its own, the others', and a line that gives both."""
        ends = [*_against_hard("hearts.py", "points=1", choosers, 100)]
        own = [end["scores"][seat] for end, seat in ends]
        others = [(sum(end["scores"]) - end["scores"][seat]) / 3 for end, seat in ends]
        gaps = [mine - theirs for mine, theirs in zip(own, others, strict=True)]
        means = statistics.mean(own), statistics.mean(others)
        error = statistics.stdev(gaps) / len(gaps) ** 0.5
        told = "hard {:.2f}, and they {:.2f} (standard error of the gap {:.2f})"
        return *means, told.format(*means, error)

    own, others, told = points([at_random(seed) for seed in range(3)])
    met = rig.verdict(own < others / 2)
    yield f"points a deal against random players: {told}, under half: {met}"
    yield f"points a deal against players who duck: {points([_duck] * 3)[2]}"


def _duck(state):
    """Pass and throw the worst cards, lead low, and stay just under the trick."""

    def rank(card):
        return _RANKS.index(card[:-1])

    def danger(card):
        return rank(card) + 20 * (card == "QS") + 3 * card.endswith("H")

    moves, trick = state["moves"], state["data"]["trick"]
    if " " in moves[0]:
        return max(moves, key=lambda move: sum(map(danger, move.split()[1:])))
    if trick and moves[0][-1] != trick[0][-1]:
        return max(moves, key=danger)
    top = max((rank(card) for card in trick if card[-1] == trick[0][-1]), default=0)
    under = [card for card in moves if rank(card) < top]
    return max(under, key=danger) if under else min(moves, key=danger)


def go(args):
    wins = _wins("go.py", at_random(0), 20)
    met = rig.verdict(wins >= 18)
    yield f"hard won {wins} of 20 against random play, at least 18: {met}"
    yield f"hard won {_wins('go.py', _press(0), 20)} of 20 against one who presses"


def _press(seed):
    """Play beside the enemy chain with the fewest liberties, and never in an eye."""
    luck = random.Random(seed)

    def choose(state):
        if "agree" in state["moves"]:
            return "agree"
        grid = next(block["grid"] for block in state["view"] if "grid" in block)
        board = {(x, y): grid[y][x] for x in range(9) for y in range(9)}
        mine, theirs = ("XO", "OX")[state["seat"]]

        def around(x, y):
            near = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
            return [point for point in near if point in board]

        def liberties(point):
            chain = [point]
            for stone in chain:
                chain += [
                    p for p in around(*stone) if board[p] == theirs and p not in chain
                ]
            return len(
                {p for stone in chain for p in around(*stone) if board[p] == "."}
            )

        urgency = {"pass": -100.0}
        for move in state["moves"][:-1]:
            near = around(_COLUMNS.index(move[0]), _ROWS.index(move[1]))
            if any(board[point] != mine for point in near):
                pressed = [liberties(point) for point in near if board[point] == theirs]
                urgency[move] = luck.random() - min(pressed, default=90)
        return max(urgency, key=urgency.get)

    return choose
