from twisted_games import Piece, Prompt, Row, Rules, Seats, Table

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class RockPaperScissors(Rules):
    """Both choose at once. The first to win enough rounds wins."""

    name = "rps"
    title = "Rock, Paper, Scissors"
    choices = {"wins": ("2", "1", "3")}

    def setup(self) -> None:
        self.wins = [0, 0]
        self.last_round = {0: "", 1: ""}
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
        self.last_round = self.hands
        first, second = self.hands[0], self.hands[1]
        if first == second:
            self.announce(f"Both show {first}: nobody takes the round.")
        elif BEATS[first] == second:
            self.take_round(0)
        else:
            self.take_round(1)
        self.new_round()

    def take_round(self, seat: int) -> None:
        hand = self.hands[seat]
        winner = self.names[seat]
        self.announce(f"{winner} takes the round: {hand} beats {BEATS[hand]}.")
        self.wins[seat] += 1
        if self.wins[seat] == int(self.options["wins"]):
            self.finish(scores=self.wins)

    def view(self, seat: int | None) -> list[Prompt | Row | Seats | Table]:
        rows = [
            [name, self.last_round[player], self.wins[player]]
            for player, name in enumerate(self.names)
        ]
        hands = []
        if seat is not None:
            chosen = self.hands.get(seat)
            hands = [Piece(hand, move=hand, marked=hand == chosen) for hand in BEATS]
        return [
            Prompt("Choose your hand."),
            Table(rows, header=["", "Last round", "Wins"]),
            Row(hands),
            Seats(scores=[f"{n} of {self.options['wins']} wins" for n in self.wins]),
        ]
