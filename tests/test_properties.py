import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties import (
    FACTORIES,
    SECRET,
    Crowd,
    any_bytes_are_survived,
    framing_ignores_splits,
)
from twisted_games.lobby.queries import recap

AWKWARD = [
    *(
        bytes([byte])
        for byte in b"\r\n\0\x03\x04\x08\x7f\x1b[O]\xff\xfa\xf0\xf4\xfb\xfd\xec"
    ),
    *(word.encode() for word in ("é", "😀", "\ufeff", "\u202e", "x" * 2047, "\f")),
    *(
        b"START\n",
        b"GUESS 7",
        b"user register ",
        b"room list all",
        b"SAY ",
        b"CREATE rac",
    ),
]
BYTES = st.lists(st.sampled_from(AWKWARD) | st.binary(max_size=8), max_size=40).map(
    b"".join
)

NATIVE = [
    *(
        f"{verb} {game}"
        for verb in ("PLAY", "CREATE", "BOT")
        for game in ("hangman", "race")
    ),
    *("PLAY auction", "CREATE auction clock=3", "CREATE tictactoe private", "BOT"),
    *["JOIN $C", "START", "REMATCH", "MOVE roll", "MOVE 7", "MOVE word wrong"] * 3,
    *("WATCH $C", "KICK Ann", "NAME Ann", "NAME Bob", "SAY hi", "LOOK", "RESIGN"),
    *("/HOST Ann", "/RENAME Bob", "/AT 1 roll", "HISTORY mine"),
    *("LEAVE", "QUIT", "ROOMS", "HISTORY", "REPLAY $G", "MOVE A1", "MOVE B2"),
    *(f"MOVE {letter}" for letter in "QUXEZ"),
]
HANGMAN = [
    *["user register Ann", "user register Cat", "user register Dan"] * 2,
    *["room create r $P hard", "room join $R $P", "room start_game $R $P"] * 4,
    *("user logout $P", "room list all", "room exit $R $P", "room kick $R $P 0"),
    *("room send_msg $R $P hi", "game exit $G $P", "game player_index $G $P"),
    *("game guess_word $G $P wrong", "user resume $P"),
    *(f"game guess_letter $G $P {letter}" for letter in "QUIXOTEZAB"),
]
CROWDS = [("native",) * 5, ("native", "native", "hangman", "hangman", "hangman")]


@given(BYTES, st.lists(st.integers(0, 10_000)))
def test_any_bytes_split_anywhere_give_the_same_lines(data, cuts):
    framing_ignores_splits(data, cuts)
    framing_ignores_splits(data[:300], range(300))


@pytest.mark.parametrize("protocol", FACTORIES)
@given(BYTES)
def test_any_bytes_get_safe_answers(protocol, data):
    any_bytes_are_survived(protocol, data)


def send_random_commands(crowd, random, tokens):
    """A few commands, drops and returns, all in one reactor turn."""
    for _ in range(random.choice([1, 1, 2, 5])):
        who = random.randrange(len(crowd.protocols))
        native = crowd.protocols[who] == "native"
        player = crowd.player(who)
        if player:
            tokens[who].add(player.token)
        if random.random() < 0.04:
            crowd.reconnect(who)
            if player and random.random() < 0.7:
                verb = "JSON\nRESUME" if native else "user resume"
                crowd.write(who, f"{verb} {player.token}\n".encode())
        else:
            line = random.choice(NATIVE if native else HANGMAN)
            crowd.write(who, f"{line}\n".encode())


@pytest.mark.parametrize("seed", range(40))
def test_any_commands_keep_the_lobby_consistent_and_secrets_secret(seed):
    random = Random(seed)
    tokens = [set() for _ in range(5)]
    endings = 0
    with Crowd(*CROWDS[seed % 2]) as crowd:
        for _ in range(500):
            crowd.world.store.broken = random.random() < 0.1
            send_random_commands(crowd, random, tokens)
            crowd.world.reactor.advance(random.choice([0, 0, 0, 1, 4]))
            for who, lines in enumerate(crowd.settle()):
                others = set().union(*tokens) - tokens[who]
                text = "\n".join(lines)
                assert not any(token in text for token in others)
                endings += shows_the_word_only_at_the_end(text)
    assert endings


def shows_the_word_only_at_the_end(text):
    """Check that only a finished match shows the word. Returns how often it does."""
    shown = list(re.finditer(" ?".join(SECRET), text))
    for word in shown:
        line = text[text.rfind("\n", 0, word.start()) + 1 :].partition("\n")[0]
        if line.startswith("{"):
            event = json.loads(line)
            assert event["event"] in ("GameFinished", "replay") or not event["to_move"]
        else:
            after = text[word.end() :]
            assert not re.match(
                r"(\n(tried|last guess|.*lives): .*)*\n(Your move|Waiting for [^a])",
                after,
            )
    return len(shown)


def visible_state(crowd):
    """All that a refused turn must leave as it was."""
    lobby = crowd.world.lobby
    return {
        player.key: (
            player.name,
            player.queue,
            player.session,
            player.room
            and (player.room.host.name, [p.name for p in player.room.rematch_requests]),
            [_plain(event) for event in recap(lobby, player)],
        )
        for player in lobby.roster.by_key.values()
    }


def _plain(event):
    return {
        name: value
        for name in event.__struct_fields__
        if (value := getattr(event, name)) is not None and name != "seconds_left"
    }


@pytest.mark.parametrize("seed", range(20))
def test_a_command_that_is_not_saved_changes_nothing_and_reaches_nobody(seed):
    random = Random(seed)
    refused = 0
    with Crowd(*CROWDS[seed % 2]) as crowd:
        for _ in range(400):
            who = random.randrange(len(crowd.protocols))
            if crowd.peers[who].closed:
                crowd.reconnect(who)
            crowd.settle()
            line = random.choice(
                NATIVE if crowd.protocols[who] == "native" else HANGMAN
            )
            before = visible_state(crowd)
            crowd.world.store.broken = True
            crowd.write(who, f"{line}\n".encode())
            received = crowd.settle()
            crowd.world.store.broken = False
            if "could not save" in "".join(received[who]):
                refused += 1
                assert visible_state(crowd) == before
                assert sum(map(len, received)) == 1
                crowd.write(who, f"{line}\n".encode())
                crowd.settle()
    assert refused > 20
