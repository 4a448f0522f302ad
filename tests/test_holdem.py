"""The hold'em example: its ranking of hands, its rules, its secrets and its bots."""

import json
import runpy
from collections import Counter
from itertools import combinations, pairwise
from random import Random
from subprocess import PIPE

import pytest

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.terminals import program
from twisted_games import Form, Illegal
from twisted_games.engine.bots import own_move
from twisted_games.engine.match import Match
from twisted_games.engine.search import easy_move
from twisted_games.loading import load_file
from twisted_games.test.harness import World
from twisted_games.testing import ScriptedMatch, check

FILE = EXAMPLES / "holdem.py"
EXAMPLE = runpy.run_path(str(FILE))
[Holdem] = load_file(str(FILE))
DECK = EXAMPLE["DECK"]
strength = EXAMPLE["strength"]

# The ranking of hands


def rank_of_five(cards):
    """An independent ranking, which knows only hands of exactly five cards."""
    values = ["..23456789TJQKA".index(card[:-1].replace("10", "T")) for card in cards]
    counts = Counter(values)
    values.sort(key=lambda value: (counts[value], value), reverse=True)
    if values == [14, 5, 4, 3, 2]:
        values = [5, 4, 3, 2, 1]
    shape = sorted(counts.values())
    is_flush = len({card[-1] for card in cards}) == 1
    is_straight = len(counts) == 5 and values[0] - values[4] == 4
    from_worst_to_best = [
        True,
        shape == [1, 1, 1, 2],
        shape == [1, 2, 2],
        shape == [1, 1, 3],
        is_straight,
        is_flush,
        shape == [2, 3],
        shape == [1, 4],
        is_straight and is_flush,
    ]
    return max(kind for kind, holds in enumerate(from_worst_to_best) if holds), values


def test_the_best_five_of_seven_are_ranked_as_brute_force_ranks_them():
    luck = Random(0)
    # Short decks make the rare hands common.
    low_cards = [card for card in DECK if card[:-1] in "A23456"]
    two_suits = [card for card in DECK if card[-1] in "SH"]
    decks = [DECK, low_cards, two_suits]
    hands = [luck.sample(deck, 7) for deck in decks for _ in range(700)]
    ranked = sorted(
        (max(map(rank_of_five, combinations(hand, 5))), strength(hand), hand)
        for hand in hands
    )
    assert {found.kind for _, found, _ in ranked} == set(range(9))
    for (rank, found, hand), (next_rank, next_found, _) in pairwise(ranked):
        assert found.kind == rank[0], hand
        assert found == next_found if rank == next_rank else found < next_found, hand


def test_an_ace_is_low_in_the_wheel_and_no_straight_turns_the_corner():
    wheel = strength(["AS", "2H", "3D", "4C", "5S", "KH", "KD"])
    assert wheel.name == "a straight"
    assert wheel < strength(["2H", "3D", "4C", "5S", "6S"])
    assert strength(["QS", "KH", "AD", "2C", "3S"]).name == "high card"


# Scripted hands. The last two seats post the blinds, and seat 0 speaks first.

#: It makes no pair, straight or flush with the holes below.
DRY_BOARD = "2C 7D 9H 3S 4D"
BEST_FIRST = ["AS AH", "KS KH", "QS QH", "JS JH", "10S 10H", "8S 8H"]


def stacked(stacks, holes=BEST_FIRST, board=DRY_BOARD):
    """Hold'em with these stacks, whose first hand has these cards."""

    class Stacked(Holdem):
        def shuffled_deck(self):
            deck = super().shuffled_deck()
            if self.hand_number > 1:
                return deck
            self.stacks = list(stacks)
            top = " ".join([*holes[: len(stacks)], board]).split()
            return top + [card for card in deck if card not in top]

    return Stacked


def table(*stacks, **cards):
    return ScriptedMatch(stacked(stacks, **cards), players=len(stacks))


def chips(match):
    """What each seat had when the present hand was dealt."""
    pairs = zip(match.rules.stacks, match.rules.stakes, strict=True)
    return [stack + stake for stack, stake in pairs]


def offered(match):
    [seat] = match.to_move
    return match.moves(seat) + [str(Form.from_wire(f)) for f in match.forms(seat)]


def speakers(match, *moves):
    """Make the moves, and return who made each."""
    seats = []
    for move in moves:
        seats += match.to_move
        match.play(move)
    return seats


def positions(match):
    return match.rules.button, match.rules.small_blind_seat, match.rules.big_blind_seat


def test_the_big_blind_has_an_option_and_the_small_blind_opens_the_flop():
    match = table(200, 200, 200, 200)
    assert (positions(match), match.data(None)["bets"]) == ((1, 2, 3), [0, 0, 2, 4])
    assert speakers(match, "call", "call", "call") == [0, 1, 2]
    assert offered(match) == ["check", "all in", "raise to 8..200"]
    assert speakers(match, *["check"] * 5) == [3, 2, 3, 0, 1]
    assert match.data(None)["board"] == DRY_BOARD.split()[:4]


def test_heads_up_the_button_posts_the_small_blind_and_is_first_only_before_the_flop():
    match = table(200, 200)
    assert (positions(match), match.data(None)["bets"]) == ((0, 0, 1), [2, 4])
    assert speakers(match, "call", "check", "bet 4", "fold") == [0, 1, 1, 0]
    assert (positions(match), match.to_move) == ((1, 1, 0), [1])


def test_after_the_big_blind_goes_out_the_small_blind_and_then_the_button_is_dead():
    match = table(200, 200, 200, 4)
    match.play("call", "fold", "fold")
    assert (positions(match), match.data(None)["bets"]) == ((2, 3, 0), [4, 0, 0, 0])
    match.play("fold", "fold")
    assert (positions(match), match.data(None)["bets"]) == ((3, 0, 1), [2, 4, 0, 0])


def test_nobody_posts_the_big_blind_twice_when_three_players_become_two():
    match = table(4, 200, 200, holes=["8S 8H", "KS KH", "AS AH"])
    match.play("call", "fold")
    assert (match.rules.active, positions(match)) == ((1, 2), (2, 2, 1))


def test_the_blinds_double_every_five_hands_and_the_most_chips_win_at_the_end():
    match = ScriptedMatch(Holdem, options={"hands": "10"})
    blinds = []
    for _ in range(9):
        blinds.append(sorted(match.data(None)["bets"]))
        match.play("fold")
    assert blinds == [[2, 4]] * 5 + [[4, 8]] * 4
    match.play("all in", "fold")
    assert (match.winners, match.scores) == ([1], [190, 210])


def test_a_raise_is_at_least_as_large_as_the_last():
    match = table(200, 200, 200)
    match.play("raise to 14")
    assert offered(match) == ["call", "fold", "all in", "raise to 24..200"]
    for wrong in "raise to 23", "raise to 201", "check", "bet 30":
        with pytest.raises(Illegal, match=r"raise to 24\.\.200"):
            match.play(wrong)
    match.play("call", "call")
    assert offered(match) == ["check", "all in", "bet 4..186"]


def test_a_short_all_in_does_not_reopen_the_betting():
    match = table(200, 19, 200)
    match.play("raise to 14")
    assert offered(match) == ["call", "fold", "all in"]
    match.play("all in")
    assert offered(match) == ["call", "fold", "all in", "raise to 29..200"]
    match.play("call")
    assert (offered(match), match.data(0)["to_call"]) == (["call", "fold"], 5)


def test_short_all_ins_that_add_up_to_a_full_raise_reopen_it():
    match = table(200, 19, 200, 24)
    match.play("raise to 14", "all in", "call", "all in")
    assert offered(match) == ["call", "fold", "all in", "raise to 34..200"]
    match.play("call")
    assert (match.to_move, offered(match)) == ([2], ["call", "fold"])


def test_a_short_big_blind_must_be_called_in_full():
    match = table(200, 200, 1)
    assert match.data(0)["to_call"] == 4


def test_nobody_raises_a_player_who_is_all_in():
    match = table(50, 200)
    match.play("all in")
    assert offered(match) == ["call", "fold"]


def test_a_bet_that_is_not_called_is_returned():
    match = table(200, 200, 200)
    match.play("raise to 50", "fold", "fold")
    assert "player 1 wins 10 from the pot." in match.notes(None)
    assert chips(match) == [206, 198, 196]

    match = table(200, 30, holes=["KS KH", "AS AH"])
    match.play("all in", "call")
    assert chips(match) == [170, 60]


def test_each_side_pot_goes_to_the_best_hand_that_paid_for_it():
    match = table(20, 50, 120, 200, 200)
    match.play("all in", "all in", "all in", "call", "fold")
    assert [note for note in match.notes(None) if "wins" in note] == [
        "player 1 wins 84 from the pot.",
        "player 2 wins 90 from a side pot.",
        "player 3 wins 140 from a side pot.",
    ]
    assert chips(match) == [84, 90, 140, 80, 196]


def test_the_odd_chip_of_a_split_pot_goes_to_the_first_winner_after_the_button():
    match = table(200, 200, 200, holes=["AS KH", "QS JH", "AD KC"])
    match.play("raise to 9", "call", "call", *["check"] * 9)
    assert chips(match) == [204, 191, 205]


def test_the_last_bettor_shows_first_and_a_beaten_hand_is_mucked():
    match = table(200, 200, 200, holes=["AS AH", "QS QH", "KS KH"])
    match.play("call", "call", *["check"] * 8, "bet 4", "call", "call")
    assert match.notes(None)[:5] == [
        "player 2 pays 4 to call.",
        "player 3 shows K♠ K♥: a pair.",
        "player 1 shows A♠ A♥: a pair.",
        "player 2 mucks.",
        "player 1 wins 24 from the pot.",
    ]


def test_a_call_and_an_all_in_are_told_with_their_amounts():
    match = table(200, 200, 200)
    match.play("raise to 10", "call")
    assert match.notes(None) == ["player 2 pays 8 to call."]
    match.play("all in")
    assert match.notes(None) == ["player 3 is all in for 200."]


def test_the_table_shows_the_viewer_as_you_with_only_their_own_cards():
    match = table(200, 200)

    def seen_by(seat):
        [picture] = [
            block["picture"] for block in match.view(seat) if "picture" in block
        ]
        texts = [item.get("piece", item).get("text") for item in picture["items"]]
        return [text for text in texts if text in ("You", "A♠", "K♠")]

    assert [seen_by(seat) for seat in (0, 1, None)] == [
        ["A♠", "You"],
        ["K♠", "You"],
        [],
    ]


def test_the_showdown_stays_in_view_during_the_next_hand():
    match = table(50, 200)
    match.play("all in", "call", "call", "check")
    [last_hand] = [block for block in match.view(None) if "table" in block]
    assert last_hand["header"] == ["Last hand", "2♣ 7♦ 9♥ 3♠ 4♦", "Won"]
    assert last_hand["table"] == [
        ["player 1", "A♠ A♥ a pair", "100"],
        ["player 2", "K♠ K♥ a pair", ""],
    ]


@pytest.mark.parametrize("go", ["leave", "run_out_of_time"])
def test_one_who_goes_is_folded_and_their_bets_stay_in_the_pot(go):
    match = table(200, 200, 200, 200)
    match.play("raise to 30")
    getattr(match, go)(0)
    assert (match.to_move, match.data(1)["to_call"]) == ([1], 30)
    getattr(match, go)(1)
    match.play("fold")
    assert (chips(match), match.rules.active) == ([0, 0, 198, 232], (2, 3))
    getattr(match, go)(3)
    assert match.winners == [2]


def random_move(match, luck):
    [seat] = match.to_move
    moves = [move for move in match.moves(seat) if move != "all in"] * 2
    for form in map(Form.from_wire, match.forms(seat)):
        amounts = form.fields["amount"]
        moves.append(form.fill({"amount": luck.choice(amounts[:30])}))
    return luck.choice(match.moves(seat) if luck.random() < 0.2 else moves)


@pytest.mark.parametrize("players", range(2, 7))
def test_no_chip_is_made_or_lost_in_random_play(players):
    for seed in range(4):
        luck = Random(seed)
        match = ScriptedMatch(Holdem, players=players, seed=seed)
        total = 200 * players
        while match.to_move:
            if luck.random() < 0.02:
                leaver = luck.choice(match.rules.active)
                total -= match.rules.stacks[leaver]
                match.leave(leaver)
            else:
                match.play(random_move(match, luck))
            seen = match.data(None)
            assert sum(seen["stacks"]) + seen["pot"] == total
            assert min(seen["stacks"]) >= 0
        assert sum(match.scores) == total
        assert {match.scores[seat] for seat in match.winners} == {max(match.scores)}


@pytest.mark.slow
def test_check_finds_no_fault():
    check(Holdem, matches=5, seconds=600)


# Secrets

#: Ann folds. Bob and Cat check to the river, where Bob shows first.
TO_A_SHOWDOWN = ["fold", "call", *["check"] * 7]


def who_can_tell(one, other, moves):
    """Who is sent other bytes in one game than in the other, with a replay of it."""
    first, second = heard(one, moves), heard(other, moves)
    return [name for name in first if first[name] != second[name]]


def heard(game, moves):
    world = World([game])
    peers = {name: world.program(name) for name in ("Ann", "Bob", "Cat", "Watcher")}
    ann, bob, cat, watcher = peers.values()
    sent = dict.fromkeys(peers, b"")

    def send(peer, line):
        peer.write(f"{line}\n".encode())
        for name in peers:
            sent[name] += peers[name].raw()

    def latest(kind):
        lines = sent["Watcher"].splitlines()
        return [e for e in map(json.loads, lines) if e["event"] == kind][-1]

    code = ann.send("CREATE")[0]["room"]
    send(bob, f"JOIN {code}")
    send(cat, f"JOIN {code}")
    send(watcher, f"WATCH {code}")
    send(ann, "START")
    for move in moves:
        send([ann, bob, cat][latest("state")["to_move"][0]], f"MOVE {move}")
    assert latest("state")["step"] == len(moves)
    for name, peer in list(peers.items()):
        send(peer, "LOOK")
        peer.drop()
        peers[name] = world.program()
        send(peers[name], f"RESUME {peer.token}")

    send(peers["Ann"], "RESIGN")
    send(peers["Cat"], "RESIGN")
    for name in peers:
        send(peers[name], f"REPLAY {latest('start')['match']}")
    assert len(latest("replay")["states"]) == len(moves) + 3
    world.crash()
    return sent


def dealt(*holes, board=DRY_BOARD):
    return stacked([200] * 3, holes, board)


USUAL = dealt("AS AH", "KS KH", "QS QH")


@pytest.mark.parametrize(
    "other, moves, knowers",
    [
        (dealt("JS 5H", "KS KH", "QS QH"), ["call", "call", "check"], ["Ann"]),
        (dealt("JS 5H", "KS KH", "QS QH"), TO_A_SHOWDOWN, ["Ann"]),
        (dealt("AS AH", "KS KH", "JS 5H"), TO_A_SHOWDOWN, ["Cat"]),
        (dealt("AS AH", "KS KH", "JS 5H"), ["fold", "fold"], ["Cat"]),
        (dealt("AS AH", "KS KH", "QS QH", board="2C 7D 9H"), ["call", "call"], []),
        (
            dealt("AS AH", "KS KH", "QS QH", board="2C 7D 9H 5C 6C"),
            ["call", "call", "check", "bet 4", "fold", "fold"],
            [],
        ),
        (
            dealt("AS AH", "KD KC", "QS QH"),
            TO_A_SHOWDOWN,
            ["Ann", "Bob", "Cat", "Watcher"],
        ),
    ],
    ids=["held", "folded", "mucked", "uncalled", "deck", "undealt", "shown"],
)
def test_only_those_who_may_know_a_card_are_sent_bytes_that_depend_on_it(
    other, moves, knowers
):
    assert who_can_tell(USUAL, other, moves) == knowers


# Bots and terminals


def bots_play(levels, seed):
    luck = Random(seed)
    match = Match(Holdem, tuple("ABCDEF"[: len(levels)]), {"hands": "20"}, luck)
    match.begin()
    while match.end is None:
        [seat] = match.to_move
        if levels[seat] == "hard":
            match.move(seat, own_move(Holdem, seat, match.state(seat), luck))
        else:
            match.move(seat, easy_move(match, seat, luck))
    assert match.end.reason == "finished"
    return match


def test_easy_bots_do_not_end_a_match_in_a_few_hands():
    for seed in range(4):
        assert bots_play(["easy", "easy"], seed).rules.hand_number >= 10


@pytest.mark.slow
def test_the_hard_bot_wins_most_of_the_easy_bots_chips():
    scores = [bots_play(["hard", "easy"], seed).end.scores for seed in range(10)]
    assert sum(hard for hard, _ in scores) > 2 * sum(easy for _, easy in scores)


@pytest.mark.parametrize("hole, answer", [("AS AH", "call"), ("7S 2H", "fold")])
def test_the_hard_bot_calls_an_all_in_only_with_good_cards(hole, answer):
    game = stacked([200, 200], ["KS KH", hole])
    match = Match(game, ("A", "B"), {"hands": "20"}, Random(0))
    match.begin()
    match.move(0, "all in")
    assert own_move(game, 1, match.state(1), Random(0)) == answer


def test_a_match_is_played_to_its_end_over_netcat(serve, spawn):
    """Ann makes the smallest raise that her first prompt offers, and then calls."""
    port = serve("game", FILE).port
    bob = Native(port, "Bob")
    ann = spawn(program("nc"), "127.0.0.1", port, stdin=PIPE)
    ann.type("NAME Ann\nPLAY holdem hands=5\n")
    ann.wait_for("Waiting for an opponent")
    bob.do("PLAY holdem hands=5", "state")
    ann.wait_for(r"> Ann +198 +bet 2 +button\s+Bob +196 +bet 4\s+Pot: 6")
    ann.wait_for(r"Your cards: \w+[♣♦♠♥] \w+[♣♦♠♥]")
    ann.type(ann.wait_for(r"(raise to 8)\.\.200")[1] + "\n")
    state = bob.expect("state", last={"seat": 0, "move": "raise to 8"})
    while state["to_move"]:
        bets = state["data"]["bets"]
        move = "call" if bets[0] != bets[1] else "check"
        if state["to_move"] == [0]:
            ann.type(f"{move}\n")
        else:
            bob.send(f"MOVE {move}")
        state = bob.expect("state", step=state["step"] + 1)
    assert sum(bob.expect("end", reason="finished")["scores"]) == 400
    ann.wait_for(r"(?s)Hand 5 of 5.*Board: .* shows .*Last hand")
