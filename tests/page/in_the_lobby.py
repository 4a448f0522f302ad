"""
What a person does on the first screen and on a game's. `Tab` has these methods.

Each works from either screen, on a server with one game or several. One that needs a
game takes the last that was chosen, or else the first for several players.
"""

import re

from playwright.sync_api import expect

#: The clocks that are always offered, by their seconds a move.
CLOCKS = {
    0: "no clock",
    30: "30 seconds a move",
    60: "a minute a move",
    300: "5 minutes a move",
    3600: "an hour a move",
    86400: "a day a move",
    259200: "3 days a move",
    604800: "a week a move",
}


class InTheLobby:
    _chosen_title = None

    def is_in_the_lobby(self):
        expect(self.page.get_by_label("Room code")).to_be_visible()

    def go_to_the_first_screen(self):
        expect(self.page.locator(".lobby")).to_be_visible()
        if self.button("All games").is_visible():
            self.click("All games")
        self.is_in_the_lobby()

    def choose_game(self, title):
        self._chosen_title = title
        self.go_to_the_first_screen()
        self._go_to_a_game()

    def _go_to_a_game(self):
        expect(self.page.locator("#shelf, .lobby #ways")).to_be_visible()
        if self.page.locator("#shelf").is_visible():
            self._tile_to_open().click()
            expect(self.page.locator("#ways")).to_be_visible()

    def _tile_to_open(self):
        tiles = self.page.locator("#shelf > li")
        if self._chosen_title:
            return tiles.get_by_role("link", name=self._chosen_title).first
        for_one = self.page.locator(".player-count", has_text=re.compile(r"^1\b"))
        for_several = tiles.filter(has_not=for_one)
        return (for_several if for_several.count() else tiles).get_by_role("link").first

    def give_name(self, name):
        """Type the name under which the next game is to be played."""
        self._go_to_a_game()
        self.fill("Your name", name)

    def open_settings(self):
        self._go_to_a_game()
        if self.page.locator("#settings").get_attribute("open") is None:
            self.page.locator("#settings > summary").click()

    def choose_option(self, name, value):
        """Set one of the game's own options."""
        self.open_settings()
        self.page.get_by_role("combobox", name=name, exact=True).select_option(value)

    def play_now(self):
        """Ask for a match with whoever comes, or alone in a game for one."""
        self._go_to_a_game()
        self.click(re.compile("^Play( whoever comes| on your own)?$"))

    def play_computer(self, level="hard"):
        """The level counts only in a game whose levels differ."""
        self._go_to_a_game()
        if self.page.get_by_label("Bot level").is_visible():
            self.page.get_by_label("Bot level").select_option(level)
        self.click("Play the computer")

    def create_room(self, clock=None, private=False, unrated=False):
        """`clock` is in seconds a move, and must be one of `CLOCKS`."""
        self.open_settings()
        if clock is not None:
            self.choose_option("Clock", CLOCKS[int(clock)])
        self.page.get_by_label("Listed publicly").set_checked(not private)
        self.page.get_by_label("Unrated").set_checked(unrated)
        self.click("Play with a friend")

    def join_by_code(self, code):
        self.go_to_the_first_screen()
        self.enter("Room code", code)
