"""What a person does in a room. `Tab` has these methods."""

from playwright.sync_api import expect


class InARoom:
    def open_menu(self):
        if not self.page.locator("#menu").is_visible():
            self.click("Menu")
        expect(self.page.locator("#menu")).to_be_visible()

    def close_menu(self):
        self.page.keyboard.press("Escape")
        expect(self.page.locator("#menu")).to_be_hidden()

    def choose_from_menu(self, name):
        """Such as "Rules" or "Offer draw", and on a phone "Log in" or "Log out"."""
        self.open_menu()
        self.page.locator("#menu").get_by_text(name, exact=True).click()

    def open_move_box(self):
        expect(self.page.locator("#view")).to_be_attached()
        if not self.page.get_by_label("Type a move", exact=True).is_visible():
            self.choose_from_menu("Type a move")

    def type_move(self, move):
        self.open_move_box()
        self.enter("Type a move", move)

    def resign(self):
        self.choose_from_menu("Resign")

    def leave(self):
        self.choose_from_menu("Leave")

    def seat_of(self, name):
        """The player's plate, beside the board or in the waiting room."""
        named = self.page.get_by_text(name, exact=True)
        return self.page.locator(".seat").filter(has=named)
