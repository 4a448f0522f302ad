"""Games whose matches, views or states are as large as a load needs."""

from twisted_games import Rules


class Endless(Rules):
    """Say on."""

    name = "endless"
    players = range(1, 3)
    choices = {"view": ("10", "100000", "1100000")}

    def setup(self):
        self.count = 0

    def legal_moves(self, seat):
        return ["on", "and on"]

    def play(self, seat, move):
        self.count += 1
        self.next_turn()

    def view(self, seat):
        return [{"count": self.count}, "x" * int(self.options["view"])]


class Heavy(Endless):
    """A copy of it takes half a second."""

    name = "heavy"
    perfect_information = True

    def setup(self):
        super().setup()
        self.ballast = [[number] for number in range(300_000)]


class Timed(Endless):
    """It has a timer from the move that says so."""

    name = "timed"

    def play(self, seat, move):
        super().play(seat, move)
        if move == "and on":
            self.on_timeout(seat)

    def on_timeout(self, seat):
        self.set_timer(1)
