"""
The store of a cluster: a PostgreSQL database, which several servers share.

Any server may read it, but only the one that holds its lock can write a match.

=============== ======================================================================
`store.py`      opening the store with its lock, and committing
`writing.py`    a commit's many writes as one statement
`reading.py`    the archive's connection, and opening a store only to read it
`connection.py` connections that never wait long, and errors without the password
`schema.py`     the tables, and their migration
`servers.py`    the list of servers: their heartbeats, and cutting off a silent one
`messages.py`   the values that pass through the database between servers
`versions.py`   keeping servers of another version out
`copying.py`    `twisted-games copy`, when either side is a database
=============== ======================================================================

The package `cluster` explains how the servers work together.
"""
