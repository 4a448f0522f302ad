from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from math import tanh
from random import Random

from twisted_games import Grid, Illegal, Piece, Prompt, Rules, Seats

# A board is a string with a character for each point, row by row from the top.
# A point is an index into it.
COLUMNS = "ABCDEFGHJ"
ROWS = "987654321"
SIZE = 9
POINTS = range(SIZE * SIZE)
NAMES = [column + row for row in ROWS for column in COLUMNS]
EMPTY = "."
STONES = "XO"
COLOURS = {"X": "black", "O": "white"}

KOMI = 7.5
GOAL = "Surround the most territory to win."
# These three keep a match from going on for ever.
MOST_CAPTURED = 300
MOST_PROPOSALS = 4
MOST_MARKS = 60

#: How many random endings a bot tries, to judge which stones are dead.
ENDINGS = 40
#: It tries more when marking, since a wrong guess there decides the match.
ENDINGS_FOR_MARKS = 160
#: A bot is sure of a chain's fate if it is the same in this share of them.
SURE = 0.6
#: To a bot, a larger area than this is still open to invasion.
LARGEST_TERRITORY = 40
#: What each stone is worth in a chain with 0, 1, 2, 3 or more liberties.
SAFETY = (-1, -0.5, 0.6, 0.9, 1)


class Go(Rules):
    """
    Place stones to wall off territory. Whoever holds more of the board wins.

    Black begins. Put a stone on an empty point, or pass. A chain of stones with no
    empty point beside it is captured. You may not capture your own (suicide), or bring
    back the board of a move ago (ko).

    After two passes in a row, take turns to mark the dead stones. Choose a stone to
    mark or unmark its chain, and then agree. The game ends when both agree to the
    same marks. Or dispute them, play on, and capture the stones, as you also must
    if you keep changing each other's marks. If both then pass at once,
    every stone counts as alive. So it does when 300 stones have been captured.

    You score your living stones, and the other points that only they surround.
    White adds 7.5 points, the komi, for going second.
    """

    name = "go"
    title = "Go"
    perfect_information = True

    def setup(self) -> None:
        self.board = EMPTY * len(POINTS)
        self.previous_board = self.board
        self.captured = [0, 0]
        self.passed = False
        self.marking = False
        self.over = False
        self.dead: set[int] = set()
        self.marks = 0
        #: The dead stones, as they stood each time that a player agreed.
        self.proposals: list[set[int]] = []
        #: Whose turn it is, if play goes on after the marking.
        self.next_to_place = 0
        #: The board on which the players last failed to agree.
        self.disputed_board: str | None = None

    def legal_moves(self, seat: int) -> list[str]:
        if self.marking:
            stones = [NAMES[point] for point in POINTS if self.board[point] != EMPTY]
            return [*stones, "agree", "dispute"]
        free = [NAMES[point] for point in POINTS if not self.objection(seat, point)]
        return [*free, "pass"]

    def objection(self, seat: int, point: int) -> str | None:
        """Why this seat may not put a stone here, if it may not."""
        if self.board[point] != EMPTY:
            return "there is a stone on it"
        if EMPTY in [self.board[near] for near in NEIGHBOURS[point]]:
            return None
        board = with_stone(self.board, point, STONES[seat])
        if not has_liberty(board, point):
            return "that is suicide, as your stone would have no liberty"
        if board == self.previous_board:
            return "that retakes a ko, so play elsewhere first"
        return None

    def parse(self, seat: int, text: str) -> str:
        name = text.upper()
        if name not in NAMES:
            return super().parse(seat, text)
        point = NAMES.index(name)
        if self.marking:
            if self.board[point] == EMPTY:
                raise Illegal(f"{name} has no stone to mark. To play on, dispute.")
        elif objection := self.objection(seat, point):
            raise Illegal(f"You cannot play {name}: {objection}.")
        return name

    def play(self, seat: int, move: str) -> None:
        if move == "pass":
            self.pass_turn(seat)
        elif move == "agree":
            self.agree(seat)
        elif move == "dispute":
            self.play_on()
        elif self.marking:
            self.mark(seat, NAMES.index(move))
        else:
            self.place(seat, NAMES.index(move))

    def place(self, seat: int, point: int) -> None:
        enemy = STONES[1 - seat]
        self.previous_board = self.board
        self.board = with_stone(self.board, point, STONES[seat])
        taken = self.previous_board.count(enemy) - self.board.count(enemy)
        self.captured[seat] += taken
        if taken:
            self.announce(
                f"{self.names[seat]} plays {NAMES[point]}, and captures {taken}."
            )
        self.passed = False
        if sum(self.captured) >= MOST_CAPTURED:
            self.announce(f"{MOST_CAPTURED} stones have been captured: the game ends.")
            self.count_up()
        self.next_turn()

    def pass_turn(self, seat: int) -> None:
        self.previous_board = self.board
        if not self.passed:
            self.passed = True
        elif self.board == self.disputed_board:
            self.announce("Both passed again, so every stone counts as alive.")
            self.count_up()
        else:
            self.start_marking(first=1 - seat)
        self.next_turn()

    # Marking dead stones

    def start_marking(self, first: int) -> None:
        self.announce("Both passed. Mark the dead stones.")
        self.marking = True
        self.next_to_place = first
        self.marks = 0
        self.proposals = []

    def mark(self, seat: int, point: int) -> None:
        stones, _ = chain(self.board, point)
        self.dead ^= stones
        fate = "dead" if point in self.dead else "alive"
        self.announce(
            f"{self.names[seat]} marks the chain at {NAMES[point]} as {fate}."
        )
        self.marks += 1
        if self.marks == MOST_MARKS:
            self.play_on()

    def agree(self, seat: int) -> None:
        if self.proposals and self.proposals[-1] == self.dead:
            self.count_up()
        elif len(self.proposals) == MOST_PROPOSALS:
            self.play_on()
        else:
            self.proposals.append(set(self.dead))
            self.to_move = {1 - seat}

    def play_on(self) -> None:
        self.announce("There is no agreement. Play on, and capture what is dead.")
        self.marking = False
        self.passed = False
        self.dead = set()
        self.disputed_board = self.board
        self.to_move = {self.next_to_place}

    # Scoring

    def scores(self) -> list[float]:
        board = without(self.board, self.dead)
        owners = [*board, *territory(board).values()]
        return [owners.count("X"), owners.count("O") + KOMI]

    def count_up(self) -> None:
        self.over = True
        self.finish(scores=self.scores())

    # What the players see

    def view(self, seat: int | None) -> list[Prompt | Grid | Seats | str]:
        scores: list[str | None]
        if self.marking or self.over:
            living = without(self.board, self.dead)
            owners = territory(living)
            lines = self.score_lines(living, owners)
            scores = [f"{score} points" for score in self.scores()]
        else:
            owners = {}
            lines = [GOAL]
            scores = [None, f"{KOMI} head start"]
        cells = [self.cell(point, owners.get(point)) for point in POINTS]
        rows = [cells[start : start + SIZE] for start in POINTS[::SIZE]]
        grid = Grid(rows, rows=ROWS, columns=COLUMNS, style="lines")
        black, white = self.names
        sides = f"{black} is Black (X), and {white} is White (O)."
        seats = Seats(pieces=map(disc, STONES), scores=scores, text=sides)
        return [Prompt(self.prompt()), grid, *lines, seats]

    def prompt(self) -> str:
        if self.marking:
            return "Mark the dead stones, then agree or dispute."
        if self.board == self.disputed_board:
            return "Capture what is dead. If both pass now, all stones live."
        if self.passed:
            return "Play on, or pass too to count the score."
        return ""

    def cell(self, point: int, owner: str | None) -> Piece | str:
        stone = self.board[point]
        if point in self.dead:
            colour = COLOURS[stone]
            return Piece(stone.lower(), shape="cross", colour=colour, marked=True)
        if stone != EMPTY:
            return disc(stone)
        if owner:
            colour = COLOURS[owner]
            return Piece(colour[0], shape="ring", colour=colour)
        return EMPTY

    def score_lines(self, living: str, owners: dict[int, str]) -> list[str]:
        stones = Counter(living)
        land = Counter(owners.values())
        black, white = self.scores()
        return [
            f"Black: {stones['X']} + {land['X']} territory = {black}",
            f"White: {stones['O']} + {land['O']} + {KOMI} komi = {white}",
        ]

    # Help for the bots

    def on_evaluate(self, seat: int) -> float:
        """Count each chain by its size and its safety, and the points beside it."""
        worth = {"X": 0.0, "O": KOMI}
        for stone in STONES:
            for stones, border in chains(self.board, stone):
                liberties = [*border.values()].count(EMPTY)
                worth[stone] += len(stones) * SAFETY[min(liberties, 4)] + liberties / 4
        lead = worth[STONES[seat]] - worth[STONES[1 - seat]]
        return (1 + tanh(lead / 30)) / 2

    def on_shortlist(self, seat: int) -> list[str]:
        """A bot corrects wrong marks, and passes when it has no useful move."""
        if self.marking:
            wrong = self.wrongly_marked()
            return [NAMES[min(wrong)]] if wrong else ["agree"]
        useful = self.useful_points(seat)
        legal = [point for point in sorted(useful) if not self.objection(seat, point)]
        return [NAMES[point] for point in legal] or ["pass"]

    def wrongly_marked(self) -> set[int]:
        dead, alive = judge(self.board, self.random, ENDINGS_FOR_MARKS)
        return (dead - self.dead) | (alive & self.dead)

    def useful_points(self, seat: int) -> set[int]:
        own = STONES[seat]
        # Judging takes time, so it waits until the opponent thinks the game is over.
        is_ending = self.passed or self.disputed_board is not None
        dead = judge(self.board, self.random)[0] if is_ending else set()
        living = without(self.board, dead)
        owners = territory(living, LARGEST_TERRITORY)
        useful = {point for point in POINTS if living[point] == EMPTY}
        useful -= {point for point in owners if is_ending or owners[point] == own}
        for stones, _ in chains(living, own):
            liberties = liberties_of(self.board, min(stones))
            if len(liberties) == 1:
                useful |= liberties
        useful = {point for point in useful if is_safe(self.board, point, own)}
        if self.disputed_board is not None:
            # The opponent may not agree that these are dead, so capture them.
            for point in dead:
                if self.board[point] != own:
                    useful |= liberties_of(self.board, point)
        return useful


@cache
def disc(stone: str) -> Piece:
    return Piece(stone, shape="disc", colour=COLOURS[stone])


# The board


def points_at(point: int, steps: list[tuple[int, int]]) -> list[int]:
    """The points that are these steps away, and on the board."""
    row, column = divmod(point, SIZE)
    return [
        (row + down) * SIZE + column + right
        for down, right in steps
        if 0 <= row + down < SIZE and 0 <= column + right < SIZE
    ]


NEIGHBOURS = [points_at(p, [(-1, 0), (0, -1), (0, 1), (1, 0)]) for p in POINTS]
DIAGONALS = [points_at(p, [(-1, -1), (-1, 1), (1, -1), (1, 1)]) for p in POINTS]


def chain(board: str, point: int) -> tuple[set[int], dict[int, str]]:
    """The like points that are joined to this one, and what lies around them."""
    points = {point}
    border = {}
    to_visit = [point]
    for here in to_visit:
        for near in NEIGHBOURS[here]:
            if board[near] != board[point]:
                border[near] = board[near]
            elif near not in points:
                points.add(near)
                to_visit.append(near)
    return points, border


def chains(board: str, content: str) -> Iterator[tuple[set[int], dict[int, str]]]:
    """Each chain of one colour, or each region of EMPTY points."""
    seen: set[int] = set()
    for point in POINTS:
        if board[point] == content and point not in seen:
            points, border = chain(board, point)
            seen |= points
            yield points, border


def liberties_of(board: str, point: int) -> set[int]:
    _, border = chain(board, point)
    return {near for near in border if board[near] == EMPTY}


def has_liberty(board: str, point: int) -> bool:
    """This is much quicker than `liberties_of`, since it stops at the first."""
    stones = [point]
    for here in stones:
        for near in NEIGHBOURS[here]:
            if board[near] == EMPTY:
                return True
            if board[near] == board[point] and near not in stones:
                stones.append(near)
    return False


def with_stone(board: str, point: int, stone: str) -> str:
    """The board after a stone is placed, and has made its captures."""
    board = board[:point] + stone + board[point + 1 :]
    for near in NEIGHBOURS[point]:
        if board[near] not in (stone, EMPTY) and not has_liberty(board, near):
            captives, _ = chain(board, near)
            board = without(board, captives)
    return board


def without(board: str, points: Collection[int]) -> str:
    for point in points:
        board = board[:point] + EMPTY + board[point + 1 :]
    return board


def territory(board: str, largest: int = len(POINTS)) -> dict[int, str]:
    """The owner of each empty point that only one colour surrounds."""
    owners: dict[int, str] = {}
    for region, border in chains(board, EMPTY):
        colours = set(border.values())
        if len(colours) == 1 and len(region) <= largest:
            owners |= dict.fromkeys(region, colours.pop())
    return owners


# How a bot judges life and death


def judge(
    board: str, random: Random, tries: int = ENDINGS
) -> tuple[set[int], set[int]]:
    """The stones that are surely dead, and those that are surely alive."""
    endings = [random_ending(board, n % 2, random) for n in range(tries)]
    dead: set[int] = set()
    alive: set[int] = set()
    for stone in STONES:
        for stones, _ in chains(board, stone):
            point = min(stones)
            kept = sum(owner_at_end(ending, point) == stone for ending in endings)
            if kept > SURE * tries:
                alive |= stones
            elif tries - kept > SURE * tries:
                dead |= stones
    return dead, alive


def owner_at_end(board: str, point: int) -> str:
    """An empty point is by now an eye, and belongs to the stones around it."""
    if board[point] == EMPTY:
        return board[NEIGHBOURS[point][0]]
    return board[point]


def random_ending(board: str, seat: int, random: Random) -> str:
    """The board after both have played at random, until only eyes are left."""
    previous = board
    for _ in range(2 * len(POINTS)):
        following = after_random_move(board, previous, STONES[seat], random)
        if following == board == previous:
            break
        previous, board = board, following
        seat = 1 - seat
    return board


def after_random_move(board: str, previous: str, stone: str, random: Random) -> str:
    free = [point for point, content in enumerate(board) if content == EMPTY]
    while free:
        point = free.pop(int(random.random() * len(free)))
        if not is_eye(board, point, stone):
            following = with_stone(board, point, stone)
            if following != previous and has_liberty(following, point):
                return following
    return board


def is_eye(board: str, point: int, stone: str) -> bool:
    for near in NEIGHBOURS[point]:
        if board[near] != stone:
            return False
    enemies = sum(board[near] not in (stone, EMPTY) for near in DIAGONALS[point])
    is_on_edge = len(DIAGONALS[point]) < 4
    return enemies == 0 if is_on_edge else enemies <= 1


def is_safe(board: str, point: int, stone: str) -> bool:
    """Whether a stone here would capture something, or have two liberties."""
    if board[point] != EMPTY:
        return False
    following = with_stone(board, point, stone)
    captures = following.count(EMPTY) >= board.count(EMPTY)
    return captures or len(liberties_of(following, point)) >= 2
