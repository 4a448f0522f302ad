# A game server inside a program of your own: twistd -ny club.tac

import os
import sys

from twisted.application import service, strports
from twisted.web.resource import Resource
from twisted.web.server import Site
from twisted.web.static import Data

from twisted_games.service import GameService

sys.path.append(os.path.dirname(__file__))  # twistd does not look beside this file.
from nim import Nim, NimProtocol

application = service.Application("club")
games = GameService([Nim], store="games.db", on_result=print)
games.setServiceParent(application)

root = Resource()
root.putChild(b"", Data(b'<h1>Our club</h1><a href="play/">Play</a>', "text/html"))
root.putChild(b"play", games.resource())

for endpoint, factory in [
    ("tcp:4000", games.factory()),
    ("tcp:4001", games.factory(NimProtocol)),
    ("tcp:4080", Site(root)),
]:
    strports.service(endpoint, factory).setServiceParent(application)
