from random import Random

from twisted_games import Data, Piece, Prompt, Row, Rules, Table
from twisted_games.bot import BotState

FACES = range(1, 7)
LIAR = Piece("Liar!", colour="orange", move="liar")


class LiarsDice(Rules, title="Liar's Dice"):
    """
    Bid on everyone's hidden dice (3x5 means at least three fives), or call liar.

    Each bid must be higher than the last: more dice, or as many of a higher face.
    After a call the cups are lifted, and whoever turns out to be wrong loses a
    die. The last player with dice wins.
    """

    name = "liarsdice"
    players = range(2, 7)
    choices = {"dice": ("3", "1", "2", "4", "5")}

    def setup(self) -> None:
        self.counts = [int(self.options["dice"])] * len(self.names)
        self.lifted: dict[int, list[Piece]] = {}
        self.roll()

    def roll(self) -> None:
        self.cups = [sorted(self.random.choices(FACES, k=n)) for n in self.counts]
        self.bid = (0, 0)
        self.bidder: int | None = None

    def legal_moves(self, seat: int) -> list[str]:
        bids = [(n + 1, face) for n in range(sum(self.counts)) for face in FACES]
        higher = [f"{n}x{face}" for n, face in bids if (n, face) > self.bid]
        return higher if self.bidder is None else ["liar", *higher]

    def play(self, seat: int, move: str) -> None:
        if move == "liar" and self.bidder is not None:
            self.lift_the_cups(seat, self.bidder)
        else:
            number, face = move.split("x")
            self.bid, self.bidder = (int(number), int(face)), seat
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
        if not self.counts[seat]:
            self.eliminate(seat)
        if len(self.active) == 1:
            self.finish(winners=self.active)
        self.to_move = {next((s for s in self.active if s >= seat), self.active[0])}
        self.roll()

    def view(self, seat: int | None) -> list[Prompt | Row | Table | Data]:
        cup = self.cups[seat] if seat is not None and len(self.active) > 1 else []
        bids = {self.bidder: "{}x{}".format(*self.bid)}
        table = [
            [name, self.counts[s], bids.get(s, ""), *self.lifted.get(s, [])]
            for s, name in enumerate(self.names)
        ]
        return [
            Prompt(
                "Open the bidding." if self.bidder is None else "Bid, or call liar."
            ),
            Table(
                table, header=["", "Dice", "Bid", *["Last round"] * bool(self.lifted)]
            ),
            Row([Piece(n, shape="die") for n in cup], label="Your dice"),
            Row([LIAR] if cup and self.bidder is not None else []),
            Data(cup=cup, bid=self.bid, dice=sum(self.counts)),
        ]

    @staticmethod
    def bot(state: BotState, random: Random) -> str:
        """Make the safest bid, unless the last one is further from what is likely."""
        cup, unseen = state.data["cup"], state.data["dice"] - len(state.data["cup"])

        def excess(number: int, face: int) -> float:
            return number - cup.count(face) - unseen / 6

        risks = {m: excess(*map(int, m.split("x"))) for m in state.moves if m != "liar"}
        if "liar" in state.moves:
            risks["liar"] = 1.5 - excess(*state.data["bid"])
        return min(risks, key=lambda move: risks[move] + random.random())
