"""
The store: where a server keeps all that must outlive its process.

The hub gives the store each batch's `Changes`, and the store saves them in one
transaction, whole or not at all. At a start it gives the open rooms back. Its *archive*
answers questions about finished matches and accounts, also while the server writes.

There are two kinds of store, which have the same tables with the same meaning:

- `sqlite/` is one file, or memory, for a lone server. To follow a move into the store,
  read `commit` in `sqlite/store.py`.
- `postgres/` is a database that the servers of a cluster share. It needs psycopg, and
  is imported only when a host gives a database's address.

The modules here serve both kinds:

=============== ======================================================================
`interface.py`  what the server asks of a store, and the errors. Begin here.
`places.py`     from the value of `--store` to a store of the right kind
`address.py`    tells a database's address from a file's name, and hides its password
`sql.py`        the little that the shared SQL needs of a connection
`rows.py`       matches, steps, rooms and members: to rows, and back from damaged ones
`accounts.py`   the SQL of accounts, results, bans and visits
`archive.py`    the SQL of all reading: history, replays, and the rooms at a start
`forgetting.py` deleting an account, and its name from past matches
`pruning.py`    deleting old matches
=============== ======================================================================

The tables have a version, the *format*. Every version of the library opens every
earlier format, so a released column never changes its name or its meaning.
"""
