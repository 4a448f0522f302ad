"""What a person does in a room. `Tab` has these methods."""


class InARoom:
    def type_move(self, move):
        self.enter("Type a move", move)

    def resign(self):
        self.click("Resign")

    def leave(self):
        self.click("Leave")
