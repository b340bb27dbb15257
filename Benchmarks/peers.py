#!/usr/bin/env python3
"""Measures stubd beside nginx and WireMock, turn by turn in one run, and exits 1 if a target is missed.

Usage: peers.py STUBD WIREMOCK_JAR
"""

import contextlib
import http.client
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from daemons import Daemon, ask, free_port, running, stubd
from measuring import (
    FIXTURE,
    ROUNDS,
    LoadResult,
    compare,
    fixture_rules,
    median_milliseconds,
    medians_in_turns,
    missed_targets,
    report,
    run_http2_load,
    run_load,
    write_load_files,
)


def nginx(folder: Path, secure_port: int, http2_port: int) -> contextlib.AbstractContextManager[Daemon]:
    make_certificate = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
        "-keyout key.pem -out cert.pem"
    )
    subprocess.run(make_certificate.split(), cwd=folder, check=True, capture_output=True)

    port = free_port()
    (folder / "nginx.conf").write_text(f"""
        daemon off;
        master_process off;
        pid {folder}/nginx.pid;
        error_log stderr;
        events {{}}
        http {{
            access_log off;
            keepalive_requests 1000000000;
            default_type application/json;
            server {{
                listen 127.0.0.1:{port};
                listen 127.0.0.1:{secure_port} ssl http2;
                listen 127.0.0.1:{http2_port} http2;
                ssl_protocols TLSv1.3;
                ssl_certificate cert.pem;
                ssl_certificate_key key.pem;
                return 200 '{FIXTURE}';
            }}
        }}""")
    return running(["nginx", "-p", str(folder), "-c", "nginx.conf"], port, "/", folder)


def wiremock(jar: str, folder: Path) -> contextlib.AbstractContextManager[Daemon]:
    mappings = [
        {"request": {"method": "GET", "url": f"/items/{number}"}, "response": {"body": FIXTURE}} for number in range(10)
    ]
    (folder / "mappings").mkdir(exist_ok=True)
    (folder / "mappings" / "items.json").write_text(json.dumps({"mappings": mappings}))

    port = free_port()
    command = ["java", "-jar", str(Path(jar).resolve()), "--bind-address", "127.0.0.1", "--port", str(port)]
    return running(command, port, "/items/0", folder)


def make_and_delete_sandbox(connection: http.client.HTTPConnection) -> None:
    _, body = ask(connection, "POST", "/_stubd/sandboxes")
    ask(connection, "DELETE", "/_stubd/sandboxes/" + json.loads(body)["id"])


def measure_few_rules(binary: str, jar: str, folder: Path, peer: Daemon, peer_secure_port: int) -> None:
    def load_on(url: str, *wrk_flags: str) -> Callable[[], LoadResult]:
        return partial(run_load, folder, url, "/items/%d", 10, *wrk_flags)

    with stubd(binary, folder, fixture_rules("/items/%d", 10), "/items/0") as own:
        compare("requests a second, 10 rules", load_on(own.url), load_on(peer.url), "nginx", target_ratio=0.85)
        report("memory after that", f"{own.megabytes:.0f} MB", own.megabytes <= 40)

        closing = ["-H", "Connection: close"]
        compare("new connections a second", load_on(own.url, *closing), load_on(peer.url, *closing), "nginx")

        own_secure_url = f"https://127.0.0.1:{own.port}"
        peer_secure_url = f"https://127.0.0.1:{peer_secure_port}"
        compare("requests a second over TLS", load_on(own_secure_url), load_on(peer_secure_url), "nginx")

        sandbox_time = median_milliseconds(partial(make_and_delete_sandbox, own.connect()), times=1000)
        report("making and deleting a sandbox", f"{sandbox_time:.2f} ms")

        with wiremock(jar, folder) as other:
            # Java's JIT compiler needs these rounds to reach its full speed.
            for _ in range(ROUNDS):
                load_on(other.url)()
            compare("requests a second, 10 rules", load_on(own.url), load_on(other.url), "WireMock")
            report("WireMock's memory after that", f"{other.megabytes:.0f} MB")


def measure_http2(binary: str, folder: Path, peer_port: int, peer_secure_port: int) -> None:
    def load_on(scheme: str, port: int) -> Callable[[], LoadResult]:
        return partial(run_http2_load, f"{scheme}://127.0.0.1:{port}", "/items/%d", 10)

    with stubd(binary, folder, fixture_rules("/items/%d", 10), "/items/0") as own:
        name = "requests a second over HTTP/2"
        compare(name, load_on("http", own.port), load_on("http", peer_port), "nginx", target_ratio=0.6)
        compare(f"{name} and TLS", load_on("https", own.port), load_on("https", peer_secure_port), "nginx")
        report("memory after that", f"{own.megabytes:.0f} MB")


def rules_with_own_answers(count: int) -> list[Any]:
    """Each answer has the size of the fixture, but no two are the same."""
    return [
        {"request": f"GET /items/{number}", "response": {"json": str(number).ljust(len(FIXTURE) - 2, "x")}}
        for number in range(count)
    ]


def measure_regex_rules(binary: str, folder: Path, peer: Daemon) -> None:
    rules = [
        {"request": {"path": {"regex": f"/kind{number}/[0-9]+"}}, "response": {"file": "fixture.json"}}
        for number in range(10)
    ]
    with stubd(binary, folder, rules, "/kind0/7") as own:
        load_own, load_peer = (partial(run_load, folder, url, "/kind%d/7", 10) for url in (own.url, peer.url))
        compare("requests a second, 10 regex rules", load_own, load_peer, "nginx")


def measure_many_rules(
    binary: str, folder: Path, peer: Daemon, kind: str, rules: list[Any], request_path: str, target_ratio: float | None
) -> None:
    with stubd(binary, folder, rules, request_path % 0) as own:
        load_own = partial(run_load, folder, own.url, request_path, 10_000)
        load_peer = partial(run_load, folder, peer.url, request_path, 10_000)
        compare(f"requests a second, 10,000 {kind} rules", load_own, load_peer, "nginx", target_ratio)
        report("memory after that", f"{own.megabytes:.0f} MB", own.megabytes <= 80)

        miss_time = median_milliseconds(partial(ask, own.connect(), "GET", "/itmes/x42"), times=50)
        report("a miss among them", f"{miss_time:.1f} ms", miss_time <= 5)


def measure_starts(binary: str, jar: str, folder: Path) -> None:
    def start_stubd(rule_count: int) -> float:
        with stubd(binary, folder, fixture_rules("/items/%d", rule_count), "/items/0") as daemon:
            return daemon.seconds_to_first_answer

    def start_wiremock() -> float:
        with wiremock(jar, folder) as daemon:
            return daemon.seconds_to_first_answer

    own, peer = medians_in_turns(partial(start_stubd, 10), start_wiremock, ROUNDS)
    figures = f"1/{peer / own:.0f} of WireMock ({own * 1000:.0f} and {peer * 1000:.0f} ms)"
    report("start to first answer", figures, own * 40 <= peer)

    small, large = medians_in_turns(partial(start_stubd, 10_000), partial(start_stubd, 100_000), rounds=3)
    figures = f"{large / small:.1f} of 10,000 ({large:.2f} and {small:.2f} s)"
    # Linear growth would be 10. The rest allows for the CPU caches that the larger set outgrows.
    report("loading 100,000 rules", figures, large <= 13 * small)


def main(binary: str, jar: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_load_files(folder)
        secure_port = free_port()
        http2_port = free_port()
        with nginx(folder, secure_port, http2_port) as peer:
            measure_few_rules(binary, jar, folder, peer, secure_port)
            measure_http2(binary, folder, http2_port, secure_port)
            measure_regex_rules(binary, folder, peer)
            measure_many = partial(measure_many_rules, binary, folder, peer)
            measure_many("literal", fixture_rules("/items/%d", 10_000), "/items/%d", target_ratio=0.8)
            measure_many("{id}", fixture_rules("/kind%d/{id}", 10_000), "/kind%d/7", target_ratio=0.8)
            measure_many("own-answer", rules_with_own_answers(10_000), "/items/%d", target_ratio=None)
        measure_starts(binary, jar, folder)
    return 1 if missed_targets else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
