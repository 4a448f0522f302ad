"""
Fuzzes the framing or one protocol's commands with atheris::

    python -m tests.fuzz framing|native|guess|hangman [libFuzzer flags]
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["twisted_games"]):
    from tests import properties, test_properties

#: Each line is also a word for the fuzzer's dictionary.
SEEDS = {
    "framing": [*test_properties.AWKWARD],
    "guess": [b"START\n", b"GUESS +250\n", b"\f", b"QUIT\n"],
    "native": [
        *(
            b"JSON\nCREATE tictactoe\n\f",
            b"JOIN $C\n\f",
            b"START\nMOVE A1\n\f",
            b"B2\n",
        ),
        *(f"{line}\n".encode() for line in test_properties.NATIVE),
    ],
    "hangman": [
        b"user register Ann\nroom create r $P easy\n\f",
        b"player register Bob\f\froom join $R $P\f",
        *(f"{line}\n".encode() for line in test_properties.HANGMAN),
    ],
}


def framing(data):
    properties.framing_ignores_splits(data[4:], data[:4])


def main(target, *flags):
    check = partial(properties.any_bytes_are_survived, target)
    with TemporaryDirectory() as folder:
        corpus, words = Path(folder, "corpus"), Path(folder, "words")
        corpus.mkdir()
        for count in range(1, len(SEEDS[target]) + 1):
            (corpus / str(count)).write_bytes(b"".join(SEEDS[target][:count]))
        escaped = ("".join(f"\\x{b:02x}" for b in seed[:60]) for seed in SEEDS[target])
        words.write_text("".join(f'"{word}"\n' for word in escaped))
        arguments = [sys.argv[0], str(corpus), f"-dict={words}", "-max_len=6000"]
        test = framing if target == "framing" else lambda data: check(data)
        atheris.Setup([*arguments, "-max_total_time=600", *flags], test)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
