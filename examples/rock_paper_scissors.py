from twisted_games import Rules

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class RockPaperScissors(Rules):
    """Both choose at once. The first to win enough rounds wins."""

    name = "rps"
    choices = {"wins": ("2", "1", "3")}

    def setup(self) -> None:
        self.wins = [0, 0]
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
        for seat in 0, 1:
            self.announce(f"{self.names[seat]} shows {self.hands[seat]}.")
            if BEATS[self.hands[seat]] == self.hands[1 - seat]:
                self.wins[seat] += 1
            if self.wins[seat] == int(self.options["wins"]):
                self.finish(winners=[seat])
        self.new_round()

    def view(self, seat: int | None) -> list[dict[str, str | int]]:
        return [
            {f"{name}'s wins": self.wins[s] for s, name in enumerate(self.names)},
            {"your hand": "" if seat is None else self.hands.get(seat, "")},
        ]
