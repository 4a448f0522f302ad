"""Telling a database's address from a file's name, and keeping its password unseen."""

import re

_ADDRESS = re.compile(r"(?i)\s*(postgres(ql)?:|[a-z][\w+]+://)|.*\b(host|dbname)=")
_SECRETS = re.compile(r"(?<=://)\S*(?=@)|(?<=password=)[^\s&]+")


def is_address(place: str) -> bool:
    """Also if it is a wrong one, which must not become a file's name."""
    return _ADDRESS.match(place) is not None


def without_passwords(text: str) -> str:
    """For a message that quotes a command line."""
    return _SECRETS.sub("...", text)
