from itertools import combinations
from math import exp

from twisted_games import Data, Piece, Prompt, Row, Rules, Table

SUITS = {"C": "♣", "D": "♦", "S": "♠", "H": "♥"}
DECK = [rank + suit for suit in SUITS for rank in [*"23456789", "10", *"JQKA"]]
POINTS = {card: 13 if card == "QS" else int(card[-1] == "H") for card in DECK}
PASSES = {1: "to the left", 3: "to the right", 2: "across", 0: ""}
NO_CARD = Piece(shape="card")


class Hearts(Rules, title="Hearts", lowest_wins=True, bots_stand_in=True):
    """
    Take as few hearts as you can, and not the queen of spades.

    Before a deal, pass three cards: left, right, across, and then not at all.

    The two of clubs leads. Follow suit if you can. The highest card of that suit
    takes the trick, and leads. No points may fall on the first trick, and no heart
    may be led before one has been played, unless you have nothing else.

    A heart is 1 point, and the queen 13. Take all 26, and the others get them
    instead. When someone reaches the limit, the lowest score wins.
    """

    name = "hearts"
    players = 4
    choices = {"points": ("50", "100", "1")}

    def setup(self) -> None:
        self.totals, self.deals = [0] * 4, 0
        self.trick: dict[int, str] = {}
        self.deal()

    def deal(self) -> None:
        deck = self.random.sample(DECK, 52)
        self.hands = [sorted(deck[seat::4], key=DECK.index) for seat in range(4)]
        self.points, self.broken, self.lacks = [0] * 4, False, [""] * 4
        self.way, self.passed = [*PASSES][self.deals % 4], dict[int, list[str]]()
        self.passing, self.deals = bool(self.way), self.deals + 1
        self.to_move = {0, 1, 2, 3} if self.passing else self.holders("2C")

    def holders(self, card: str) -> set[int]:
        return {seat for seat in range(4) if card in self.hands[seat]}

    def legal_moves(self, seat: int) -> list[str]:
        hand = self.hands[seat]
        if self.passing:
            return ["pass " + " ".join(three) for three in combinations(hand, 3)]
        if len(self.trick) % 4 == 0:
            leads = [card for card in hand if self.broken or card[-1] != "H"]
            return ["2C"] if "2C" in hand else leads or hand
        following = [card for card in hand if card[-1] == self.suit_led()]
        harmless = [card for card in hand if len(hand) < 13 or not POINTS[card]]
        return following or harmless or hand

    def suit_led(self) -> str:
        return next(iter(self.trick.values()))[-1]

    def play(self, seat: int, move: str) -> None:
        if self.passing:
            return self.pass_on(seat, move.split()[1:])
        self.reveal_move()
        self.hands[seat].remove(move)
        self.trick = {**self.trick, seat: move} if len(self.trick) < 4 else {seat: move}
        self.broken |= move[-1] == "H"
        self.lacks[seat] += self.suit_led() * (move[-1] != self.suit_led())
        self.next_turn()
        if len(self.trick) == 4:
            self.take_trick()

    def pass_on(self, seat: int, cards: list[str]) -> None:
        self.passed[seat] = cards
        self.to_move.remove(seat)
        self.announce(f"{self.names[seat]} passes three cards.")
        if not self.to_move:
            for s, hand in enumerate(self.hands):
                held = {*hand, *self.passed[(s - self.way) % 4]} - {*self.passed[s]}
                hand[:] = sorted(held, key=DECK.index)
            self.passing, self.trick, self.to_move = False, {}, self.holders("2C")

    def taker(self) -> int:
        followed = [s for s, card in self.trick.items() if card[-1] == self.suit_led()]
        return max(followed, key=lambda s: DECK.index(self.trick[s]))

    def take_trick(self) -> None:
        taker, points = self.taker(), sum(map(POINTS.get, self.trick.values()))
        self.points[taker] += points
        self.announce(f"{self.names[taker]} takes the trick. Points: {points}.")
        self.to_move = {taker}
        if not self.hands[taker]:
            self.announce(f"The deal is over. Points: {str(self.points)[1:-1]}.")
            for seat, taken in enumerate(self.points):
                self.totals[seat] += 26 - taken if 26 in self.points else taken
            if max(self.totals) >= int(self.options["points"]):
                return self.finish(scores=self.totals)
            self.deal()

    def view(self, seat: int | None) -> list[Prompt | Row | Table | Data]:
        played = {s: face(c, None, s == self.taker()) for s, c in self.trick.items()}
        trick = [played.get(s, NO_CARD) for s in range(4)]
        rows = ["Trick", *trick], ["Points", *self.points], ["Total", *self.totals]
        table = Table(rows, header=["", *self.names])
        if seat is None:
            return [table]
        hand, giver = self.hands[seat], seat if self.passing else (seat - self.way) % 4
        marked = self.passed.get(giver, []) if len(hand) == 13 else []
        cards = [face(card, card, card in marked) for card in hand]
        pick = 3 if self.passing and seat in self.to_move else None
        return [
            Prompt(f"Pass three cards {PASSES[self.way]}." if pick else "Play a card."),
            table,
            Row(cards, label="Your hand", pick=pick, move="pass"),
            Data(hand=hand, trick=[*self.trick.values()] * (len(self.trick) < 4)),
        ]

    def on_evaluate(self, seat: int) -> float:
        odds = [exp(-(self.totals[s] + self.points[s]) / 25) for s in range(4)]
        return odds[seat] / sum(odds)

    def on_resample(self, seat: int) -> None:
        """Deal the others again, minding whom I passed to, and who lacks a suit."""
        others = [s for s in range(4) if s != seat]
        mine, neighbour = self.passed.get(seat, []), (seat + self.way) % 4
        unseen = sorted(card for s in others for card in self.hands[s])
        may_hold = {
            c: [s for s in others if c[-1] not in self.lacks[s]] for c in unseen
        }
        may_hold |= {card: [neighbour] for card in mine if card in may_hold}
        dealt: dict[str, int] = {}
        while len(dealt) < len(may_hold):
            places, dealt = [s for s in others for _ in self.hands[s]], {}
            self.random.shuffle(places)
            for card in sorted(may_hold, key=lambda card: len(may_hold[card])):
                if fitting := [s for s in places if s in may_hold[card]]:
                    dealt[card] = places.pop(places.index(fitting[0]))
        for s in others:
            self.hands[s] = [card for card in DECK if dealt.get(card) == s]
            if self.passing and s in self.passed:
                self.passed[s] = self.random.sample(self.hands[s], 3)


def face(card: str, move: str | None = None, marked: bool = False) -> Piece:
    text, colour = card[:-1] + SUITS[card[-1]], "red" if card[-1] in "DH" else "black"
    return Piece(text, shape="card", colour=colour, move=move, marked=marked)
