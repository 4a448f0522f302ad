"""Telling a database's address from a file's name, and keeping its password unseen."""

import re

#: The keywords of libpq's other form of address, as in "service=games".
_KEYWORDS = (
    r"host|hostaddr|port|dbname|user|password|passfile|service|servicefile|options"
    r"|replication|channel_binding|client_encoding|target_session_attrs|krbsrvname"
    r"|load_balance_hosts|\w+_timeout|\w*application_name|\w+_protocol_version"
    r"|(ssl|gss|keepalives|require|oauth_|scram_)\w*"
)
_ADDRESS = re.compile(
    rf"(?i)\s*(postgres(ql)?:|[a-z][\w+]+://)|(.*\s)?({_KEYWORDS})\s*="
    r"|.*\b(host|dbname)="
)
_IN_A_URL = re.compile(r"(?<=://)\S*(?=@)")
_AFTER_A_KEYWORD = re.compile(r"(password\s*=\s*)('(\\.|[^'\\])*'|[^\s&]+)")


def is_address(place: str) -> bool:
    """Also if it is a wrong one, which must not become a file's name."""
    return _ADDRESS.match(place) is not None


def without_passwords(text: str) -> str:
    """For a message that quotes a command line."""
    return _AFTER_A_KEYWORD.sub(r"\1...", _IN_A_URL.sub("...", text))
