"""Stress cases in which the machine, a file or a client lets the daemon down, and nothing may be lost."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from checking import check, eventually
from daemons import Daemon, ask, stubd

READY_RULE: Any = {"request": "/ready", "response": {}}
HOLD_RULE: Any = {"request": "/hold", "response": {"failure": "timeout"}}
# Above 8 MiB, a fixture stays on the disk and is read while it is sent.
LARGE_FIXTURE_SIZE: int = 64 << 20


def send_without_reading(port: int, request: bytes) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    client.sendall(request)
    return client


def send_held_request(port: int) -> socket.socket:
    """Sends a request for `/hold`, which is never answered, and returns its open connection."""
    return send_without_reading(port, b"GET /hold HTTP/1.1\r\nHost: localhost\r\n\r\n")


def check_reload_without_descriptors(binary: str, folder: Path) -> None:
    def has_warned(text: str) -> bool:
        return text in (folder / "errors.txt").read_text()

    (folder / "users").mkdir()
    (folder / "users" / "7.txt").write_text("old")
    user_rule = {"request": "/users/{id}", "response": {"template": True, "file": "users/{{request.path.id}}.txt"}}
    with stubd(binary, folder, [READY_RULE, HOLD_RULE, user_rule], "/ready", open_files=64) as daemon:
        early_connection = daemon.connect()
        ask(early_connection, "GET", "/ready")
        clients = [send_held_request(daemon.port) for _ in range(100)]
        check(eventually(lambda: has_warned("ulimit -n")), "it says when descriptors run out")

        (folder / "users" / "7.txt").write_text("newer")
        check(eventually(lambda: has_warned("cannot read")), "a reload then says what it cannot read")
        check(ask(early_connection, "GET", "/users/7") == (200, b"old"), "and keeps the rules and their fixtures")

        for client in clients:
            client.close()
        has_reloaded = eventually(lambda: daemon.fetch("GET", "/users/7") == (200, b"newer"))
        check(has_reloaded, "with descriptors free again, it takes new connections and reloads by itself")


def read_while_changing(daemon: Daemon, change: Callable[[], object]) -> set[int] | None:
    """Changes a fixture that is being sent. Returns the byte values of the body, or None if the body was cut short."""
    with contextlib.closing(daemon.connect()) as connection:
        connection.request("GET", "/large")
        response = connection.getresponse()
        start = response.read(1 << 20)
        change()
        try:
            return set(start + response.read())
        except (http.client.IncompleteRead, ConnectionError):
            return None


def check_changing_fixtures(binary: str, folder: Path) -> None:
    served_folder = folder / "served"
    served_folder.mkdir()
    fixture = served_folder / "large.bin"
    outside = folder / "outside.bin"
    outside.write_bytes(b"S" * LARGE_FIXTURE_SIZE)

    def overwrite() -> None:
        with open(fixture, "r+b") as file:
            file.write(b"B" * LARGE_FIXTURE_SIZE)

    def shrink() -> None:
        os.truncate(fixture, LARGE_FIXTURE_SIZE // 2)

    rules = [READY_RULE, {"request": "/large", "response": {"file": "large.bin"}}]
    for change in (overwrite, shrink):
        fixture.write_bytes(b"A" * LARGE_FIXTURE_SIZE)
        with stubd(binary, served_folder, rules, "/ready") as daemon:
            is_broken_off = read_while_changing(daemon, change) is None
        check(is_broken_off, f"an answer breaks off if its fixture changes meanwhile ({change.__name__})")

    fixture.write_bytes(b"A" * LARGE_FIXTURE_SIZE)
    with stubd(binary, served_folder, rules, "/ready") as daemon:
        fixture.unlink()
        fixture.symlink_to(outside)
        status, body = daemon.fetch("GET", "/large")
    check(status >= 400 and b"SSSS" not in body, f"a fixture that becomes a link out of its folder gets {status}")


def check_abandoned_waits(binary: str, folder: Path, count: int) -> None:
    search = json.dumps({"request": "GET /never", "timeout": "1h"})
    request = (
        "POST /_stubd/journal/search HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(search)}\r\n\r\n{search}"
    )
    with stubd(binary, folder, [READY_RULE], "/ready") as daemon:
        descriptors_before = daemon.descriptors
        clients = [send_without_reading(daemon.port, request.encode()) for _ in range(count)]
        # The connection that waited for the daemon's start may have been open at the first count.
        are_waiting = eventually(lambda: daemon.descriptors >= descriptors_before + count - 1)
        for client in clients:
            client.close()
        have_ended = eventually(lambda: daemon.descriptors <= descriptors_before)
        check(are_waiting and have_ended, f"{count:,} searches that wait for an hour end when their clients leave")


def check_extreme_numbers(binary: str, folder: Path) -> None:
    tags = [
        "parseDate request.query.n format='HHHHHHHHHHHHHHHHHmm'",
        "parseDate request.query.n format='unix'",
        "math request.query.n '*' request.query.n",
        "math request.query.n '%' -1",
        "range 1 request.query.n",
        "randomValue length=request.query.n type='NUMERIC'",
    ]
    numbers = [str(2**63 - 1), str(-(2**63)), "9" * 19, "9" * 400, "1e999", "nan"]
    rules = [
        {"request": f"/{index}", "response": {"template": True, "body": "{{" + tag + "}}"}}
        for index, tag in enumerate(tags)
    ]
    with stubd(binary, folder, [READY_RULE, *rules], "/ready") as daemon:
        statuses = {daemon.fetch("GET", f"/{index}?n={number}")[0] for index in range(len(tags)) for number in numbers}
    check(statuses <= {200, 500}, f"{len(tags) * len(numbers)} templates with extreme numbers are all answered")


def check_full_disk(binary: str, folder: Path) -> None:
    with open("/dev/full", "wb") as full:
        environment = {**os.environ, "XDG_DATA_HOME": str(folder)}
        ended = subprocess.run([binary, "ca"], env=environment, stdout=full, stderr=subprocess.DEVNULL, check=False)
    check(ended.returncode > 0, f"a command whose output cannot be written exits with {ended.returncode}")


def check_faults(binary: str, folder: Path, abandoned_waits: int) -> None:
    check_reload_without_descriptors(binary, folder)
    check_changing_fixtures(binary, folder)
    check_abandoned_waits(binary, folder, abandoned_waits)
    check_extreme_numbers(binary, folder)
    check_full_disk(binary, folder)
