#!/usr/bin/env python3
"""Puts a real daemon under stress, and exits 1 if it does not hold. It reads /proc, so it runs on Linux.

Usage: stress.py STUBD [--quick]     (the quick form has a tenth of the load, and no case that is timed)
"""

import contextlib
import json
import resource
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from chaos import RULES, Chaos, port_of
from checking import check, eventually, failures
from daemons import Daemon, ask, stubd
from faults import check_faults, send_held_request
from growth import check_costs, check_memory
from isolation import check_isolation
from sockets import check_websockets

# Memory counts as flat if the later load, which is several times the warm-up, adds less than this.
FLAT_MEGABYTES: float = 5


def check_held_connections(daemon: Daemon, count: int) -> None:
    def have_all_arrived() -> bool:
        # The total includes the request that waited for the daemon's start. `after` leaves the entries out.
        _, body = daemon.fetch("POST", "/_stubd/journal/search", {"after": count + 1})
        return bool(json.loads(body)["total"] > count)

    descriptors_before = daemon.descriptors
    clients = [send_held_request(daemon.port) for _ in range(count)]
    arrived = eventually(have_all_arrived)
    check(arrived and daemon.megabytes < 150, f"{count:,} held connections take {daemon.megabytes:.0f} MB")

    start = time.perf_counter()
    status, _ = daemon.fetch("GET", "/ok")
    check(status == 200, f"another request is answered, in {(time.perf_counter() - start) * 1000:.1f} ms")

    for client in clients:
        client.close()
    check(eventually(lambda: daemon.descriptors <= descriptors_before), "every descriptor is freed when they leave")


def check_memory_stays_flat(daemon: Daemon, name: str, work: Callable[[int], None], warm_up: int, count: int) -> None:
    work(warm_up)
    before = daemon.megabytes
    work(count)
    after = daemon.megabytes
    check(after - before < FLAT_MEGABYTES, f"{count:,} {name}: from {before:.1f} to {after:.1f} MB")


def make_and_delete_sandboxes(daemon: Daemon, count: int) -> None:
    with contextlib.closing(daemon.connect()) as admin:
        for _ in range(count):
            _, body = ask(admin, "POST", "/_stubd/sandboxes")
            sandbox = json.loads(body)
            path = f"/_stubd/sandboxes/{sandbox['id']}"
            ask(admin, "POST", path + "/rules", {"rules": RULES})
            with send_held_request(port_of(sandbox["url"])):
                status, _ = ask(admin, "DELETE", path)
            if status != 204:
                raise RuntimeError("a sandbox was not deleted")


def send_pipelined_requests(daemon: Daemon, count: int) -> None:
    batch_size = 100
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=60) as client:
        for batch in range(count // batch_size):
            client.sendall(f"GET /ok?{batch} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * batch_size)
            received = b""
            while received.count(b"[1,2,3]") < batch_size:
                piece = client.recv(1 << 16)
                if not piece:
                    sys.exit("the connection ended early")
                received += piece


def check_large_fixture(binary: str, folder: Path, size: int) -> None:
    with open(folder / "large.bin", "wb") as file:
        file.seek(size - 3)
        file.write(b"end")

    rules = [*RULES, {"request": "/large", "response": {"file": "large.bin"}}]
    with stubd(binary, folder, rules, "/ok") as daemon:
        before = daemon.megabytes
        peak = 0.0
        received = 0
        connection = daemon.connect()
        connection.request("GET", "/large")
        response = connection.getresponse()
        while piece := response.read(1 << 20):
            received += len(piece)
            peak = max(peak, daemon.megabytes)
            time.sleep(0.002)  # The reader is meant to be slower than the daemon.
        check(
            received == size and peak - before < FLAT_MEGABYTES and peak < 60,
            f"{size >> 20} MiB stream to a slow reader: from {before:.1f} to {peak:.1f} MB",
        )

        connection.request("GET", "/large", headers={"Range": f"bytes={size - 3}-"})
        check(connection.getresponse().read() == b"end", "and its end can be asked for by itself")


def check_chaos(daemon: Daemon, seconds: float) -> None:
    descriptors_before = daemon.descriptors
    chaos = Chaos(daemon)
    with chaos.running():
        time.sleep(seconds)
    answers = chaos.answers
    check(
        len(answers) > 0 and all(answers),
        f"{sum(answers):,} of {len(answers):,} answers are right amid rude clients, resets and deletions",
    )
    # The thread for TLS keeps two descriptors of its own.
    check(eventually(lambda: daemon.descriptors <= descriptors_before + 2), "those leave no descriptor behind")

    with chaos.running():
        time.sleep(seconds / 5)
        daemon.process.terminate()
        check(daemon.process.wait(60) == 0, "SIGTERM in the middle of it ends the daemon with 0")


def raise_open_file_limit() -> None:
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = min(hard_limit, 1 << 16)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))


def main(binary: str, is_quick: bool) -> int:
    divisor = 10 if is_quick else 1
    raise_open_file_limit()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with stubd(binary, folder, RULES, "/ok") as daemon:
            check_held_connections(daemon, 10_000 // divisor)
        check_websockets(binary, folder, 10_000 // divisor)
        check_faults(binary, folder, abandoned_waits=1_000 // divisor)
        with stubd(binary, folder, RULES, "/ok") as daemon:
            sandboxes = partial(make_and_delete_sandboxes, daemon)
            check_memory_stays_flat(daemon, "sandboxes", sandboxes, warm_up=2_000 // divisor, count=10_000 // divisor)
            requests = partial(send_pipelined_requests, daemon)
            check_memory_stays_flat(daemon, "requests", requests, warm_up=20_000, count=1_000_000 // divisor)
        check_large_fixture(binary, folder, (1 << 30) // divisor)
        with stubd(binary, folder, RULES, "/ok") as daemon:
            check_chaos(daemon, 30 / divisor)
        check_memory(binary, folder, body_size=40_000_000 // divisor)
        if not is_quick:
            check_costs(binary, folder)
            check_isolation(binary, folder)
    return 1 if failures else 0


if __name__ == "__main__":
    flags = sys.argv[2:]
    if len(sys.argv) < 2 or flags not in ([], ["--quick"]):
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], is_quick=bool(flags)))
