from collections import Counter

from twisted_games import Illegal, Piece, Prompt, Rules, Table

NIGHT_SECONDS = 60
DAY_SECONDS = 180
NIGHT_TASKS = {
    "werewolf": "Choose your victim.",
    "seer": "Choose whose role to learn.",
    "doctor": "Choose whom to protect.",
    "villager": "Point at anyone, so as to look busy.",
}
COLOURS = {"werewolf": "red", "seer": "purple", "doctor": "green", "villager": "blue"}


class Werewolf(Rules):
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
    title = "Werewolf"
    players = range(5, 13)

    def setup(self) -> None:
        size = len(self.names)
        seats = range(size)
        roles = ["werewolf"] * ((size + 2) // 4) + ["seer", "doctor"]
        roles += ["villager"] * (size - len(roles))
        self.roles = self.random.sample(roles, size)
        self.wolves = {seat for seat in seats if self.roles[seat] == "werewolf"}
        #: The seats whose role each seat knows.
        self.knows = [{seat} for seat in seats]
        for wolf in self.wolves:
            self.knows[wolf] |= self.wolves
        #: The seats that have not left. The dead can win, but those who fled cannot.
        self.stayed = set(seats)
        self.over = False
        self.night = False
        self.next_phase()

    def next_phase(self) -> None:
        self.night = not self.night
        #: Whom each seat has pointed at, or voted for.
        self.chosen: dict[int, int] = {}
        self.to_move = set(self.active)
        if self.night:
            self.announce("Night falls.")
            self.set_timer(NIGHT_SECONDS)
        else:
            self.announce("Day breaks: talk, and vote.")
            self.set_timer(DAY_SECONDS)

    def legal_moves(self, seat: int) -> list[str]:
        is_hunting = self.night and seat in self.wolves
        spared = self.wolves if is_hunting else {seat}
        return [self.names[other] for other in self.active if other not in spared]

    def parse(self, seat: int, text: str) -> str:
        # A werewolf is not offered another, but may insist by typing the name.
        # Stored matches have such moves, and could not go on if they were refused.
        for other in self.active:
            if other != seat and self.names[other].casefold() == text.casefold():
                return self.names[other]
        return super().parse(seat, text)

    def play(self, seat: int, move: str) -> None:
        self.chosen[seat] = self.names.index(move)
        if not self.night:
            self.announce(f"{self.names[seat]} votes for {move}.")
        self.end_turn(seat)

    def on_timeout(self, seat: int) -> None:
        self.announce("Time is up, and you chose nobody.", to=seat)
        self.end_turn(seat)

    def end_turn(self, seat: int) -> None:
        self.to_move.discard(seat)
        if self.to_move:
            return
        if self.night:
            self.answer_the_seer()
            self.kill_the_victim()
        else:
            self.hang_the_accused()
        if not self.over:
            self.next_phase()

    def chosen_by(self, role: str) -> list[int]:
        choices = self.chosen.items()
        return [target for seat, target in choices if self.roles[seat] == role]

    def answer_the_seer(self) -> None:
        seer = self.roles.index("seer")
        for target in self.chosen_by("seer"):
            self.knows[seer].add(target)
            vision = f"{self.names[target]} is a {self.roles[target]}"
            self.announce(f"You see that {vision}.", to=seer)

    def kill_the_victim(self) -> None:
        votes = Counter(self.chosen_by("werewolf"))
        victim = max(votes, key=lambda target: votes[target], default=None)
        if victim is None or victim in self.chosen_by("doctor"):
            self.announce("Nobody died in the night.")
        else:
            self.die(victim, "was killed in the night")

    def hang_the_accused(self) -> None:
        votes = Counter(self.chosen.values())
        most = max(votes.values(), default=0)
        accused = [target for target in votes if votes[target] == most]
        if len(accused) == 1:
            self.die(accused[0], "is hanged")
        else:
            self.announce("The village cannot agree.")

    def on_leave(self, seat: int) -> None:
        self.chosen = {
            chooser: target
            for chooser, target in self.chosen.items()
            if seat not in (chooser, target)
        }
        self.stayed.remove(seat)
        self.die(seat, "has fled")
        if not self.over:
            self.end_turn(seat)

    def die(self, seat: int, how: str) -> None:
        self.eliminate(seat)
        self.announce(f"{self.names[seat]}, a {self.roles[seat]}, {how}.")
        wolves = len(self.living_wolves())
        others = len(self.active) - wolves
        if wolves == 0:
            self.win("The village wins.", self.stayed - self.wolves)
        elif wolves >= others:
            self.win("The werewolves win.", self.stayed & self.wolves)

    def win(self, news: str, winners: set[int]) -> None:
        self.over = True
        self.announce(news)
        self.finish(winners=winners)

    def living_wolves(self) -> list[int]:
        return [seat for seat in self.active if seat in self.wolves]

    def on_chat(self, seat: int, text: str) -> list[int] | None:
        if seat not in self.active:
            seats = range(len(self.names))
            return [other for other in seats if other not in self.active]
        if not self.night:
            return None
        if seat not in self.wolves:
            raise Illegal("It is night, and only werewolves are awake.")
        return self.living_wolves()

    # What the players see

    def view(self, seat: int | None) -> list[Prompt | Table]:
        votes = self.votes_seen_by(seat)
        rows = []
        for other, name in enumerate(self.names):
            who = Piece(name, move=name) if other in self.active else f"{name} (dead)"
            rows.append([who, self.role_card(other, seat), votes.count(other) or ""])
        role = "villager" if seat is None else self.roles[seat]
        task = NIGHT_TASKS[role] if self.night else "Vote: who shall hang?"
        header = ["Night" if self.night else "Day", "Role", "Votes"]
        return [Prompt(f"You are a {role}. {task}"), Table(rows, header=header)]

    def votes_seen_by(self, seat: int | None) -> list[int]:
        if not self.night:
            return list(self.chosen.values())
        if seat in self.living_wolves():
            return self.chosen_by("werewolf")
        if seat in self.chosen:
            return [self.chosen[seat]]
        return []

    def role_card(self, seat: int, viewer: int | None) -> Piece | str:
        is_public = self.over or seat not in self.active
        is_known = viewer is not None and seat in self.knows[viewer]
        if is_public or is_known:
            role = self.roles[seat]
            return Piece(role, colour=COLOURS[role])
        return "?"
