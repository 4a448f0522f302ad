"""Small games whose moves are forms."""

from twisted_games import Form, Illegal, Picture, Rules
from twisted_games.shapes import Circle

BILLION = 10**9


class Highest(Rules):
    """Each bids once, and the higher bid wins. A tie goes to the later one."""

    name = "highest"
    perfect_information = True

    def setup(self):
        self.bids = []

    def legal_moves(self, seat):
        return [Form("bid {amount}", amount=range(BILLION + 1))]

    def play(self, seat, move):
        self.bids.append(int(move.removeprefix("bid ")))
        self.next_turn()
        if len(self.bids) == 2:
            self.finish([int(self.bids[1] >= self.bids[0])])

    def view(self, seat):
        return f"Bids: {self.bids}"


class Fussy(Highest):
    """Its `parse` takes only one bid in seven, and `play` needs what that returns."""

    name = "fussy"

    def parse(self, seat, text):
        amount = int(super().parse(seat, text).removeprefix("bid "))
        if amount % 7 != 3:
            raise Illegal("Not that one.", code="fussy")
        return f"#{amount}"

    def play(self, seat, move):
        assert move.startswith("#") and int(move[1:]) % 7 == 3
        super().play(seat, move[1:])


class Talker(Rules):
    """Its forms begin like commands, and its picture moves while its text stays."""

    name = "talker"
    perfect_information = True

    def setup(self):
        self.played = []

    def legal_moves(self, seat):
        return [
            "fold",
            Form("raise {amount}", amount=range(20, 981, 10)),
            Form("say {word}", word=str),
            Form("play {card}", card=range(1, 4)),
            Form("join {side}", side=["x", "y"]),
            Form("{anything}", anything=str),
        ]

    def play(self, seat, move):
        self.played.append(move)
        if move == "fold":
            self.finish([])

    def view(self, seat):
        items = [Circle((len(self.played), 1), 1)]
        return Picture(9, 9, items, text="A road\n  to a town")
