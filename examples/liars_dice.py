from twisted_games import Rules

FACES = range(1, 7)


class LiarsDice(Rules):
    """
    Bid on everyone's hidden dice (3x5 means at least three fives), or call liar.

    Whoever turns out to be wrong loses a die. The last player with dice wins.
    """

    name = "liarsdice"
    players = range(2, 7)
    choices = {"dice": ("3", "1", "2", "4", "5")}

    def setup(self) -> None:
        self.counts = [int(self.options["dice"])] * len(self.names)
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
        for seat in self.active:
            dice = " ".join(map(str, self.cups[seat]))
            self.announce(f"{self.names[seat]} had {dice}.")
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

    def view(self, seat: int | None) -> list[dict[str, str | int | list[int]]]:
        bid = ""
        if self.bidder is not None:
            bid = "{}x{} by {}".format(*self.bid, self.names[self.bidder])
        playing = seat is not None and len(self.active) > 1
        return [
            {"your dice": self.cups[seat] if playing else [], "bid": bid},
            {f"{name}'s dice": self.counts[s] for s, name in enumerate(self.names)},
        ]
