from random import Random

from twisted_games import Data, Form, Piece, Prompt, Row, Rules, Seats, Table
from twisted_games.bot import BotState

FACES = range(1, 7)
LIAR = Piece("Liar!", colour="orange", move="liar")


class LiarsDice(Rules):
    """
    Bid on everyone's hidden dice (3x5 means at least three fives), or call liar.

    Each bid must be higher than the last: more dice, or as many of a higher face.
    After a call the cups are lifted, and whoever turns out to be wrong loses a
    die. The last player with dice wins.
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
            self.announce(f"{self.names[seat]} bids {move}.")
            self.next_turn()

    def lift_the_cups(self, caller: int, bidder: int) -> None:
        number, face = self.bid
        found = sum(cup.count(face) for cup in self.cups)
        loser = caller if found >= number else bidder
        self.announce(f"{self.names[caller]} calls liar on {number}x{face}.")
        self.lifted = {
            seat: [Piece(n, shape="die", marked=n == face) for n in self.cups[seat]]
            for seat in self.active
        }
        self.announce(f"That makes {found}x{face}: {self.names[loser]} loses a die.")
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

    def view(self, seat: int | None) -> list[Prompt | Row | Seats | Table | Data]:
        is_over = len(self.active) == 1
        cup = [] if seat is None or is_over else self.cups[seat]
        has_bid = self.bidder is not None
        return [
            Prompt("Bid, or call liar." if has_bid else "Open the bidding."),
            self.table(),
            Row([Piece(face, shape="die") for face in cup], label="Your dice"),
            Row([LIAR] if cup and has_bid else []),
            Seats(scores=["1 die" if n == 1 else f"{n} dice" for n in self.counts]),
            Data(cup=cup, bid=self.bid, dice=sum(self.counts)),
        ]

    def table(self) -> Table:
        header = ["", "Dice", "Bid"]
        if self.lifted:
            header.append("Last round")
        rows = []
        for seat, name in enumerate(self.names):
            bid = spelled(self.bid) if seat == self.bidder else ""
            rows.append([name, self.counts[seat], bid, *self.lifted.get(seat, [])])
        return Table(rows, header=header)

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
