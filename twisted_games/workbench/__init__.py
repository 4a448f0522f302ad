"""
The author's workbench, which `twisted-games dev` serves. No server imports it.

A match is only its steps and their draws. The workbench's process keeps those, and
never runs the author's code. A child process, the *worker*, loads the file and takes
the steps that it is given. When the file is saved, or the rules do not return, the
worker is replaced and is given the same steps again.

=============== ======================================================================
`bench.py`      the line of play, and what each action does to it. Begin here.
`line.py`       a match as the workbench keeps it: its settings and its steps
`messages.py`   the JSON between the workbench and its page, which is in `page/`
`web.py`        the HTTP site, and whom it refuses
`watching.py`   notices that a file has been saved
`stored.py`     reads a finished match from a store
`as_test.py`    writes the match as a test
`jobs.py`       the JSON between the workbench and its worker
`process.py`    starts a worker, and asks it
`worker.py`     the worker's program
`attributes.py` describes the rules' attributes, in the worker
`problems.py`   finds the author's line in a failure
=============== ======================================================================
"""
