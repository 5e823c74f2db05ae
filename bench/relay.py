"""A TCP relay on loopback that can be cut in one direction, or lose the replies to some requests."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress

from sql import HOST

DIRECTIONS = ("requests", "replies")


class Relay:
    """While a direction is cut, its bytes wait, as on a dead link. They may arrive long after they were sent."""

    def __init__(self, port: int, target_port: int) -> None:
        self.flows = {direction: threading.Event() for direction in DIRECTIONS}
        self.lost_replies = 0
        self._muted_text: bytes | None = None
        self._muted_clients: set[socket.socket] = set()
        self.mend()
        self._target = (HOST, target_port)
        self._listener = socket.create_server((HOST, port))
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, direction: str) -> None:
        self.flows[direction].clear()

    def mute(self, text: bytes) -> None:
        """A request that holds the text still arrives, but its connection breaks as the reply comes."""
        self._muted_text = text

    def mend(self) -> None:
        self._muted_text = None
        for flow in self.flows.values():
            flow.set()

    def close(self) -> None:
        self.mend()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            replies = threading.Thread(target=self._pump, args=(server, client, "replies"), daemon=True)
            replies.start()
            self._pump(client, server, "requests")
            replies.join()
        self._muted_clients.discard(client)

    def _pump(self, source: socket.socket, sink: socket.socket, direction: str) -> None:
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self.flows[direction].wait()
                if direction == "requests" and (text := self._muted_text) and text in data:
                    self._muted_clients.add(source)
                if sink in self._muted_clients:
                    self.lost_replies += 1
                    break
                sink.sendall(data)
        self.flows[direction].wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
