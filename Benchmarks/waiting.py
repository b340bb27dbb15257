#!/usr/bin/env python3
"""Measures two waits that users feel, a clean build and a sweep, and exits 1 if one misses its target.

Usage: waiting.py STUBD
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from measuring import medians_in_turns, missed_targets, report

CHECKOUT: Path = Path(__file__).resolve().parent.parent
ROUNDS: int = 3
EMPTY_TEST: str = """
import Testing

@Test func adds() { #expect(1 + 1 == 2) }
"""
STUBD_TEST: str = """
import StubdTesting
import Testing

@Test func hasAPort() async throws {
    try await withStub([.get("/a", .json("[1]"))]) { stub in #expect(stub.url.port != nil) }
}
"""
# It reports every failure, but only after 2 s. A row that times out takes 1 s more.
WAITING_COMMAND: str = 'test "$(curl --fail --silent --max-time 1 "$STUBD_URL/a")" = "[1]" || { sleep 2; exit 3; }'


def seconds_to_run(command: list[str], folder: Path) -> float:
    # Only stubd's own Makefile sets this variable, so a user's package is built without it.
    environment = {name: value for name, value in os.environ.items() if name != "STUBD_PKG_CONFIG"}
    start = time.perf_counter()
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{ended.stdout}{ended.stderr}")
    return time.perf_counter() - start


def write_package(folder: Path, uses_stubd: bool) -> Path:
    """Writes a package that has one test, and returns its folder."""
    packages = f'.package(name: "stubd", path: {json.dumps(str(CHECKOUT))})' if uses_stubd else ""
    products = '.product(name: "StubdTesting", package: "stubd")' if uses_stubd else ""
    (folder / "Tests" / "AppTests").mkdir(parents=True)
    (folder / "Tests" / "AppTests" / "AppTests.swift").write_text(STUBD_TEST if uses_stubd else EMPTY_TEST)
    (folder / "Package.swift").write_text(f"""// swift-tools-version: 6.1
        import PackageDescription

        let package = Package(
            name: "App", platforms: [.macOS(.v13)], dependencies: [{packages}],
            targets: [.testTarget(name: "AppTests", dependencies: [{products}])])
        """)
    return folder


def time_clean_build(package: Path) -> float:
    shutil.rmtree(package / ".build", ignore_errors=True)
    return seconds_to_run(["swift", "build", "--build-tests"], package)


def measure_build(folder: Path) -> None:
    build_user = partial(time_clean_build, write_package(folder / "user", uses_stubd=True))
    build_empty = partial(time_clean_build, write_package(folder / "empty", uses_stubd=False))
    user, empty = medians_in_turns(build_user, build_empty, ROUNDS)
    figures = f"{user / empty:.2f} of an empty test package ({user:.1f} and {empty:.1f} s); target 3.5"
    report("a clean build with StubdTesting", figures, user <= 3.5 * empty)


def measure_waiting_sweep(binary: str, folder: Path) -> None:
    def time_sweep(*flags: str) -> float:
        command = [binary, "sweep", "--stubs", "a.stubs.json", *flags, "--", "sh", "-c", WAITING_COMMAND]
        return seconds_to_run(command, folder)

    (folder / "a.stubs.json").write_text(json.dumps({"rules": [{"request": "/a", "response": {"json": [1]}}]}))
    whole, slowest = medians_in_turns(time_sweep, partial(time_sweep, "--only", "GET /a: timeout"), ROUNDS)
    figures = f"{whole / slowest:.2f} of its slowest row ({whole:.1f} and {slowest:.1f} s); target 1.7"
    report("a sweep of a command that waits", figures, whole <= 1.7 * slowest)


def main(binary: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        measure_waiting_sweep(str(Path(binary).resolve()), Path(name))
        measure_build(Path(name))
    return 1 if missed_targets else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
