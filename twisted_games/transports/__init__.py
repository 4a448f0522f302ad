"""
What lies beneath a game's protocol: the ways in to a server, and their limits.

`framing` turns bytes into lines, and `outlet` sends lines out. Both serve the
`Connection` in `protocols/connection.py`, which is the place to begin reading.

A WebSocket (`web`, `websocket`) and an SSH shell (`ssh` and its neighbours) carry lines
inside another protocol, and `tunnel` says what they have in common. `intake` keeps
the parsing of those from holding others up. `limits` counts connections, while
`proxies` and `security` find out who is at the far end of one.
"""
