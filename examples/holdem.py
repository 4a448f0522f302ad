from collections import Counter
from math import cos, pi, sin
from random import Random
from typing import NamedTuple

from twisted_games import Data, Form, Picture, Piece, Prompt, Row, Rules, Seats, Table
from twisted_games.bot import BotState
from twisted_games.shapes import Circle, Placed, Polygon, Text

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = {"C": "♣", "D": "♦", "S": "♠", "H": "♥"}
#: A card is its rank and its suit, as in "10H". Its value runs from 2 to 14.
VALUES = {rank + suit: value for suit in SUITS for value, rank in enumerate(RANKS, 2)}
DECK = list(VALUES)
ACE = 14

STARTING_CHIPS = 200
FIRST_BIG_BLIND = 4
HANDS_PER_LEVEL = 5


class Holdem(Rules):
    """
    No-limit poker. Win the others' chips with the best five cards, or with a bluff.

    Your hand is the best five of your two cards and the five on the board.

    Everyone starts with 200 chips. The two players after the button post blinds of 2
    and 4, which double every five hands. You bet on your own two cards, again after
    the flop of three cards, and again after the turn and the river, of one card each.

    Check, bet, call, raise or fold. A bet is at least the big blind, and a raise is at
    least as large as the last. You may always go all in for less, but that lets nobody
    raise a second time. From each player, you can win only as much as you put in.

    From best to worst: straight flush, four of a kind, full house, flush, straight,
    three of a kind, two pair, a pair, high card. An ace may be low in a straight.

    You are out when you have no chips, leave, or run out of time. The last player left
    wins, or else whoever has the most chips after the last hand.
    """

    name = "holdem"
    title = "Texas Hold'em"
    players = range(2, 7)
    choices = {"hands": ("20", "5", "10", "50")}

    def setup(self) -> None:
        self.seats = range(len(self.names))
        #: The chips that each seat has not bet.
        self.stacks = [STARTING_CHIPS for _ in self.seats]
        self.hand_number = 0
        self.last_hand: Result | None = None
        self.is_over = False
        # The blinds move on before each hand. From here, seat 0 is the first to speak.
        self.small_blind_seat = (len(self.seats) - 3) % len(self.seats)
        self.big_blind_seat = len(self.seats) - 2
        self.deal()

    def clockwise_after(self, seat: int) -> list[int]:
        """Every seat, beginning on this one's left and ending with itself."""
        return [*self.seats[seat + 1 :], *self.seats[: seat + 1]]

    # The deal

    def deal(self) -> None:
        self.hand_number += 1
        self.move_the_button()
        self.deck = self.shuffled_deck()
        #: The two cards of each seat that has not folded.
        self.holes = {seat: self.draw(2) for seat in self.active}
        self.board: list[str] = []
        #: What each seat has put in during this hand, with its bet in this round.
        self.stakes = [0 for _ in self.seats]
        self.begin_round()
        self.post_blinds()
        self.go_on(after=self.big_blind_seat)

    def shuffled_deck(self) -> list[str]:
        return self.random.sample(DECK, len(DECK))

    def draw(self, count: int) -> list[str]:
        return [self.deck.pop(0) for _ in range(count)]

    def move_the_button(self) -> None:
        """
        The big blind moves to the next player, so nobody misses it or pays it twice.

        The small blind and the button follow it, even to a seat that is now empty. With
        two players, the small blind has the button.
        """
        self.button = self.small_blind_seat
        self.small_blind_seat = self.big_blind_seat
        order = self.clockwise_after(self.big_blind_seat)
        self.big_blind_seat, *others = [seat for seat in order if seat in self.active]
        if len(others) == 1:
            self.small_blind_seat = others[0]
            self.button = others[0]

    @property
    def big_blind(self) -> int:
        level = (self.hand_number - 1) // HANDS_PER_LEVEL
        return FIRST_BIG_BLIND * 2**level

    def post_blinds(self) -> None:
        small_blind = self.big_blind // 2
        blinds = f"{small_blind} and {self.big_blind}"
        self.announce(f"Hand {self.hand_number}. The blinds are {blinds}.")
        self.put_in(self.small_blind_seat, small_blind)
        self.put_in(self.big_blind_seat, self.big_blind)
        self.highest_bet = self.big_blind

    # A round of betting

    def begin_round(self) -> None:
        self.bets = [0 for _ in self.seats]
        self.highest_bet = 0
        self.full_raise = self.big_blind
        self.last_raiser: int | None = None
        #: The highest bet as each seat left it, for those that have had a turn.
        #: A blind is not a turn, so the big blind may raise when others only call.
        self.answered: dict[int, int] = {}

    def put_in(self, seat: int, chips: int) -> None:
        """Bet so many more chips, or all that the seat has."""
        chips = min(chips, self.stacks[seat])
        self.stacks[seat] -= chips
        self.bets[seat] += chips
        self.stakes[seat] += chips

    def rivals(self, seat: int) -> list[int]:
        return [other for other in self.holes if other != seat]

    def all_in_bet(self, seat: int) -> int:
        return self.bets[seat] + self.stacks[seat]

    def most_against(self, seat: int) -> int:
        """The highest bet that any of this seat's rivals could make or call."""
        return max(self.all_in_bet(rival) for rival in self.rivals(seat))

    def to_call(self, seat: int) -> int:
        bet = min(self.highest_bet, self.all_in_bet(seat), self.most_against(seat))
        return max(bet - self.bets[seat], 0)

    def may_raise(self, seat: int) -> bool:
        if min(self.all_in_bet(seat), self.most_against(seat)) <= self.highest_bet:
            return False
        if seat not in self.answered:
            return True
        # Short all-ins reopen the betting only if they add up to a full raise.
        return self.highest_bet - self.answered[seat] >= self.full_raise

    def must_speak(self, seat: int) -> bool:
        if seat not in self.holes:
            return False
        if seat in self.answered:
            return self.to_call(seat) > 0
        return self.to_call(seat) > 0 or self.may_raise(seat)

    def raise_form(self, seat: int) -> Form:
        least = self.highest_bet + self.full_raise
        amounts = range(least, self.all_in_bet(seat) + 1)
        if self.highest_bet:
            return Form("raise to {amount}", amount=amounts)
        return Form("bet {amount}", amount=amounts)

    def legal_moves(self, seat: int) -> list[str | Form]:
        moves: list[str | Form] = ["call", "fold"] if self.to_call(seat) else ["check"]
        if self.may_raise(seat):
            moves += ["all in", self.raise_form(seat)]
        return moves

    def play(self, seat: int, move: str) -> None:
        self.reveal_move()
        if move == "fold":
            del self.holes[seat]
        elif move == "call":
            self.announce(f"{self.names[seat]} pays {self.to_call(seat)} to call.")
            self.put_in(seat, self.to_call(seat))
        elif move == "all in":
            self.announce(f"{self.names[seat]} is all in for {self.all_in_bet(seat)}.")
            self.raise_to(seat, self.all_in_bet(seat))
        elif move != "check":
            self.raise_to(seat, int(move.split()[-1]))
        self.answered[seat] = self.highest_bet
        self.go_on(after=seat)

    def raise_to(self, seat: int, amount: int) -> None:
        self.put_in(seat, amount - self.bets[seat])
        self.full_raise = max(self.full_raise, amount - self.highest_bet)
        self.highest_bet = amount
        self.last_raiser = seat

    def on_leave(self, seat: int) -> None:
        """The hand is folded. Its bets stay in the pot, and its stack leaves play."""
        [speaker] = self.to_move
        self.holes.pop(seat, None)
        self.stacks[seat] = 0
        self.eliminate(seat)
        self.go_on(after=(speaker - 1) % len(self.seats))

    def go_on(self, after: int) -> None:
        """Give the turn to the next seat that has a decision, or else end the round."""
        if len(self.holes) > 1:
            for seat in self.clockwise_after(after):
                if self.must_speak(seat):
                    self.to_move = {seat}
                    return
        self.return_uncalled_bet()
        if len(self.holes) == 1 or len(self.board) == 5:
            self.end_hand()
        else:
            self.deal_to_the_board()

    def return_uncalled_bet(self) -> None:
        *_, second, highest = sorted(self.bets)
        bettor = self.bets.index(highest)
        if bettor in self.holes:
            self.stacks[bettor] += highest - second
            self.stakes[bettor] -= highest - second

    def deal_to_the_board(self) -> None:
        street = {0: "flop", 3: "turn", 4: "river"}[len(self.board)]
        cards = self.draw(3 if street == "flop" else 1)
        self.board += cards
        self.announce(f"The {street}: {spelled(cards)}.")
        self.begin_round()
        self.go_on(after=self.button)

    # The end of a hand

    def end_hand(self) -> None:
        shown = self.showdown() if len(self.holes) > 1 else {}
        winnings: Counter[int] = Counter()
        for number, (chips, claimants) in enumerate(self.pots()):
            pot = "a side pot" if number else "the pot"
            winners = self.best_of(claimants)
            share, odd_chips = divmod(chips, len(winners))
            for place, seat in enumerate(winners):
                prize = share + 1 if place < odd_chips else share
                winnings[seat] += prize
                self.stacks[seat] += prize
                self.announce(f"{self.names[seat]} wins {prize} from {pot}.")
        self.last_hand = Result(self.board, shown, winnings)

        for seat in self.active:
            if not self.stacks[seat]:
                self.announce(f"{self.names[seat]} is out of chips.")
                self.eliminate(seat)
        if len(self.active) == 1 or self.hand_number == int(self.options["hands"]):
            self.end_match()
        else:
            self.deal()

    def strength_of(self, seat: int) -> "Strength":
        return strength(self.holes[seat] + self.board)

    def showdown(self) -> dict[int, list[str]]:
        """
        Return the cards that are shown. If anyone is all in, all of them are.

        Otherwise whoever bet last on the river shows first, or else the first player
        after the button. A hand that is already beaten is mucked: nobody ever sees it.
        """
        is_anyone_all_in = not all(self.stacks[seat] for seat in self.holes)
        order = self.clockwise_after(self.button)
        if self.last_raiser is not None:
            first = order.index(self.last_raiser)
            order = order[first:] + order[:first]

        shown: dict[int, list[str]] = {}
        for seat in [seat for seat in order if seat in self.holes]:
            name = self.names[seat]
            if is_anyone_all_in or seat in self.best_of([*shown, seat]):
                shown[seat] = self.holes[seat]
                kind = self.strength_of(seat).name
                self.announce(f"{name} shows {spelled(shown[seat])}: {kind}.")
            else:
                self.announce(f"{name} mucks.")
        return shown

    def pots(self) -> list[tuple[int, list[int]]]:
        """The main pot and each side pot: its chips, and the seats that may win it."""
        limits = sorted({self.stakes[seat] for seat in self.holes})
        pots = []
        counted = 0
        for limit in limits:
            chips = sum(min(stake, limit) for stake in self.stakes)
            if limit == limits[-1]:  # Someone who has left may have put in even more.
                chips = sum(self.stakes)
            claimants = [seat for seat in self.holes if self.stakes[seat] >= limit]
            pots.append((chips - counted, claimants))
            counted = chips
        return pots

    def best_of(self, seats: list[int]) -> list[int]:
        """The seats that tie for the best hand, in the order that odd chips go in."""
        best = max(map(self.strength_of, seats))
        order = [seat for seat in self.clockwise_after(self.button) if seat in seats]
        return [seat for seat in order if self.strength_of(seat) == best]

    def end_match(self) -> None:
        self.is_over = True
        self.stakes = [0 for _ in self.seats]
        self.begin_round()
        self.finish(scores=self.stacks)

    # What the players see

    def view(
        self, seat: int | None
    ) -> list[Prompt | Picture | Row | Table | Seats | Data]:
        hole = [] if seat is None else self.holes.get(seat, [])
        to_call = 0
        if seat is not None and self.has_turn(seat):
            to_call = self.to_call(seat)
        label = "Your cards"
        if hole and self.board:
            label += f" ({strength(hole + self.board).name})"
        return [
            Prompt(f"{to_call} to call." if to_call else "You may check."),
            self.picture(seat),
            Row([face(card) for card in hole], label=label),
            self.table_of_last_hand(),
            Seats(scores=[f"{stack} chips" for stack in self.stacks]),
            Data(
                hole=hole,
                board=self.board,
                pot=sum(self.stakes),
                to_call=to_call,
                stacks=self.stacks,
                bets=self.bets,
                in_hand=list(self.holes),
                button=self.button,
            ),
        ]

    def has_turn(self, seat: int) -> bool:
        return seat in self.to_move and not self.is_over

    def status(self, seat: int) -> str:
        """A seat's chips, and anything else that there is to say about it."""
        if seat not in self.active:
            return "out"
        if seat not in self.holes and not self.is_over:
            return f"{self.stacks[seat]} folded"
        return str(self.stacks[seat] or "all in")

    def progress(self) -> str:
        return f"Hand {self.hand_number} of {self.options['hands']}"

    def blinds(self) -> str:
        return f"Blinds {self.big_blind // 2}/{self.big_blind}"

    def picture(self, viewer: int | None) -> Picture:
        """The table is the same for all, but turned so that the viewer is nearest."""
        items: list[Shape] = [
            *FELT,
            Text(self.progress(), (18, 3), size=4.2),
            Text(self.blinds(), (102, 3), size=4.2),
        ]
        if not self.is_over:
            pot = f"Pot {sum(self.stakes)}"
            items.append(Text(pot, (60, 30), size=6, colour="white"))
        for card, at in zip(self.board, BOARD_PLACES, strict=False):
            items.append(Placed(face(card), at, size=18))
        places = PLACES[len(self.seats)]
        for seat in self.seats:
            place = places[seat - (viewer or 0)]
            items += self.cards_at(seat, place, is_viewer=seat == viewer)
            items += self.player_at(seat, place, is_viewer=seat == viewer)
        return Picture(120, 85, items, text=self.table_in_words())

    def cards_at(self, seat: int, place: "Place", is_viewer: bool) -> list["Shape"]:
        """Others' cards lie face down, until the showdown that ends the match."""
        pieces = [
            face(card) if is_viewer else BACK for card in self.holes.get(seat, [])
        ]
        if self.is_over and self.last_hand:
            pieces = [face(card) for card in self.last_hand.shown.get(seat, [])]
        x, y = place.cards
        return [
            Placed(piece, (x + offset, y), size=10)
            for piece, offset in zip(pieces, (-3.7, 3.7), strict=False)
        ]

    def player_at(self, seat: int, place: "Place", is_viewer: bool) -> list["Shape"]:
        plate, ink = SLATE, "white"
        if self.has_turn(seat):
            plate, ink = GOLD, "black"
        elif seat not in self.holes:
            ink = DIM
        name = "You" if is_viewer else shortened(self.names[seat])
        x, y = place.plate
        outline = rounded_box(place.plate, 31, 13, radius=3)
        items: list[Shape] = [
            Polygon(outline, fill=plate, stroke=DIM, width=0.3),
            Text(name, (x, y - 2.7), size=4.6, colour=ink),
            Text(self.status(seat), (x, y + 2.9), size=4.6, colour=ink),
        ]
        if self.bets[seat]:
            items += chips_at(place.bet, self.bets[seat])
        if seat == self.button:
            items.append(Circle(place.button, 3.2, fill="white"))
            items.append(Text("D", place.button, size=4.4, colour="black"))
        return items

    def table_in_words(self) -> str:
        """What terminals and screen readers get in place of the picture."""
        lines = [f"{self.progress()}. {self.blinds()}."]
        width = max(map(len, self.names))
        for seat, name in enumerate(self.names):
            arrow = ">" if self.has_turn(seat) else " "
            bet = f"bet {self.bets[seat]}" if self.bets[seat] else ""
            button = "button" if seat == self.button else ""
            line = f"{arrow} {name:{width}}  {self.status(seat):11} {bet:8} {button}"
            lines.append(line.rstrip())
        if self.board:
            lines.append(f"Board: {spelled(self.board)}")
        if not self.is_over:
            lines.append(f"Pot: {sum(self.stakes)}")
        return "\n".join(lines)

    def table_of_last_hand(self) -> Table:
        """The next hand is dealt at once, so this stays in view until that one ends."""
        if self.last_hand is None:
            return Table([])
        board, shown, winnings = self.last_hand
        rows = []
        losers = [seat for seat in shown if seat not in winnings]
        for seat in [*winnings, *losers]:
            cards = "not shown"
            if seat in shown:
                cards = f"{spelled(shown[seat])} {strength(shown[seat] + board).name}"
            rows.append([self.names[seat], cards, str(winnings[seat] or "")])
        return Table(rows, header=["Last hand", spelled(board), "Won"])

    # The bots

    def on_shortlist(self, seat: int) -> list[str]:
        """The easy bot makes small raises, and needs a pair to call a large one."""
        to_call = self.to_call(seat)
        if to_call > 3 * self.big_blind:
            return ["call" if self.strength_of(seat).kind > HIGH_CARD else "fold"]
        moves = ["call" if to_call else "check"]
        least = self.highest_bet + self.full_raise
        can_afford = least <= self.all_in_bet(seat) // 2
        if self.may_raise(seat) and can_afford and self.random.random() < 0.4:
            moves.append(self.raise_form(seat).fill({"amount": least}))
        return moves

    @staticmethod
    def bot(state: BotState, random: Random) -> str:
        """Raise a good hand, bluff now and then, and call if the pot is worth it."""
        pot = state.data["pot"]
        to_call = state.data["to_call"]
        rivals = len(state.data["in_hand"]) - 1
        price = to_call / (pot + to_call)
        chance = share_of_pot(state.data["hole"], state.data["board"], rivals, random)
        # Whoever has made a large bet probably has better cards than a random deal.
        chance **= 1 + price

        # The more of its stack is at risk, the better a hand must be to raise.
        risk = to_call / state.data["stacks"][state.seat]
        is_strong = chance > 1 / (rivals + 1) + 0.15 + risk / 2
        is_bluff = not to_call and random.random() < 0.1
        if state.forms and (is_strong or is_bluff):
            [form] = state.forms
            amounts = form["fields"]["amount"]
            amount = amounts["least"] + int(pot * random.uniform(0.2, 0.7))
            return str(form["form"]).format(amount=min(amount, amounts["most"]))
        if is_strong and "all in" in state.moves:
            return "all in"
        if not to_call:
            return "check"
        return "call" if chance > price else "fold"


class Result(NamedTuple):
    """All that everyone knows about how a hand ended."""

    board: list[str]
    shown: dict[int, list[str]]
    winnings: Counter[int]


def share_of_pot(
    hole: list[str], board: list[str], rivals: int, random: Random, deals: int = 150
) -> float:
    """Estimate how much of the pot these cards win, by dealing the rest at random."""
    unseen = [card for card in DECK if card not in hole + board]
    won = 0.0
    for _ in range(deals):
        cards = random.sample(unseen, 2 * rivals + 5 - len(board))
        holes = [hole] + [[cards.pop(), cards.pop()] for _ in range(rivals)]
        strengths = [strength(two + board + cards) for two in holes]
        if strengths[0] == max(strengths):
            won += 1 / strengths.count(strengths[0])
    return won / deals


# The ranking of hands

KINDS = [
    "high card",
    "a pair",
    "two pair",
    "three of a kind",
    "a straight",
    "a flush",
    "a full house",
    "four of a kind",
    "a straight flush",
]
HIGH_CARD, PAIR, TWO_PAIR, THREE, STRAIGHT, FLUSH, FULL_HOUSE, FOUR, STRAIGHT_FLUSH = (
    range(len(KINDS))
)
#: The kinds of hand that are made of equal cards, and the sizes of their groups.
GROUPS = {
    FOUR: (4, 1),
    FULL_HOUSE: (3, 2),
    THREE: (3, 1, 1),
    TWO_PAIR: (2, 2, 1),
    PAIR: (2, 1, 1, 1),
    HIGH_CARD: (1, 1, 1, 1, 1),
}


class Strength(NamedTuple):
    """The better of two hands has the greater strength."""

    kind: int
    #: The values that decide between hands of this kind, the most important first.
    values: list[int]

    @property
    def name(self) -> str:
        return KINDS[self.kind]


def strength(cards: list[str]) -> Strength:
    """The strength of the best five of up to seven cards."""
    values = sorted([VALUES[card] for card in cards], reverse=True)
    hands = [best_groups(values)]
    if top := top_of_straight(values):
        hands.append(Strength(STRAIGHT, [top]))
    for suit in SUITS:
        suited = [VALUES[card] for card in cards if suit_of(card) == suit]
        if len(suited) >= 5:
            hands.append(Strength(FLUSH, sorted(suited, reverse=True)[:5]))
            if top := top_of_straight(suited):
                hands.append(Strength(STRAIGHT_FLUSH, [top]))
    return max(hands)


def best_groups(values: list[int]) -> Strength:
    """The best hand of equal cards and kickers, given values from high to low."""
    counts = Counter(values)
    largest, second, *_ = [*sorted(counts.values(), reverse=True), 1]
    kind = max(
        kind
        for kind, sizes in GROUPS.items()
        if largest >= sizes[0] and second >= sizes[1]
    )
    chosen: list[int] = []
    for size in GROUPS[kind]:
        unused = [value for value in counts if value not in chosen]
        chosen += [value for value in unused if counts[value] >= size][:1]
    return Strength(kind, chosen)


def top_of_straight(values: list[int]) -> int | None:
    """The highest card of the best straight. In A 2 3 4 5, that is the five."""
    held = {*values, 1} if ACE in values else {*values}
    tops = [top for top in held if held.issuperset(range(top - 4, top))]
    return max(tops, default=None)


# Drawing

Point = tuple[float, float]
Shape = Circle | Placed | Polygon | Text

GREEN = "#17694a"
DARK_GREEN = "#12573d"
WOOD = "#6b4226"
SLATE = "#222b36"
DIM = "#9aa5b1"
GOLD = "#ffd25e"
RED = "#b3261e"
BACK = Piece(shape="back")


class Place(NamedTuple):
    """Where the things that belong to one seat are drawn."""

    plate: Point
    cards: Point
    bet: Point
    button: Point


BOTTOM = Place(plate=(60, 78), cards=(60, 66), bet=(46, 66), button=(72, 66))
LOWER_LEFT = Place(plate=(16, 70), cards=(16, 58), bet=(32, 58.5), button=(36, 70))
UPPER_LEFT = Place(plate=(16, 15), cards=(16, 27), bet=(32, 27), button=(36, 17))
TOP = Place(plate=(60, 7), cards=(60, 19), bet=(74, 19), button=(48, 19))
UPPER_RIGHT = Place(plate=(104, 15), cards=(104, 27), bet=(88, 27), button=(84, 15))
LOWER_RIGHT = Place(plate=(104, 70), cards=(104, 58), bet=(88, 58.5), button=(84, 70))
#: For each number of players, their places, clockwise from the viewer's.
PLACES = {
    2: [BOTTOM, TOP],
    3: [BOTTOM, UPPER_LEFT, UPPER_RIGHT],
    4: [BOTTOM, UPPER_LEFT, TOP, UPPER_RIGHT],
    5: [BOTTOM, LOWER_LEFT, UPPER_LEFT, UPPER_RIGHT, LOWER_RIGHT],
    6: [BOTTOM, LOWER_LEFT, UPPER_LEFT, TOP, UPPER_RIGHT, LOWER_RIGHT],
}
BOARD_PLACES = [(31 + 14.5 * number, 44) for number in range(5)]


def rounded_box(at: Point, width: float, height: float, radius: float) -> list[Point]:
    """The outline of a box around `at`, with a quarter of a circle at each corner."""
    steps = 3 + int(radius / 3)
    points = []
    for quarter, (right, down) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        x = at[0] + right * (width / 2 - radius)
        y = at[1] + down * (height / 2 - radius)
        for step in range(steps + 1):
            angle = (quarter + step / steps) * pi / 2
            points.append((x + radius * cos(angle), y + radius * sin(angle)))
    return points


#: The empty table never changes, so it is made once.
FELT = [
    Polygon(rounded_box((60, 43), 114, 70, 33), fill=GREEN, stroke=WOOD, width=3.5),
    *[
        Polygon(rounded_box(at, 12.6, 17.6, 1.2), fill=DARK_GREEN)
        for at in BOARD_PLACES
    ],
]


def chips_at(at: Point, amount: int) -> list[Shape]:
    width = 4.5 + 2.8 * len(str(amount))
    return [
        Polygon(rounded_box(at, width, 7, 3.5), fill=RED, stroke="white", width=0.5),
        Text(amount, at, size=4.4, colour="white"),
    ]


def shortened(name: str) -> str:
    return name if len(name) <= 9 else name[:5] + "…" + name[-3:]


def suit_of(card: str) -> str:
    return card[-1]


def spelled(cards: list[str]) -> str:
    return " ".join(card[:-1] + SUITS[suit_of(card)] for card in cards)


def face(card: str) -> Piece:
    colour = "red" if suit_of(card) in "DH" else "black"
    return Piece(spelled([card]), shape="card", colour=colour)
