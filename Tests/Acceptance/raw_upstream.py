"""A service on loopback whose every byte a test writes itself."""

import contextlib
import socket
import socketserver
import threading
import unittest
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Call:
    """One request that the service has read."""

    head: bytes
    connection: socket.socket

    @property
    def target(self) -> str:
        return self.head.split()[1].decode()

    def send_head(self, *headers: bytes, status: int = 200) -> None:
        self.connection.sendall(b"\r\n".join([b"HTTP/1.1 %d X" % status, *headers, b"", b""]))

    def send_chunk(self, content: bytes) -> None:
        """An empty chunk ends the body."""
        self.connection.sendall(b"%x\r\n%s\r\n" % (len(content), content))

    def answer(self, body: bytes, *headers: bytes, status: int = 200) -> None:
        self.send_head(b"Content-Length: %d" % len(body), *headers, status=status)
        self.connection.sendall(body)

    def wait_for_close(self) -> None:
        with contextlib.suppress(ConnectionError):
            self.connection.recv(1)

    def hang_up(self) -> None:
        self.connection.shutdown(socket.SHUT_RDWR)


class RawUpstream:
    """Calls `handle` for each request, which must have no body. It stops when the test ends."""

    def __init__(self, case: unittest.TestCase, handle: Callable[[Call], object]) -> None:
        calls: list[Call] = []

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                with contextlib.suppress(OSError):
                    while head := self.read_head():
                        call = Call(head, self.connection)
                        calls.append(call)
                        handle(call)

            def read_head(self) -> bytes:
                head = b""
                while (line := self.rfile.readline()).strip():
                    head += line
                return head

        class Server(socketserver.ThreadingTCPServer):
            daemon_threads = True
            request_queue_size = 256

        server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        case.addCleanup(server.server_close)
        case.addCleanup(server.shutdown)
        self.calls: list[Call] = calls
        self.url: str = f"http://127.0.0.1:{server.server_address[1]}"
