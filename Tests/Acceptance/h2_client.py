"""A blocking client over the `h2` library, which shows each event of a connection."""

import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, Event, StreamEnded


class Client:
    def __init__(self, url: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30)
        self.h2 = H2Connection(H2Configuration(header_encoding="utf-8", validate_outbound_headers=False))
        self.h2.initiate_connection()
        self.events: list[Event] = []

    def request(self, path: str, *headers: tuple[str, str], method: str = "GET", body: bytes = b"") -> int:
        """The request is sent by the next call of `wait` or `flush`."""
        stream = self.h2.get_next_available_stream_id()
        start = [
            (":method", "POST" if body else method),
            (":scheme", "http"),
            (":authority", "localhost"),
            (":path", path),
        ]
        self.h2.send_headers(stream, [*start, *headers], end_stream=not body)
        if body:
            self.h2.send_data(stream, body, end_stream=True)
        return stream

    def flush(self) -> None:
        self.socket.sendall(self.h2.data_to_send())

    def read_until(self, is_done: Callable[[], object]) -> None:
        """It opens no flow-control window by itself."""
        while not is_done():
            self.flush()
            received = self.socket.recv(65536)
            if not received:
                raise EOFError(self.events)
            self.events += self.h2.receive_data(received)

    def all(self, kind: type[Event], stream: int | None = None) -> list[Event]:
        return [
            event
            for event in self.events
            if isinstance(event, kind) and stream in (None, getattr(event, "stream_id", 0))
        ]

    def wait(self, kind: type[Event], stream: int | None = None) -> Event:
        self.read_until(lambda: self.all(kind, stream))
        return self.all(kind, stream)[0]

    def body_so_far(self, stream: int) -> bytes:
        return b"".join(event.data for event in self.all(DataReceived, stream))

    def body(self, stream: int) -> bytes:
        self.wait(StreamEnded, stream)
        return self.body_so_far(stream)
