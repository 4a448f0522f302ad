"""Small games for the tests."""

from twisted_games import Illegal, Rules


class Nim(Rules):
    """Take one to three stones."""

    name = "nim"
    players = range(2, 5)
    choices = {"stones": ("21", "5")}
    perfect_information = True

    def setup(self):
        self.stones = int(self.options["stones"])

    def legal_moves(self, seat):
        return [str(n) for n in (1, 2, 3) if n <= self.stones]

    def play(self, seat, move):
        self.stones -= int(move)
        if self.stones:
            self.next_turn()
        else:
            self.finish(winners=[seat])

    def view(self, seat):
        return {"stones": self.stones}


class Auction(Rules):
    """Everyone bids at once, in secret, for a prize that each values differently."""

    name = "auction"
    players = range(2, 4)

    def setup(self):
        self.worth = [self.random.randint(100, 999) for _ in self.names]
        self.bids = {}
        self.to_move = set(self.active)
        for seat, worth in enumerate(self.worth):
            self.announce(f"It is worth {worth} to you.", to=seat)

    def parse(self, seat, text):
        if not (text.isascii() and text.isdigit()):
            raise Illegal("Bid a number.", code="not_a_number")
        return str(int(text))

    def play(self, seat, move):
        self.bids[seat] = int(move)
        self.to_move.remove(seat)
        self.close_if_done()

    def on_leave(self, seat):
        self.eliminate(seat)
        self.bids.pop(seat, None)
        self.close_if_done()

    def close_if_done(self):
        if not self.to_move:
            best = max(self.bids.values(), default=0)
            self.finish(seat for seat, bid in self.bids.items() if bid == best)

    def view(self, seat):
        return [{"bids": len(self.bids)}, "" if seat is None else str(self.worth[seat])]


class Race(Rules):
    """Roll or creep to 20."""

    name = "race"
    perfect_information = True

    def setup(self):
        self.places = [0, 0]

    def legal_moves(self, seat):
        return ["roll", "creep"]

    def play(self, seat, move):
        self.places[seat] += self.random.randint(1, 6) if move == "roll" else 1
        self.next_turn()
        if self.places[seat] >= 20:
            self.finish([seat])

    def view(self, seat):
        return {"places": self.places}
