from twisted_games import Piece, Prompt, Row, Rules, Table

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class RockPaperScissors(Rules, title="Rock, Paper, Scissors"):
    """Both choose at once. The first to win enough rounds wins."""

    name = "rps"
    choices = {"wins": ("2", "1", "3")}

    def setup(self) -> None:
        self.wins = [0, 0]
        self.shown = {0: "", 1: ""}
        self.new_round()

    def new_round(self) -> None:
        self.hands: dict[int, str] = {}
        self.to_move = {0, 1}

    def legal_moves(self, seat: int) -> list[str]:
        return list(BEATS)

    def play(self, seat: int, move: str) -> None:
        self.hands[seat] = move
        self.to_move.remove(seat)
        if not self.to_move:
            self.show_hands()

    def show_hands(self) -> None:
        self.shown = self.hands
        for seat in 0, 1:
            mine, theirs = self.hands[seat], self.hands[1 - seat]
            if BEATS[mine] == theirs:
                self.wins[seat] += 1
                self.announce(
                    f"{self.names[seat]} takes the round: {mine} beats {theirs}."
                )
        if self.hands[0] == self.hands[1]:
            self.announce(f"Both show {self.hands[0]}: nobody takes the round.")
        if max(self.wins) == int(self.options["wins"]):
            self.finish(scores=self.wins)
        self.new_round()

    def view(self, seat: int | None) -> list[Prompt | Row | Table]:
        table = [(self.names[s], self.shown[s], self.wins[s]) for s in (0, 1)]
        chosen = None if seat is None else self.hands.get(seat)
        hands = [Piece(hand, move=hand, marked=hand == chosen) for hand in BEATS]
        return [
            Prompt("Choose your hand."),
            Table(table, header=["", "Last round", "Wins"]),
            Row([] if seat is None else hands),
        ]
