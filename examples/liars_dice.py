from functools import lru_cache
from random import Random

from twisted_games import Data, Form, Picture, Piece, Prompt, Row, Rules, Seats, Table
from twisted_games.bot import BotState
from twisted_games.shapes import Placed, Polygon, Text

FACES = range(1, 7)
FACE_NAMES = {1: "one", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}

Shape = Placed | Polygon | Text


class LiarsDice(Rules):
    """
    Bluff about everyone's hidden dice, and call others' bluffs. Keep a die to win.

    You see only your own dice. The bid 3x5 says that there are at least three fives
    under all the cups together. Each bid must be higher than the last: more dice, or
    as many of a higher face.

    If you doubt the last bid, call liar. The cups are then lifted, and whoever turns
    out to be wrong loses a die. The last player with dice wins.
    """

    name = "liarsdice"
    title = "Liar's Dice"
    players = range(2, 7)
    choices = {"dice": ("3", "1", "2", "4", "5")}

    def setup(self) -> None:
        #: How many dice each seat has left.
        self.counts = [int(self.options["dice"])] * len(self.names)
        #: The dice that were shown at the last call, by seat.
        self.lifted: dict[int, list[Piece]] = {}
        self.roll()

    def roll(self) -> None:
        self.cups = [sorted(self.random.choices(FACES, k=n)) for n in self.counts]
        #: A number of dice and a face. The higher of two bids is the greater tuple.
        self.bid = (0, 0)
        self.bidder: int | None = None

    def legal_moves(self, seat: int) -> list[str | Form]:
        """The few bids of a higher face are listed. A bid of more dice is a form."""
        last_number, last_face = self.bid
        number = max(last_number, 1)
        higher_face = [spelled((number, face)) for face in FACES if face > last_face]
        more_dice = Form(
            "{dice}x{face}",
            dice=range(number + 1, sum(self.counts) + 1),
            face=[str(face) for face in FACES],
        )
        if self.bidder is None:
            return [*higher_face, more_dice]
        return ["liar", *higher_face, more_dice]

    def play(self, seat: int, move: str) -> None:
        if move == "liar" and self.bidder is not None:
            self.lift_the_cups(seat, self.bidder)
        else:
            self.bid = bid_of(move)
            self.bidder = seat
            self.announce(
                f"{self.names[seat]} bids {move}: at least {in_words(self.bid)}."
            )
            self.next_turn()

    def lift_the_cups(self, caller: int, bidder: int) -> None:
        number, face = self.bid
        found = sum(cup.count(face) for cup in self.cups)
        loser = caller if found >= number else bidder
        self.announce(f"{self.names[caller]} calls liar on {in_words(self.bid)}.")
        self.lifted = {
            seat: [Piece(n, shape="die", marked=n == face) for n in self.cups[seat]]
            for seat in self.active
        }
        truth = in_words((found, face))
        self.announce(f"The cups hold {truth}: {self.names[loser]} loses a die.")
        self.lose(loser, 1)

    def on_leave(self, seat: int) -> None:
        self.lose(seat, self.counts[seat])

    def lose(self, seat: int, dice: int) -> None:
        """End the round. The loser opens the next one, if they still can."""
        self.counts[seat] -= dice
        if self.counts[seat] == 0:
            self.eliminate(seat)
        if len(self.active) == 1:
            self.finish(winners=self.active)
        from_loser_on = [other for other in self.active if other >= seat]
        opener = min(from_loser_on or self.active)
        self.to_move = {opener}
        self.roll()

    # What the players see

    def view(
        self, seat: int | None
    ) -> list[Prompt | Picture | Row | Table | Seats | Data]:
        is_over = len(self.active) == 1
        cup = [] if seat is None or is_over else self.cups[seat]
        has_bid = self.bidder is not None
        items = [FELT, *self.cups_on_table(seat)]
        if not is_over:
            items += self.bid_on_table()
        if cup:
            items += choices(self.bid, sum(self.counts))
        lifted = [[self.names[other], *dice] for other, dice in self.lifted.items()]
        return [
            Prompt("Bid higher, or call liar." if has_bid else "Open the bidding."),
            Picture(120, 80 if cup else 48, items, text=self.table_in_words()),
            Table(lifted, header=["Last round"]),
            Row([Piece(face, shape="die") for face in cup], label="Your dice"),
            Seats(scores=map(dice_in_words, self.counts)),
            Data(cup=cup, bid=self.bid, dice=sum(self.counts)),
        ]

    def cups_on_table(self, viewer: int | None) -> list[Shape]:
        width = 116 / len(self.active)
        items: list[Shape] = []
        for place, seat in enumerate(self.active):
            name = "You" if seat == viewer else self.names[seat]
            items += cup_at(2 + (place + 0.5) * width, width, name, self.counts[seat])
        return items

    def bid_on_table(self) -> list[Shape]:
        among = f"Among all {sum(self.counts)} dice"
        if self.bidder is None:
            question = "how many show the same face?"
            return [caption(f"{among},", 60, 33), caption(question, 60, 40)]
        number, face = self.bid
        name = shortened(self.names[self.bidder], 8)
        return [
            caption(f"{among}, says {name},", 60, 31),
            Text(f"at least {number} ×", (51, 41), size=7.5, colour=GOLD),
            Placed(Piece(face, shape="die"), (85, 41), size=11),
        ]

    def table_in_words(self) -> str:
        """What terminals and screen readers get in place of the picture."""
        cups = zip(self.names, self.counts, strict=True)
        text = ", ".join(f"{name} has {dice_in_words(count)}" for name, count in cups)
        if self.bidder is None:
            return f"{text}.\n\fNo bid yet. 2x5 would mean at least 2 fives in all."
        bidder = self.names[self.bidder]
        return (
            f"{text}.\n\fThe bid is {bidder}'s: at least {in_words(self.bid)} in all."
        )

    @staticmethod
    def bot(state: BotState, random: Random) -> str:
        """Make the safest bid, unless the last one is further from what is likely."""
        cup = state.data["cup"]
        unseen = state.data["dice"] - len(cup)

        def excess(number: int, face: int) -> float:
            """How many more dice a bid needs than there are likely to be."""
            return number - cup.count(face) - unseen / 6

        last_bid = tuple(state.data["bid"])
        numbers = range(1, state.data["dice"] + 1)
        bids = [(number, face) for number in numbers for face in FACES]
        risks = {spelled(bid): excess(*bid) for bid in bids if bid > last_bid}
        if "liar" in state.moves:
            risks["liar"] = 1.5 - excess(*last_bid)
        # A little noise makes its bids harder to read.
        return min(risks, key=lambda move: risks[move] + random.random())


def spelled(bid: tuple[int, int]) -> str:
    number, face = bid
    return f"{number}x{face}"


def bid_of(move: str) -> tuple[int, int]:
    number, face = move.split("x")
    return int(number), int(face)


def in_words(bid: tuple[int, int]) -> str:
    """For example "1 six" or "2 sixes"."""
    number, face = bid
    plural = "es" if face == 6 else "s"
    return f"{number} {FACE_NAMES[face]}{'' if number == 1 else plural}"


def dice_in_words(count: int) -> str:
    return "1 die" if count == 1 else f"{count} dice"


# Drawing. Few things change from one view to the next, so the rest are remembered.

GOLD = "#ffd25e"
FELT = Polygon([(0, 0), (120, 0), (120, 48), (0, 48)], fill="#17694a")
TRAY = Polygon([(0, 48), (120, 48), (120, 80), (0, 80)], fill="#0f4a34")
LIAR = [
    Polygon([(95, 62), (118, 62), (118, 77), (95, 77)], fill="orange", move="liar"),
    Text("Liar!", (106.5, 69.5), size=6.5, colour="black"),
]


@lru_cache(1024)
def caption(text: str, x: float, y: float) -> Text:
    return Text(text, (x, y), size=5, colour="white")


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 2] + "…" + name[-1]


@lru_cache(1024)
def cup_at(x: float, width: float, name: str, dice: int) -> list[Shape]:
    outline = [(x - 6.5, 3), (x + 6.5, 3), (x + 9, 19), (x - 9, 19)]
    return [
        Polygon(outline, fill="#7a3b1d", stroke="#3d1d0e", width=0.8),
        caption(str(dice), x, 8),
        caption("die" if dice == 1 else "dice", x, 14),
        Text(shortened(name, int(width / 3.3)), (x, 23), size=4.6, colour="white"),
    ]


@lru_cache(1024)
def choices(last_bid: tuple[int, int], most: int) -> list[Shape]:
    """The lowest bid that is left for each face. A higher one takes the form."""
    last_number, last_face = last_bid
    left = 9 if last_number else 22.5
    items: list[Shape] = [
        TRAY,
        Text("Your bid", (left + 37.5, 52.5), size=5, colour=GOLD),
    ]
    if last_number:
        items += LIAR
    for face in FACES:
        number = max(last_number, 1) if face > last_face else last_number + 1
        if number <= most:
            x = left + (face - 1) * 15
            bid = (number, face)
            die = Piece(face, shape="die", move=spelled(bid), label=in_words(bid))
            items += [caption(f"{number} ×", x, 59), Placed(die, (x, 70.5), size=12.5)]
    return items
