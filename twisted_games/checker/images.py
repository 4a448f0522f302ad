"""Finds an image that a view names, and that the server would not serve."""

import re
from collections.abc import Iterator

from twisted_games.checker.scripts import Finding, Script
from twisted_games.codec import encode
from twisted_games.engine import catalogue
from twisted_games.engine.images import ImageNames, image_files
from twisted_games.engine.match import Match
from twisted_games.engine.plain_text import Block
from twisted_games.engine.rules import Rules

#: In a state's JSON, this finds every image's name. It also finds facts and data that
#: happen to have one of these keys.
_POSSIBLE_NAME = re.compile(r'"(?:image|background)":"([^"]*)"')


class ImageTester:
    """Looks up the images of each view in the game's folder, as the server would."""

    def __init__(self, game: type[Rules]) -> None:
        self._folder = catalogue.images(game)
        files = [] if self._folder is None else image_files(self._folder)
        self._names = ImageNames(file.name for file in files)

    def try_views(self, match: Match, script: Script) -> None:
        """Raise a Finding if a seat or a spectator is now shown a missing image."""
        for seat in [*range(script.players), None]:
            state = match.state(seat)
            # Decoding a large picture is slow, so that is done only on suspicion.
            suspects = set(_POSSIBLE_NAME.findall(encode(state).decode()))
            if all(self._names.find(name) for name in suspects):
                continue
            for block in state.view:
                for name in _images_in(block):
                    if self._names.find(name) is None:
                        raise Finding(self._problem(name, seat), script)

    def _problem(self, name: str, seat: int | None) -> str:
        shown = f"view({seat}) names the image {name!r}"
        if self._folder is None:
            return (
                f"{shown}, but the game has no folder of images: "
                'declare one, as in class Chess(Rules, images="pieces")'
            )
        return f"{shown}, which is not a file in {self._folder}"


def _images_in(block: Block) -> Iterator[str]:
    picture = block.get("picture", {})
    if "background" in picture:
        yield picture["background"]

    cells = [item.get("piece") for item in picture.get("items", ())]
    cells += block.get("row", ())
    cells += block.get("header", ())
    for row in [*block.get("pieces", ()), *block.get("table", ())]:
        cells += row
    for cell in cells:
        if isinstance(cell, dict) and "image" in cell:
            yield cell["image"]
