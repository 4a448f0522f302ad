"""
Multiplayer hangman, with the wire format of the public project hang_uni_man.

- The game: `rules`, with `letters` for spelling in any script.
- Its words: `words` has the bundled lists, and `word_files` reads a host's own.
- Its port: `protocol` acts on the lines that `requests` parses, and answers with
  `documents`. `qt` adapts that to hang_uni_man's desktop client.
- Its terminal client: `client`, which draws with `screen`.
"""
