"""What a person does on the first screen. `Tab` has these methods."""

from playwright.sync_api import expect


class InTheLobby:
    def is_in_the_lobby(self):
        expect(self.button("Play now")).to_be_visible()

    def choose_game(self, title):
        self.page.get_by_role("radio", name=title).first.check()

    def give_name(self, name):
        """Type the name under which the next game is to be played."""
        self.fill("Your name", name)

    def play_now(self):
        """Ask for a match with whoever comes, or alone in a game for one."""
        self.click("Play now")

    def play_computer(self):
        self.click("Play a bot")

    def create_room(self, clock=None, private=False, unrated=False):
        """`clock` is in seconds a move."""
        if clock is not None:
            self.fill("Seconds a move", str(clock))
        self.page.get_by_label("Private").set_checked(private)
        self.page.get_by_label("Unrated").set_checked(unrated)
        self.click("Create a room")

    def join_by_code(self, code):
        self.enter("Room code", code)
