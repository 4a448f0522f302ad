"""The yardstick: a stock LineReceiver that sends both players one fixed line."""

from twisted.internet import reactor
from twisted.internet.protocol import Factory
from twisted.protocols.basic import LineReceiver

LINE = b'{"event":"state"}'.ljust(249)


class Relay(LineReceiver):
    delimiter = b"\n"

    def connectionMade(self):
        self.transport.setTcpNoDelay(True)
        self.other, self.factory.waiting = self.factory.waiting, self
        if self.other is not None:
            self.other.other, self.factory.waiting = self, None
            self.other.sendLine(LINE)

    def lineReceived(self, line):
        self.sendLine(LINE)
        self.other.sendLine(LINE)


if __name__ == "__main__":
    factory = Factory.forProtocol(Relay)
    factory.waiting = None
    port = reactor.listenTCP(0, factory, backlog=4096, interface="127.0.0.1")
    print(f"Ready on {port.getHost().port}.", flush=True)
    reactor.run()
