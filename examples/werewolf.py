from collections import Counter
from functools import lru_cache

from twisted_games import Illegal, Picture, Prompt, Rules, Seats
from twisted_games.shapes import Circle, Polygon, Text

NIGHT_SECONDS = 60
DAY_SECONDS = 180
NIGHT_TASKS = {
    "werewolf": "Choose your victim.",
    "seer": "Choose whose role to learn.",
    "doctor": "Choose whom to protect.",
    "villager": "Pick anyone: it does nothing, but hides who really acts.",
}

Point = tuple[float, float]
Shape = Circle | Polygon | Text


class Werewolf(Rules):
    """
    Werewolves hide in the village. Vote them all out, or be one and outlast the rest.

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

    def view(self, seat: int | None) -> list[Prompt | Picture | Seats]:
        role = "villager" if seat is None else self.roles[seat]
        task = NIGHT_TASKS[role] if self.night else "Vote: who shall hang?"
        roles = [self.role_seen_by(seat, other) for other in range(len(self.names))]
        return [
            Prompt(f"You are a {role}. {task}"),
            self.picture(seat, roles),
            Seats(scores=[role or None for role in roles]),
        ]

    def picture(self, viewer: int | None, roles: list[str]) -> Picture:
        """The village has a house for each player. A click on one chooses them."""
        votes = self.votes_seen_by(viewer)
        items = [*scenery(self.night, len(self.names))]
        lines = ["It is night." if self.night else "It is day."]
        for seat, at in enumerate(places(len(self.names))):
            name = self.names[seat]
            is_alive = seat in self.active
            count = votes.count(seat)
            items += house(at, name, self.night) if is_alive else grave(at)
            items += captions(at, "You" if seat == viewer else name, roles[seat])
            items += badge(at, count) if count else []
            lines.append(in_words(name, roles[seat], is_alive, count))
        # The form feeds let a terminal show only the lines that have changed.
        text = "\n\f".join(lines)
        return Picture(WIDTH, height(len(self.names)), items, text=text)

    def votes_seen_by(self, seat: int | None) -> list[int]:
        if not self.night:
            return list(self.chosen.values())
        if seat in self.living_wolves():
            return self.chosen_by("werewolf")
        if seat in self.chosen:
            return [self.chosen[seat]]
        return []

    def role_seen_by(self, viewer: int | None, seat: int) -> str:
        """A seat's role, or "" if the viewer does not know it."""
        is_public = self.over or seat not in self.active
        is_known = viewer is not None and seat in self.knows[viewer]
        return self.roles[seat] if is_public or is_known else ""


def in_words(name: str, role: str, is_alive: bool, votes: int) -> str:
    """What terminals and screen readers get in place of a house."""
    line = f"{name}: {role or '?'}"
    if not is_alive:
        line += ", dead"
    if votes:
        line += ", 1 vote" if votes == 1 else f", {votes} votes"
    return line


# Drawing. Few things change from one view to the next, so the rest are remembered.

WIDTH = 120
SKY_HEIGHT = 22
ROW_HEIGHT = 30
STARS = [(8, 6), (19, 14), (31, 5), (40, 16), (80, 5), (86, 15), (114, 7)]
GOLD = "#ffd25e"
INKS = {"werewolf": "#ffb3ab", "seer": "#e3ccff", "doctor": "#b9f5c8"}


def columns(size: int) -> int:
    return 3 if size in (5, 6, 9) else 4


def height(size: int) -> float:
    rows = (size - 1) // columns(size) + 1
    return SKY_HEIGHT + rows * ROW_HEIGHT + 2


@lru_cache
def places(size: int) -> list[Point]:
    """The middle of each house, in a village of this size."""
    across = columns(size)
    cells = [divmod(seat, across) for seat in range(size)]
    return [
        ((column + 0.5) * WIDTH / across, SKY_HEIGHT + row * ROW_HEIGHT + 10)
        for row, column in cells
    ]


def box(left: float, top: float, right: float, bottom: float, fill: str) -> Polygon:
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return Polygon(corners, fill=fill)


@lru_cache
def scenery(is_night: bool, size: int) -> list[Shape]:
    if is_night:
        return [
            box(0, 0, WIDTH, height(size), "#1b2440"),
            box(0, 0, WIDTH, SKY_HEIGHT, "#0b1030"),
            *[Circle(at, 0.6, fill="white") for at in STARS],
            Circle((100, 11), 7.5, fill="#f6f1d3"),
            Circle((103.5, 9), 6.5, fill="#0b1030"),
            Text("Night", (60, 11), size=9, colour="white"),
        ]
    return [
        box(0, 0, WIDTH, height(size), "#2f6b34"),
        box(0, 0, WIDTH, SKY_HEIGHT, "#a8dcff"),
        *[Circle((x, 11), r, fill="white") for x, r in [(14, 3), (19, 5), (25, 3.5)]],
        Circle((100, 11), 7.5, fill=GOLD),
        Text("Day", (60, 11), size=9, colour="black"),
    ]


@lru_cache(1024)
def house(at: Point, name: str, is_night: bool) -> list[Shape]:
    x, y = at
    roof = [(x - 10, y - 1), (x, y - 8), (x + 10, y - 1)]
    outline = [*roof, (x + 8, y - 1), (x + 8, y + 8), (x - 8, y + 8), (x - 8, y - 1)]
    return [
        box(x - 8, y - 1, x + 8, y + 8, "#59628a" if is_night else "#f7e8c8"),
        Polygon(roof, fill="#3c3560" if is_night else "#c4553b"),
        box(x - 5.5, y + 1, x - 1.5, y + 5, GOLD if is_night else "#7fb8e0"),
        box(x + 1.5, y + 1, x + 5.5, y + 8, "#4a3222"),
        Polygon(outline, stroke="black", width=0.4, move=name),
    ]


@lru_cache
def grave(at: Point) -> list[Shape]:
    x, y = at
    return [
        Circle((x, y), 6, fill="grey"),
        box(x - 6, y, x + 6, y + 8, "grey"),
        box(x - 0.6, y - 3, x + 0.6, y + 5, "black"),
        box(x - 2.8, y - 1, x + 2.8, y + 0.2, "black"),
    ]


@lru_cache(1024)
def captions(at: Point, name: str, role: str) -> list[Shape]:
    x, y = at
    if len(name) > 8:
        name = name[:4] + "…" + name[-2:]
    items: list[Shape] = [Text(name, (x, y + 12), size=5, colour="white")]
    if role:
        items.append(Text(role, (x, y + 17.3), size=5, colour=INKS.get(role, "white")))
    return items


@lru_cache(1024)
def badge(at: Point, votes: int) -> list[Shape]:
    corner = (at[0] + 9, at[1] - 5)
    return [
        Circle(corner, 4, fill="red", stroke="white", width=0.5),
        Text(votes, corner, size=5, colour="white"),
    ]
