"""
The store of a lone server: one SQLite file, or memory.

============== =======================================================================
`store.py`     opening the file, and all writing: commits, probes and migrations
`schema.py`    the tables, and the checks that a file passes before it is used
`reading.py`   opening the file only to read it, and SQLite's errors as one line
`format_1.py`  reading the oldest format, whose rooms had another shape
`lock.py`      keeps a second server out
`scrubbing.py` removes a deleted account's last traces from the file
`backup.py`    `twisted-games copy`, which also rescues the rows of a damaged file
============== =======================================================================
"""
