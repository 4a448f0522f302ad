"""Players, queues, rooms and clocks: no Twisted, no sockets and no clock of its own."""
