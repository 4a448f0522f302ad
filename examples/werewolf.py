from collections import Counter

from twisted_games import Illegal, Piece, Prompt, Rules, Table

NIGHT, DAY = 60, 180
AT_NIGHT = {
    "werewolf": "Choose your victim.",
    "seer": "Choose whose role to learn.",
    "doctor": "Choose whom to protect.",
    "villager": "Point at anyone, so as to look busy.",
}
COLOURS = {"werewolf": "red", "seer": "purple", "doctor": "green", "villager": "blue"}


class Werewolf(Rules, title="Werewolf"):
    """
    Find the werewolves among you, before they equal the village.

    By night everyone points at someone, in secret. The werewolves, who can chat,
    kill the one that most of them chose, unless the doctor chose the same. The seer
    learns a role.

    By day, talk and vote. Whoever has the most votes is hanged; in a tie, nobody.
    The dead show their roles, and are heard only by the dead.

    The village wins when the last werewolf dies. The werewolves win when they are
    as many as the rest.
    """

    name = "werewolf"
    players = range(5, 13)

    def setup(self) -> None:
        size = len(self.names)
        roles = ["werewolf"] * ((size + 2) // 4) + ["seer", "doctor"]
        self.roles = self.random.sample((roles + ["villager"] * size)[:size], size)
        self.wolves = {s for s in range(size) if self.roles[s] == "werewolf"}
        #: The seats whose role each seat knows.
        self.knows = [{*self.wolves} if s in self.wolves else {s} for s in range(size)]
        self.night, self.over, self.stayed = False, False, {*range(size)}
        self.next_phase()

    def next_phase(self) -> None:
        self.night, self.chosen = not self.night, dict[int, int]()
        self.to_move = set(self.active)
        self.announce("Night falls." if self.night else "Day breaks: talk, and vote.")
        self.set_timer(NIGHT if self.night else DAY)

    def legal_moves(self, seat: int) -> list[str]:
        return [self.names[other] for other in self.active if other != seat]

    def play(self, seat: int, move: str) -> None:
        self.chosen[seat] = self.names.index(move)
        if not self.night:
            self.announce(f"{self.names[seat]} votes for {move}.")
        self.done(seat)

    def on_timeout(self, seat: int) -> None:
        self.announce("Time is up, and you chose nobody.", to=seat)
        self.done(seat)

    def done(self, seat: int) -> None:
        self.to_move.discard(seat)
        if not self.to_move:
            self.dawn() if self.night else self.dusk()
            if not self.over:
                self.next_phase()

    def choices_of(self, role: str) -> list[int]:
        return [t for s, t in self.chosen.items() if self.roles[s] == role]

    def dawn(self) -> None:
        self.knows[self.roles.index("seer")].update(self.choices_of("seer"))
        prey = Counter(self.choices_of("werewolf")).most_common(1)
        if prey and prey[0][0] not in self.choices_of("doctor"):
            self.die(prey[0][0], "was killed in the night")
        else:
            self.announce("Nobody died in the night.")

    def dusk(self) -> None:
        votes = Counter(self.chosen.values()).most_common(2)
        if len(votes) == 1 or (votes and votes[0][1] > votes[1][1]):
            self.die(votes[0][0], "is hanged")
        else:
            self.announce("The village cannot agree.")

    def on_leave(self, seat: int) -> None:
        self.chosen = {s: t for s, t in self.chosen.items() if seat not in (s, t)}
        self.stayed.remove(seat)
        self.die(seat, "has fled")
        if not self.over:
            self.done(seat)

    def die(self, seat: int, how: str) -> None:
        self.eliminate(seat)
        self.announce(f"{self.names[seat]}, a {self.roles[seat]}, {how}.")
        wolves = len(self.wolves.intersection(self.active))
        self.over = not wolves or 2 * wolves >= len(self.active)
        if self.over:
            self.announce("The werewolves win." if wolves else "The village wins.")
            self.finish(s for s in self.stayed if (s in self.wolves) == bool(wolves))

    def on_chat(self, seat: int, text: str) -> list[int] | None:
        if seat not in self.active:
            return [s for s in range(len(self.names)) if s not in self.active]
        if self.night and seat not in self.wolves:
            raise Illegal("It is night, and only werewolves are awake.")
        return [s for s in self.wolves if s in self.active] if self.night else None

    def view(self, seat: int | None) -> list[Prompt | Table]:
        known = set() if seat is None else self.knows[seat]
        allies = self.wolves if seat in self.wolves else {seat}
        votes = [t for s, t in self.chosen.items() if s in allies or not self.night]
        rows = []
        for s, (name, role) in enumerate(zip(self.names, self.roles, strict=True)):
            who = Piece(name, move=name) if s in self.active else f"{name} (dead)"
            is_shown = self.over or s in known or s not in self.active
            card = Piece(role, colour=COLOURS[role]) if is_shown else "?"
            rows.append([who, card, votes.count(s) or ""])
        own = "villager" if seat is None else self.roles[seat]
        task = AT_NIGHT[own] if self.night else "Vote: who shall hang?"
        header = ["Night" if self.night else "Day", "Role", "Votes"]
        return [Prompt(f"You are a {own}. {task}"), Table(rows, header=header)]
