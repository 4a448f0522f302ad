"""
The bots that the server plays itself.

`turns` takes each move that a bot owes, and gives a `Job` to a `Thinker`. There are two
thinkers. `processes` thinks in a worker process, which `worker` runs, and is used under
`twistd`. `local` thinks in this process, and is used in a `GameService` and for games
that a worker cannot load. The move comes back to the hub as a request like any other.
"""
