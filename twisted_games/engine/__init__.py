"""Rules, matches and the lobby: no Twisted, no sockets and no clock."""
