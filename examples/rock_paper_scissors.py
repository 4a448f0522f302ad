from functools import lru_cache

from twisted_games import Picture, Piece, Prompt, Rules, Seats
from twisted_games.shapes import Placed, Polygon, Text

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}

#: The last round is shown at the top, and the three hands to choose from below it.
STAGE = [
    Polygon([(0, 0), (120, 0), (120, 100), (0, 100)], fill="#2b2f55"),
    Polygon([(0, 56), (120, 56), (120, 100), (0, 100)], fill="#3d4275"),
]
COLUMNS = {"rock": 22, "paper": 60, "scissors": 98}
UNKNOWN = Piece("?", colour="grey")


class RockPaperScissors(Rules, images="rps_hands"):
    """
    Choose in secret, and show at once. Be the first to win enough rounds.

    Rock beats scissors, scissors beat paper, and paper beats rock.
    """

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

    # What the players see

    def view(self, seat: int | None) -> list[Prompt | Picture | Seats]:
        needed = self.options["wins"]
        goal = "One round decides" if needed == "1" else f"First to {needed} wins"
        chosen = None if seat is None else self.hands.get(seat)
        items = [
            *STAGE,
            *self.last_hands(seat),
            Text(goal, (60, 8), size=7, colour="yellow"),
            *choices(chosen),
        ]
        return [
            Prompt("Choose your hand."),
            Picture(120, 100, items, text=f"{goal}. {self.score_in_words()}"),
            Seats(scores=[f"{wins} of {needed} wins" for wins in self.wins]),
        ]

    def last_hands(self, viewer: int | None) -> list[Placed | Text]:
        """The viewer's own is on the left."""
        caption = "just played" if self.last_round[0] else "against"
        items: list[Placed | Text] = [Text(caption, (60, 29), size=5.5, colour="grey")]
        for seat, x in enumerate((98, 22) if viewer == 1 else (22, 98)):
            name = "You" if seat == viewer else self.names[seat]
            items += shown_hand(self.last_round[seat], name, x)
        return items

    def score_in_words(self) -> str:
        first, second = self.names
        text = f"{first} has {self.wins[0]}, and {second} has {self.wins[1]}."
        if self.last_round[0]:
            text += f"\nLast round: {self.last_round[0]} against {self.last_round[1]}."
        return text


# Few things change from one view to the next, so these drawings are remembered.


@lru_cache
def shown_hand(hand: str, name: str, x: float) -> list[Placed | Text]:
    piece = Piece(hand, image=f"{hand}.svg") if hand else UNKNOWN
    if len(name) > 10:
        name = name[:9] + "…"
    return [
        Placed(piece, (x, 29), size=24),
        Text(name, (x, 48), size=6, colour="white"),
    ]


@lru_cache
def choices(chosen: str | None) -> list[Placed | Text]:
    items: list[Placed | Text] = []
    for hand, x in COLUMNS.items():
        piece = Piece(hand, image=f"{hand}.svg", move=hand, marked=hand == chosen)
        items.append(Placed(piece, (x, 74), size=29, label=hand))
        items.append(Text(hand, (x, 94), size=6, colour="white"))
    return items
