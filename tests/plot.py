"""A game's file, for tests of who hears chat."""

#: Seats 0 and 1 talk in secret, and seat 2 not at all, until seat 0 has moved.
PLOT = """
from twisted_games import Illegal, Rules
class Plot(Rules):
    name = "plot"
    players = 3
    def setup(self): self.night = True
    def legal_moves(self, seat): return ["wake"]
    def play(self, seat, move): self.night = False
    def view(self, seat): return "Night" if self.night else "Day"
    def on_chat(self, seat, text):
        if self.night and seat == 2:
            raise Illegal("Hush.")
        return [0, 1] if self.night else None
"""
