"""
What a `GameService` needs to be a whole process under twistd.

`options` reads the flags, and `server` puts the services together from them, with the
ports that `listeners` opens. Each of the other modules has one smaller job in such a
process. "Tap" is Twisted's name for the module behind a twistd command.
"""
