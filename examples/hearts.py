from functools import lru_cache
from itertools import combinations
from math import exp
from typing import NamedTuple

from twisted_games import Data, Picture, Piece, Prompt, Row, Rules, Seats
from twisted_games.shapes import Placed, Polygon, Text

SEATS = range(4)
RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = {"C": "♣", "D": "♦", "S": "♠", "H": "♥"}
#: A card is its rank and its suit, as in "10H". Each suit runs from low to high.
DECK = [rank + suit for suit in SUITS for rank in RANKS]
POINTS = {rank + "H": 1 for rank in RANKS} | {"QS": 13}
ALL_POINTS = 26
HAND_SIZE = 13
#: How far round the table cards are passed, deal by deal: left, right, across, none.
PASS_DISTANCES = (1, 3, 2, 0)
PASS_NEWS = {
    1: "Everyone passes three cards to the left.",
    3: "Everyone passes three cards to the right.",
    2: "Everyone passes three cards across the table.",
    0: "No cards are passed this time.",
}

Point = tuple[float, float]
Shape = Placed | Polygon | Text


class Hearts(Rules):
    """
    Avoid taking hearts and the queen of spades. The lowest score wins.

    Before a deal, pass three cards: left, right, across, and then not at all.
    The two of clubs leads. Follow suit if you can. Whoever plays the highest card
    of the suit led takes the trick, and leads. No points may fall on the first trick,
    and no heart may be led before one has been played, unless you have nothing else.

    A heart is 1 point, and the queen 13. Take all 26, and the others get them
    instead. When someone reaches the limit, the lowest score wins.
    """

    name = "hearts"
    title = "Hearts"
    players = 4
    choices = {"points": ("50", "100", "1")}
    lowest_wins = True
    bots_stand_in = True

    def setup(self) -> None:
        self.totals = [0, 0, 0, 0]
        self.deals = 0
        #: Each seat's card. A full trick stays on the table until the next lead.
        self.trick: dict[int, str] = {}
        #: The highest card of the suit that was led.
        self.winning_card = ""
        self.deal()

    def deal(self) -> None:
        seats = self.random.sample([*SEATS] * HAND_SIZE, len(DECK))
        #: The seat that holds each card that has not been played.
        self.holder = dict(zip(DECK, seats, strict=True))
        self.points = [0, 0, 0, 0]
        self.hearts_broken = False
        #: The suits that each seat has shown that it does not have.
        self.lacks = ["", "", "", ""]
        self.passed: dict[int, list[str]] = {}
        self.pass_distance = PASS_DISTANCES[self.deals % 4]
        self.deals += 1
        self.announce(f"Deal {self.deals}. {PASS_NEWS[self.pass_distance]}")
        self.passing = self.pass_distance != 0
        if self.passing:
            self.to_move = set(SEATS)
        else:
            self.to_move = {self.holder["2C"]}

    def hand(self, seat: int | None) -> list[str]:
        return [card for card, holder in self.holder.items() if holder == seat]

    def receiver(self, giver: int) -> int:
        return (giver + self.pass_distance) % 4

    def is_lead(self) -> bool:
        """Whether the next card begins a trick."""
        return len(self.trick) in (0, 4)

    def legal_moves(self, seat: int) -> list[str]:
        hand = self.hand(seat)
        if self.passing:
            return ["pass " + " ".join(cards) for cards in combinations(hand, 3)]
        if self.is_lead():
            return self.leads(hand)
        return self.replies(hand)

    def leads(self, hand: list[str]) -> list[str]:
        if "2C" in hand:
            return ["2C"]
        if self.hearts_broken:
            return hand
        return [card for card in hand if suit_of(card) != "H"] or hand

    def replies(self, hand: list[str]) -> list[str]:
        suit_led = suit_of(self.winning_card)
        following = [card for card in hand if suit_of(card) == suit_led]
        if following:
            return following
        is_first_trick = len(hand) == HAND_SIZE
        if is_first_trick:
            return [card for card in hand if card not in POINTS] or hand
        return hand

    def play(self, seat: int, move: str) -> None:
        if self.passing:
            _, *cards = move.split()
            self.pass_cards(seat, cards)
        else:
            self.play_card(seat, move)

    def pass_cards(self, seat: int, cards: list[str]) -> None:
        self.passed[seat] = cards
        self.to_move.remove(seat)
        if not self.to_move:
            self.exchange_cards()

    def exchange_cards(self) -> None:
        for giver, cards in self.passed.items():
            receiver = self.receiver(giver)
            for card in cards:
                self.holder[card] = receiver
            gift = " ".join(map(spelled, cards))
            self.announce(f"{self.names[giver]} gave you {gift}.", to=receiver)
        self.passing = False
        self.trick = {}
        self.to_move = {self.holder["2C"]}

    def play_card(self, seat: int, card: str) -> None:
        self.reveal_move()
        if self.is_lead():
            self.trick = {}
            self.winning_card = card
            if suit_of(card) == "H" and not self.hearts_broken:
                self.lacks[seat] += "CDS"  # Only a hand of all hearts may lead one.
        elif suit_of(card) != suit_of(self.winning_card):
            self.lacks[seat] += suit_of(self.winning_card)
        elif DECK.index(card) > DECK.index(self.winning_card):
            self.winning_card = card

        del self.holder[card]
        self.trick[seat] = card
        if suit_of(card) == "H":
            self.hearts_broken = True

        if len(self.trick) == 4:
            self.take_trick()
        else:
            self.next_turn()

    def taker(self) -> int:
        [taker] = [seat for seat in self.trick if self.trick[seat] == self.winning_card]
        return taker

    def take_trick(self) -> None:
        taker = self.taker()
        points = sum(POINTS.get(card, 0) for card in self.trick.values())
        self.points[taker] += points
        cost = f": +{points} penalty" if points else ""
        self.announce(f"{self.names[taker]} takes the trick{cost}.")
        self.to_move = {taker}
        if not self.holder:
            self.score_deal()

    def score_deal(self) -> None:
        if ALL_POINTS in self.points:
            shooter = self.points.index(ALL_POINTS)
            self.announce(f"{self.names[shooter]} shoots the moon!")
            self.points = [0 if seat == shooter else ALL_POINTS for seat in SEATS]
        for seat, points in enumerate(self.points):
            self.announce(f"{self.names[seat]}'s points in this deal: {points}.")
            self.totals[seat] += points
        if max(self.totals) >= int(self.options["points"]):
            self.finish(scores=self.totals)
        else:
            self.deal()

    # What the players see

    def view(self, seat: int | None) -> list[Prompt | Picture | Row | Seats | Data]:
        prompt = "Play a card."
        pick = None
        if self.passing and seat in self.to_move:
            receiver = shortened(self.names[self.receiver(seat)])
            prompt = f"Pass three cards to {receiver}."
            pick = 3
        hand = self.hand(seat)
        open_trick = [] if self.is_lead() else list(self.trick.values())
        return [
            Prompt(prompt),
            self.picture(seat),
            Row(self.cards_in(hand), label="Your hand", pick=pick, move="pass"),
            Seats(scores=[f"{total} penalty" for total in self.totals]),
            Data(hand=hand, trick=open_trick),
        ]

    def picture(self, viewer: int | None) -> Picture:
        """The table is the same for all, but turned so that the viewer is nearest."""
        places = [PLACES[seat - (viewer or 0)] for seat in SEATS]
        items = [*FELT, *self.trick_on_table(places)]
        for seat, place in enumerate(places):
            name = "You" if seat == viewer else shortened(self.names[seat])
            has_turn = seat in self.to_move and bool(self.holder)
            items += player_at(place, name, self.points[seat], has_turn)
        return Picture(120, 66, items, text=self.table_in_words())

    def trick_on_table(self, places: list["Place"]) -> list[Shape]:
        """A card keeps its key when the trick is taken, so it slides to the taker."""
        if not self.trick:
            return PENALTIES
        if len(self.trick) < 4:
            return [
                card_at(card, places[seat].card, 21, marked=card == self.winning_card)
                for seat, card in self.trick.items()
            ]
        x, y = places[self.taker()].pile
        pile = zip(self.trick.values(), PILE, strict=True)
        return [
            *TAKEN,
            *[card_at(card, (x + dx, y + dy), 13) for card, (dx, dy) in pile],
        ]

    def table_in_words(self) -> str:
        """What terminals and screen readers get in place of the picture."""
        scores = zip(self.names, self.points, self.totals, strict=True)
        points = ", ".join(f"{name} {now} ({total})" for name, now, total in scores)
        text = f"Penalty points in this deal (and in all): {points}"
        if self.trick:
            title = "Last trick" if self.is_lead() else "Trick"
            plays = self.trick.items()
            cards = [f"{self.names[seat]} {spelled(card)}" for seat, card in plays]
            text += f"\n\f{title}: {', '.join(cards)}"
        return text

    def cards_in(self, hand: list[str]) -> list[Piece]:
        """Cards that were passed are marked until their holder first plays."""
        marked = []
        if len(hand) == HAND_SIZE:
            marked = [card for cards in self.passed.values() for card in cards]
        return [face(card, move=card, marked=card in marked) for card in hand]

    # Help for the search

    def on_evaluate(self, seat: int) -> float:
        scores = [self.totals[player] + self.points[player] for player in SEATS]
        odds = [exp(-score / 25) for score in scores]
        return odds[seat] / sum(odds)

    def on_resample(self, seat: int) -> None:
        """Deal again the cards that this seat has not seen."""
        seen = self.hand(seat) + self.passed.get(seat, [])
        cards = [card for card in self.holder if card not in seen]
        holders = sorted(self.holder[card] for card in cards)
        self.random.shuffle(cards)
        self.swap_impossible_cards(cards, holders)
        self.holder.update(zip(cards, holders, strict=True))
        if self.passing:
            for other in sorted(self.passed.keys() - {seat}):
                self.passed[other] = self.random.sample(self.hand(other), 3)

    def swap_impossible_cards(self, cards: list[str], holders: list[int]) -> None:
        """Reorder `cards`, so that no holder gets a suit that it is known to lack."""
        for place, holder in enumerate(holders):
            while (suit := suit_of(cards[place])) in self.lacks[holder]:
                possible_places = [
                    other_place
                    for other_place, other_holder in enumerate(holders)
                    if suit not in self.lacks[other_holder]
                ]
                other = self.random.choice(possible_places)
                cards[place], cards[other] = cards[other], cards[place]


def suit_of(card: str) -> str:
    return card[-1]


def spelled(card: str) -> str:
    return card[:-1] + SUITS[suit_of(card)]


def shortened(name: str) -> str:
    return name if len(name) <= 9 else name[:5] + "…" + name[-2:]


# Drawing. Few things change from one view to the next, so the rest are remembered.

GREEN = "#17694a"
WOOD = "#6b4226"
PALE = "#cfe8dc"
PINK = "#ffc2bd"
GOLD = "#ffd25e"


class Place(NamedTuple):
    """Where a seat's name, points, card and taken trick are drawn."""

    name: Point
    points: Point
    card: Point
    pile: Point


#: Clockwise from the viewer's, which is at the bottom.
PLACES = [
    Place(name=(60, 60), points=(83, 60), card=(60, 44), pile=(60, 46)),
    Place(name=(18, 30), points=(18, 36.5), card=(43, 33), pile=(18, 50)),
    Place(name=(60, 6), points=(83, 6), card=(60, 22), pile=(60, 20)),
    Place(name=(102, 30), points=(102, 36.5), card=(77, 33), pile=(102, 50)),
]
#: The cards of a taken trick lie in an untidy heap.
PILE = [(-9, -1.5), (-3, 1.5), (3, -1.5), (9, 1.5)]


@lru_cache(256)
def face(card: str, *, move: str | None = None, marked: bool = False) -> Piece:
    colour = "red" if suit_of(card) in "DH" else "black"
    return Piece(spelled(card), shape="card", colour=colour, move=move, marked=marked)


@lru_cache(2048)
def card_at(card: str, at: Point, size: float, marked: bool = False) -> Placed:
    return Placed(face(card, marked=marked), at, size=size, key=card)


@lru_cache(1024)
def player_at(place: Place, name: str, points: int, has_turn: bool) -> list[Text]:
    items = [Text(name, place.name, size=5.4, colour=GOLD if has_turn else "white")]
    if points:
        items.append(Text(f"+{points}", place.points, size=5.4, colour=PINK))
    return items


FELT: list[Shape] = [
    Polygon([(1, 1), (119, 1), (119, 65), (1, 65)], fill=GREEN, stroke=WOOD, width=2),
    Text("Lowest", (19, 7), size=5, colour=PALE),
    Text("score wins", (19, 13), size=5, colour=PALE),
]
TAKEN = [Text("Trick taken", (60, 33), size=5, colour=PALE)]
#: This fills the middle of the table until the first card is played.
PENALTIES: list[Shape] = [
    Text("Avoid these", (60, 16), size=5, colour=PINK),
    Placed(Piece("♥", shape="card", colour="red"), (49, 33), size=23),
    Placed(face("QS"), (71, 33), size=23),
    Text("+1", (49, 49), size=5.4, colour=PINK),
    Text("+13", (71, 49), size=5.4, colour=PINK),
]
