"""
Telling a database's address from a file's name, and keeping its password unseen.

This needs no psycopg, so that it can be asked before that is known to be installed.
"""

import re

#: The keywords of libpq's other form of address, as in "service=games".
_KEYWORDS = (
    r"host|hostaddr|port|dbname|user|password|passfile|service|servicefile|options"
    r"|replication|channel_binding|client_encoding|target_session_attrs|krbsrvname"
    r"|load_balance_hosts|\w+_timeout|\w*application_name|\w+_protocol_version"
    r"|(ssl|gss|keepalives|require|oauth_|scram_)\w*"
)
_ADDRESS = re.compile(
    rf"""
    \s* postgres(ql)?:              # PostgreSQL's URL, even without its slashes
    | \s* [a-z][\w+]+://            # any other URL
    | (.*\s)? ({_KEYWORDS}) \s* =   # one of libpq's keywords, as a word of its own
    | .* \b(host|dbname)=           # the commonest two, after any punctuation
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LOGIN_IN_A_URL = re.compile(r"(?<=://)\S*(?=@)")
#: The keyword is group 1. Its value is either quoted, or ends at a space or an "&".
_PASSWORD_KEYWORD = re.compile(r"(password\s*=\s*)('(\\.|[^'\\])*'|[^\s&]+)")


def is_address(place: str) -> bool:
    """
    Whether `place` is meant as a database's address.

    A mistyped address counts too, or it would become a file with a password for a name.
    """
    return _ADDRESS.match(place) is not None


def without_passwords(text: str) -> str:
    """Hide every database password in `text`, which may quote a command line."""
    text = _LOGIN_IN_A_URL.sub("...", text)
    return _PASSWORD_KEYWORD.sub(r"\1...", text)
