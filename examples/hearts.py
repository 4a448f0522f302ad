from itertools import chain, combinations
from math import exp

from twisted_games import Data, Piece, Prompt, Row, Rules, Table

SUITS = {"C": "♣", "D": "♦", "S": "♠", "H": "♥"}
DECK = [rank + suit for suit in SUITS for rank in [*"23456789", "10", *"JQKA"]]
POINTS = {card: 13 if card == "QS" else int(card[-1] == "H") for card in DECK}


class Hearts(Rules, title="Hearts", lowest_wins=True, bots_stand_in=True):
    """
    Take as few hearts as you can, and not the queen of spades.

    Before a deal, pass three cards: left, right, across, and then not at all.
    The two of clubs leads. Follow suit if you can. Whoever plays the highest card
    of the suit led takes the trick, and leads. No points may fall on the first trick,
    and no heart may be led before one has been played, unless you have nothing else.

    A heart is 1 point, and the queen 13. Take all 26, and the others get them
    instead. When someone reaches the limit, the lowest score wins.
    """

    name, players, choices = "hearts", 4, {"points": ("50", "100", "1")}

    def setup(self) -> None:
        self.totals, self.deals = [0] * 4, 0
        self.trick, self.best = dict[int, str](), ""
        self.deal()

    def deal(self) -> None:
        seats = self.random.sample([0, 1, 2, 3] * 13, 52)
        self.holder = dict(zip(DECK, seats, strict=True))
        self.points, self.broken, self.lacks = [0] * 4, False, [""] * 4
        self.way, self.passed = (1, 3, 2, 0)[self.deals % 4], dict[int, list[str]]()
        self.passing, self.deals = bool(self.way), self.deals + 1
        self.to_move = {0, 1, 2, 3} if self.passing else {self.holder["2C"]}

    def hand(self, seat: int | None) -> list[str]:
        return [card for card, holder in self.holder.items() if holder == seat]

    def legal_moves(self, seat: int) -> list[str]:
        hand = self.hand(seat)
        if self.passing:
            return ["pass " + " ".join(three) for three in combinations(hand, 3)]
        if len(self.trick) % 4 == 0:
            leads = [card for card in hand if self.broken or card[-1] != "H"]
            return ["2C"] if "2C" in hand else leads or hand
        following = [card for card in hand if card[-1] == self.best[-1]]
        harmless = [card for card in hand if len(hand) < 13 or not POINTS[card]]
        return following or harmless or hand

    def play(self, seat: int, move: str) -> None:
        if self.passing:
            return self.pass_on(seat, move.split()[1:])
        self.reveal_move()
        if len(self.trick) % 4 == 0:
            self.trick, self.best = {}, move
            self.lacks[seat] += "CDS" if move[-1] == "H" and not self.broken else ""
        elif move[-1] != self.best[-1]:
            self.lacks[seat] += self.best[-1]
        elif DECK.index(move) > DECK.index(self.best):
            self.best = move
        del self.holder[move]
        self.trick[seat], self.broken = move, self.broken or move[-1] == "H"
        self.take_trick() if len(self.trick) == 4 else self.next_turn()

    def pass_on(self, seat: int, cards: list[str]) -> None:
        self.passed[seat], self.to_move = cards, self.to_move - {seat}
        if not self.to_move:
            for giver, three in self.passed.items():
                self.holder |= dict.fromkeys(three, to := (giver + self.way) % 4)
                self.announce(f"{self.names[giver]} gave you {' '.join(three)}.", to)
            self.passing, self.trick, self.to_move = False, {}, {self.holder["2C"]}

    def take_trick(self) -> None:
        [taker] = [seat for seat, card in self.trick.items() if card == self.best]
        points, self.to_move = sum(map(POINTS.get, self.trick.values())), {taker}
        self.points[taker] += points
        self.announce(f"{self.names[taker]} takes the trick. Points: {points}.")
        if not self.holder:
            for seat, taken in enumerate(self.points):
                self.announce(f"{self.names[seat]}'s points in this deal: {taken}.")
                self.totals[seat] += 26 - taken if 26 in self.points else taken
            over = max(self.totals) >= int(self.options["points"])
            self.finish(scores=self.totals) if over else self.deal()

    def view(self, seat: int | None) -> list[Prompt | Row | Table | Data]:
        played = {s: face(c, None, c == self.best) for s, c in self.trick.items()}
        trick = [played.get(s, Piece(shape="card")) for s in range(4)]
        rows = ["Trick", *trick], ["Points", *self.points], ["Total", *self.totals]
        hand, passed = self.hand(seat), {*chain(*self.passed.values())}
        cards = [face(c, c, c in passed and len(hand) == 13) for c in hand]
        pick = 3 if self.passing and seat in self.to_move else None
        receiver = self.names[((seat or 0) + self.way) % 4]
        return [
            Prompt(f"Pass three cards to {receiver}." if pick else "Play a card."),
            Table(rows, header=["", *self.names]),
            Row(cards, label="Your hand", pick=pick, move="pass"),
            Data(hand=hand, trick=[*self.trick.values()] if len(played) < 4 else []),
        ]

    def on_evaluate(self, seat: int) -> float:
        odds = [exp(-(self.totals[s] + self.points[s]) / 25) for s in range(4)]
        return odds[seat] / sum(odds)

    def on_resample(self, seat: int) -> None:
        """Deal the unseen cards again, and swap any of a suit that its seat lacks."""
        seen = self.hand(seat) + self.passed.get(seat, [])
        cards = [card for card in self.holder if card not in seen]
        seats = sorted(self.holder[card] for card in cards)
        self.random.shuffle(cards)
        for at, holder in enumerate(seats):
            while (suit := cards[at][-1]) in self.lacks[holder]:
                places = [n for n, s in enumerate(seats) if suit not in self.lacks[s]]
                to = self.random.choice(places)
                cards[at], cards[to] = cards[to], cards[at]
        self.holder |= zip(cards, seats, strict=True)
        for other in sorted(self.passed.keys() - {seat}) if self.passing else ():
            self.passed[other] = self.random.sample(self.hand(other), 3)


def face(card: str, move: str | None, marked: bool) -> Piece:
    text, colour = card[:-1] + SUITS[card[-1]], "red" if card[-1] in "DH" else "black"
    return Piece(text, shape="card", colour=colour, move=move, marked=marked)
