"""The stress cases of WebSockets: many idle ones, and a client that sends and never reads."""

import contextlib
import socket
import ssl
from pathlib import Path
from typing import Any

from checking import check, eventually
from daemons import Daemon, stubd

RULES: list[Any] = [
    {"request": "/ok", "response": {}},
    {
        "request": "/chat",
        "response": {"webSocket": {"onOpen": "hi", "replies": {"send": "{{request.body}}"}}, "template": True},
    },
]
HANDSHAKE: bytes = (
    b"GET /chat HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
GREETING: bytes = b"\x81\x02hi"
# A text of 65,535 bytes, under a mask of zeros.
MESSAGE: bytes = b"\x81\xfe\xff\xff\0\0\0\0" + b"a" * 65_535


def open_socket(daemon: Daemon, tls: ssl.SSLContext | None = None) -> socket.socket:
    """Returns once the greeting has come."""
    client = socket.create_connection(("127.0.0.1", daemon.port), timeout=60)
    # Otherwise the request would wait 40 ms for the acknowledgement of TLS's last message.
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if tls:
        client = tls.wrap_socket(client, server_hostname="localhost")
    client.sendall(HANDSHAKE)

    received = b""
    while not received.endswith(GREETING):
        more = client.recv(4096)
        if not more:
            raise RuntimeError(f"the socket did not open: {received!r}")
        received += more
    return client


def check_idle_sockets(daemon: Daemon, count: int, tls: ssl.SSLContext | None = None) -> None:
    # The first socket starts the threads that stay, with their descriptors.
    with open_socket(daemon, tls):
        descriptors_before = daemon.descriptors - 1
    clients = [open_socket(daemon, tls) for _ in range(count)]
    if tls:
        # Most of this is GnuTLS's and libmicrohttpd's, and it has no target.
        print(f"       {count:,} idle WebSockets over TLS take {daemon.megabytes:.0f} MB", flush=True)
    else:
        check(daemon.megabytes <= 200, f"{count:,} idle WebSockets take {daemon.megabytes:.0f} MB")

    daemon.fetch("POST", "/_stubd/websockets/send", {"messages": ["hi"]})
    check(all(client.recv(len(GREETING)) == GREETING for client in clients), "each of them gets a pushed message")

    for client in clients:
        client.close()
    check(eventually(lambda: daemon.descriptors <= descriptors_before), "every descriptor is freed when they leave")


def check_client_that_never_reads(daemon: Daemon) -> None:
    before = daemon.megabytes
    with open_socket(daemon) as client:
        # The daemon must stop reading, so sending ends in a timeout.
        client.settimeout(1)
        with contextlib.suppress(TimeoutError):
            for _ in range(5_000):
                client.sendall(MESSAGE)
        after = daemon.megabytes
    check(after - before < 30, f"a WebSocket client that sends and never reads: from {before:.0f} to {after:.0f} MB")


def check_websockets(binary: str, folder: Path, count: int) -> None:
    with stubd(binary, folder, RULES, "/ok") as daemon:
        check_client_that_never_reads(daemon)
    with stubd(binary, folder, RULES, "/ok") as daemon:
        check_idle_sockets(daemon, count)
    with stubd(binary, folder, RULES, "/ok") as daemon:
        tls = ssl.create_default_context()
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
        check_idle_sockets(daemon, count, tls)
