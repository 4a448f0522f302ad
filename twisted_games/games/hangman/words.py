"""The bundled lists of words."""

from functools import cache
from importlib.resources import files

LANGUAGES = ("english", "portuguese")
_SHORTEST_BUNDLED = 5

_NOT_FOR_CLASS = """
abuse addict alcohol assault bullet casino cigar pistol rifle satoshi tobacco weapon
absinto autismo baseado budismo cacetada cigana crioulo ereto excitar gemido gostoso
judeu libido mamilo morena motel mulata negrito nudez orgasmo pistola sedutor
sensual silicone veado vibrador
adega baiano caipira cerveja macaco oriental piranha ressaca vadiar
"""


@cache
def bundled(language: str) -> tuple[str, ...]:
    """The words of the `mnemonic` package's list for `language`."""
    path = files("mnemonic") / "wordlist" / f"{language}.txt"
    left_out = _NOT_FOR_CLASS.split()
    return tuple(
        word.upper()
        for word in path.read_text(encoding="utf-8").split()
        if len(word) >= _SHORTEST_BUNDLED and word not in left_out
    )
